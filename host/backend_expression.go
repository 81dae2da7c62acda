package host

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// These are for a type whose argument is code that names keys, as the test of If is.

// TakesCode says that a parameter holds code, in which a first $ means nothing special.
func (Backend) TakesCode(t *Type, param string) { t.code = param }

// HasCode tells whether TakesCode was called for a type.
func (Backend) HasCode(t *Type) bool { return t.code != "" }

// escapeCode returns a definition whose code will not be taken for a "$key".
func escapeCode(def *ast.Node, t *Type) *ast.Node {
	for i, f := range def.Fields {
		if text, _ := f.Value.Data.(string); t.code != "" && f.Name == t.code && strings.HasPrefix(text, "$") {
			def = new(*def)
			def.Fields = slices.Clone(def.Fields)
			def.Fields[i].Value.Data = "$" + text
		}
	}
	return def
}

// Code returns the node's code as it was written.
func (Backend) Code(a *Args) ast.Literal {
	name := a.node.Type.code
	code := a.def.Fields[slices.IndexFunc(a.def.Fields, func(f ast.Field) bool { return f.Name == name })].Value
	code.Data = a.Arg(name).Literal().Text()
	return code
}

// UseKey returns a key that the node can name, or nil. The key then counts as used.
func (Backend) UseKey(a *Args, name string) *blackboard.Key {
	index, declared := a.scope.keyIndex[name]
	if !declared {
		return nil
	}
	a.usedKeys[name] = true
	return a.scope.Keys[index]
}

// SuggestKey returns a hint with the key, or the other name, that is nearest to a wrong one, or "".
func (Backend) SuggestKey(a *Args, wrong string, others []string) string {
	if a.hints.spent() {
		return ""
	}
	return a.hints.suggest(wrong, slices.Concat(a.scope.keyNames, others))
}

// Faults returns the list to which Build can add faults with places and codes of their own.
func (Backend) Faults(a *Args) *fault.List { return a.faults }

// Reads returns what SetReads was given for a node.
func (Backend) Reads(n *Node) []string { return n.hooks.reads }

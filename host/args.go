package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Args gives Type.Build the arguments of one node, checked against its Params.
type Args struct {
	node        *Node
	def         *ast.Node
	scope       *Tree // whose keys the node sees
	faults      *fault.List
	usedKeys    map[string]bool
	hints       *suggester
	takesInvert bool
}

// Arg returns the argument for a parameter, which the type must have declared.
func (a *Args) Arg(name string) *Arg {
	if arg := a.node.Arg(name); arg != nil {
		return arg
	}
	panic(fmt.Sprintf("%s declares no parameter %q", a.node.TypeName, name))
}

// Node returns the node that is being built. Its children are not there yet.
func (a *Args) Node() *Node { return a.node }

// Children tells how many children a composite has.
func (a *Args) Children() int { return len(a.def.Children) }

// Inverted tells whether a decorator has invert. One without a Condition that
// asks may have it, and must apply it itself.
func (a *Args) Inverted() bool {
	a.takesInvert = true
	return a.node.Invert
}

// Errorf reports a fault in an argument, so that the tree does not load.
func (a *Args) Errorf(arg *Arg, format string, args ...any) {
	a.faults.Errorf("todo", arg.Pos, format, args...)
}

// Warnf reports a doubtful argument.
func (a *Args) Warnf(arg *Arg, format string, args ...any) {
	a.faults.Warnf("todo", arg.Pos, format, args...)
}

// Conform narrows an argument that may have any type to what a key could hold,
// converting a literal. It reports a fault if the argument does not fit.
func (a *Args) Conform(arg *Arg, to *blackboard.Key) {
	p := &Param{Name: arg.Name, Type: to.Type, Values: to.Values}
	switch {
	case to.Type == blackboard.Any: // its declaration is faulty
	case arg.Key != nil:
		a.checkKey(p, arg)
	case arg.Given:
		v, err := to.Convert(arg.value)
		if err != nil {
			a.Errorf(arg, "%s: the key %q %v%s", a.label(p), to.Name, err, a.missingDollar(arg.value))
			return
		}
		arg.setLiteral(v)
	}
}

func (a *Args) label(p *Param) string { return fmt.Sprintf("%q of %s", p.Name, a.node.TypeName) }

// parse fills in the node's arguments, and tells whether all are sound.
func (a *Args) parse() bool {
	before := len(*a.faults)
	t := a.node.Type
	params := slices.Concat(t.Params, settings[t.Kind])
	given := make([]*ast.Field, len(params))
	var meant []string // parameters that a misspelling stands for
	for i := range a.def.Fields {
		f := &a.def.Fields[i]
		if at := slices.IndexFunc(params, func(p Param) bool { return p.Name == f.Name }); at >= 0 {
			given[at] = f
		} else {
			meant = append(meant, a.unknownField(f, params))
		}
	}
	args := make([]Arg, len(params))
	a.node.Args = make([]*Arg, len(params))
	for i := range params {
		p, arg := &params[i], &args[i]
		*arg = Arg{key: noKey, Name: p.Name, Pos: a.def.Pos}
		a.node.Args[i] = arg
		switch {
		case given[i] != nil:
			a.parseOne(p, given[i].Value, arg)
		case !backend.Required(p):
			v, _ := p.Convert(p.Default) // checked when the type was added
			arg.setLiteral(v)
		case !slices.ContainsFunc(meant, func(hint string) bool { return strings.Contains(hint, `"`+p.Name+`"`) }):
			a.faults.Errorf("todo", a.def.TypePos, "%s needs the parameter %q, which takes %s", a.node.TypeName, p.Name, p.Describe())
		}
	}
	return len(*a.faults) == before && len(meant) == 0
}

// unknownField reports a field that is no parameter, and returns its hint.
func (a *Args) unknownField(f *ast.Field, params []Param) string {
	kind := a.node.Type.Kind
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	known := slices.Concat(names, []string{"name", "note"})
	if kind == Task || kind == Composite {
		known = append(known, "decorators", "services", "children")
	}
	hint := fault.Suggest(f.Name, known)
	detail := hint
	for _, other := range []Kind{Task, Decorator, Service} {
		if other != kind && other.reserves(f.Name) {
			detail = fmt.Sprintf("; that belongs on a %s, and this is a %s", other, kind)
		}
	}
	if detail == "" {
		detail = misplacedHint(a.node, f)
	}
	if detail == "" && len(names) > 0 {
		detail = "; it has " + strings.Join(names, ", ")
	}
	if at := a.node.Type.Pos; hint == "" && at.File != "" {
		detail += fmt.Sprintf(" (it is defined at %s)", at)
	}
	a.faults.Errorf("todo", f.Pos, "%s has no parameter %q%s", a.node.TypeName, f.Name, detail)
	return hint
}

func (a *Args) parseOne(p *Param, lit ast.Literal, arg *Arg) {
	arg.Given, arg.Pos = true, lit.Pos
	text, isText := lit.Data.(string)
	reads := strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "$$")
	switch {
	case p.Form == Group:
		a.parseGroup(p, lit, arg)
	case p.Form == KeyName && !isText:
		a.Errorf(arg, "%s takes the name of a key, not %s", a.label(p), describeLiteral(lit))
	case p.Form == KeyName && reads:
		a.Errorf(arg, "%s takes the name of a key, without the $: write %q", a.label(p), text[1:])
	case p.Form == KeyName:
		a.bindKey(p, text, arg)
	case reads && p.Form == LiteralOnly:
		a.Errorf(arg, "%s must be a literal, since it is needed when the tree loads; it cannot read %q", a.label(p), text)
	case reads:
		a.bindKey(p, text[1:], arg)
	default:
		written := lit.Value()
		if strings.HasPrefix(text, "$$") {
			written = blackboard.StringValue(text[1:])
		}
		v, err := p.Convert(written)
		if err != nil {
			hint := unquoteHint(written, p.Type)
			if hint == "" && p.Form == LiteralOrKey {
				hint = a.missingDollar(written)
			}
			if hint == "" && p.Type == blackboard.Actor {
				hint = `; an actor comes from a key, written "$key"`
			}
			a.Errorf(arg, "%s %s%s%s", a.label(p), literalRefusal(lit, err), hint, decimalCommaHint(lit, p.Type))
		} else {
			warnOfDecimalComma(lit, p.Type, a.faults)
		}
		arg.setLiteral(v)
	}
}

func (a *Args) parseGroup(p *Param, lit ast.Literal, arg *Arg) {
	fields, ok := lit.Data.([]ast.Field)
	if !ok {
		a.Errorf(arg, "%s takes a table such as { target = \"$enemy\" }, not %s", a.label(p), describeLiteral(lit))
	}
	for _, f := range fields {
		field := &Arg{key: noKey, Name: f.Name}
		a.parseOne(&Param{Name: f.Name, Type: blackboard.Any}, f.Value, field)
		arg.Fields = append(arg.Fields, field)
	}
}

// missingDollar hints at a key whose name was written where its value was meant.
func (a *Args) missingDollar(v blackboard.Value) string {
	if _, isKey := a.scope.keyIndex[v.Text()]; isKey {
		return fmt.Sprintf("; to read that key, write %q", "$"+v.Text())
	}
	return ""
}

func (a *Args) bindKey(p *Param, name string, arg *Arg) {
	index, declared := a.scope.keyIndex[name]
	if !declared {
		hint := a.hints.suggest(name, a.scope.keyNames)
		if hint == "" {
			hint = "; declare it under [blackboard]"
		}
		a.Errorf(arg, "%s: the tree has no key %q%s", a.label(p), name, hint)
		return
	}
	a.usedKeys[name] = true
	arg.key, arg.Key = int32(index), a.scope.Keys[index]
	a.checkKey(p, arg)
}

func (a *Args) checkKey(p *Param, arg *Arg) {
	takes := p.Type
	if p.Form != KeyName {
		if takes&blackboard.Float != 0 {
			takes |= blackboard.Int
		}
		if takes&(blackboard.String|blackboard.Class) != 0 {
			takes |= blackboard.String | blackboard.Enum | blackboard.Class
		}
	}
	key := arg.Key
	foreign := func(value string) bool { return !slices.Contains(p.Values, value) }
	if key.Type&takes == 0 || p.Type == blackboard.Enum && p.Values != nil && slices.ContainsFunc(key.Values, foreign) {
		a.Errorf(arg, "%s takes %s, but the key %q is %s", a.label(p), p.Describe(), key.Name, key.Describe())
	}
}

package sandbox

import (
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// maxUndefined bounds the warnings of one mod, each of which costs a search for a suggestion.
const maxUndefined = 200

// Usage is what one file does with names, as far as can be told without running it.
type Usage struct {
	// reads holds the first read of each global, and of each "global.field".
	reads   []read
	written map[string]bool
	// variables are the names that stand alone, locals among them.
	variables map[string]bool
	// words are the fields and strings; heads and tails are strings that are joined to others.
	words, heads, tails map[string]bool
}

type read struct {
	global, field string
	pos           diag.Pos
}

func (r read) String() string {
	if r.field == "" {
		return r.global
	}
	return r.global + "." + r.field
}

// nameOnLine is how the compiled code, which knows what is global, is matched with the tokens.
type nameOnLine struct {
	name string
	line int
}

// Usage surveys the file, given the source that it was compiled from.
func (c *Chunk) Usage(source []byte) *Usage {
	set := func() map[string]bool { return map[string]bool{} }
	u := &Usage{written: set(), variables: set(), words: set(), heads: set(), tails: set()}
	globalReads := map[nameOnLine]bool{}
	u.findGlobals(c.proto, globalReads)
	l, seen := newListing(stripPreamble(source)), set()
	note := func(r read, at token) {
		if name := r.String(); !seen[name] && len(seen) < 50*maxUndefined {
			r.pos = diag.Pos{File: c.Name(), Line: at.line, Column: l.column(at)}
			seen[name], u.reads = true, append(u.reads, r)
		}
	}
	braces := 0
	for i, t := range l.tokens {
		switch t.kind {
		case '{':
			braces++
		case '}':
			braces--
		}
		u.noteWord(l, i, braces > 0)
		if !l.isVariable(i) || !globalReads[nameOnLine{t.text, t.line}] || l.get(i+1).kind == '=' {
			continue
		}
		note(read{global: t.text}, t)
		if field := l.get(i + 2); l.get(i+1).kind == '.' {
			r := read{global: t.text, field: field.text}
			if l.get(i+3).kind == '=' || l.get(i-1).kind == parse.TFunction && l.get(i+3).kind == '(' {
				u.written[r.String()] = true
			} else {
				note(r, field)
			}
		}
	}
	return u
}

func (u *Usage) findGlobals(p *lua.FunctionProto, reads map[nameOnLine]bool) {
	for pc := 0; pc < len(p.Code); pc += instruction(codeOf(p)[pc]).width(p) {
		switch i := instruction(codeOf(p)[pc]); i.op() {
		case lua.OP_GETGLOBAL:
			reads[nameOnLine{p.Constants[i.bx()].String(), p.DbgSourcePositions[pc]}] = true
		case lua.OP_SETGLOBAL:
			u.written[p.Constants[i.bx()].String()] = true
		}
	}
	for _, inner := range p.FunctionPrototypes {
		u.findGlobals(inner, reads)
	}
}

func (u *Usage) noteWord(l *listing, i int, inTable bool) {
	t, before, after := l.tokens[i], l.get(i-1).kind, l.get(i+1).kind
	switch {
	case t.kind == parse.TString:
		u.words[t.text] = true
		if after == parse.T2Comma {
			u.heads[t.text] = true
		}
		if before == parse.T2Comma {
			u.tails[t.text] = true
		}
	case t.kind != parse.TIdent:
	case !l.isVariable(i), inTable && after == '=' && (before == '{' || before == ',' || before == ';'):
		u.words[t.text] = true
	default:
		u.variables[t.text] = true
	}
}

// Mentions tells whether the file has the name as a field or a string, or may put it together,
// as "slot" .. i does.
func (u *Usage) Mentions(name string) bool {
	for cut := 1; cut < min(len(name), maxVariableName); cut++ {
		if u.heads[name[:cut]] || u.tails[name[len(name)-cut:]] {
			return true
		}
	}
	return u.words[name]
}

// WarnOfUndefined reports the globals that a mod's files read, but that none writes and the Env
// lacks, and likewise the fields of the given library tables. The files should have run.
func (e *Env) WarnOfUndefined(files []*Usage, libraries []string, faults *fault.List) {
	written := map[string]bool{}
	for _, u := range files {
		maps.Copy(written, u.written)
	}
	limit := len(*faults) + maxUndefined
	for _, u := range files {
		undefined := map[string]bool{}
		for _, r := range u.reads {
			if r.field == "" && !written[r.global] && !written["_G."+r.global] && e.globals.RawGetString(r.global) == lua.LNil {
				undefined[r.global] = true
			}
		}
		var known []string
		if len(undefined) > 0 {
			known = slices.DeleteFunc(slices.Sorted(maps.Keys(u.variables)), func(name string) bool { return undefined[name] })
			known = slices.Concat([]string{"true", "false", "nil"}, fieldNames(e.globals), known)
		}
		for _, r := range u.reads {
			library, _ := e.globals.RawGetString(r.global).(*lua.LTable)
			switch {
			case len(*faults) >= limit:
				return
			case r.field == "" && undefined[r.global]:
				faults.Warnf("todo", r.pos, "%s", explainUndefined(r.global, known))
			case r.field == "" || library == nil || !slices.Contains(libraries, r.global):
			case !written[r.global] && !written[r.String()] && library.RawGetString(r.field) == lua.LNil:
				faults.Warnf("todo", r.pos, "%s has no field %.60q, so this is nil%s", r.global, r.field, fault.Suggest(r.field, fieldNames(library)))
			}
		}
	}
}

func fieldNames(table *lua.LTable) []string { return slices.Sorted(maps.Keys(layoutOf(table).strdict)) }

// expectedNames are those that people take to be there, with what to do instead.
var expectedNames = map[string]string{
	"self":       "define the function with a colon, as in function Name:ReceiveExecute(agent)",
	"agent":      "add it to the function's parameters",
	"blackboard": "write agent.blackboard",
	"null":       "write nil",
	"None":       "write nil",
}

func explainUndefined(name string, known []string) string {
	if reason := withheld[name]; reason != "" {
		return fmt.Sprintf("%s is not available to mods: %s", name, reason)
	}
	hint := fault.Suggest(name, known)
	if advice := expectedNames[name]; advice != "" {
		hint = "; " + advice
	} else if hint == "" {
		hint = "; declare it with local above this line, or put it in quotes if it is text"
	}
	return fmt.Sprintf("nothing in the mod defines the global %.60q, so it is nil%s", name, hint)
}

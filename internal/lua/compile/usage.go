package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/host/diag"
)

// maxReads bounds Usage.Reads.
const maxReads = 10_000

// Usage is what one file does with names, as far as can be told without running it.
type Usage struct {
	// Reads holds the first read of each global, and of each "global.field".
	Reads []Read
	// Members holds the first use of each member of world, method of pawn, and field of a field of
	// pawn, whose Global is "pawn.field".
	Members []Read
	// Written has each global, and each "global.field", that the file assigns.
	Written map[string]bool
	// Variables are the names that stand alone, locals among them.
	Variables map[string]bool
	// Habits are those of later Luas that go wrong here.
	Habits []Habit
	// Calls are those that concern other classes and mods.
	Calls Calls
	// words are the fields and strings; heads are the strings before a .., and tails those after one.
	words, heads, tails map[string]bool
}

// Read is a read of a global, or of one of its fields.
type Read struct {
	Global, Field string
	Pos           diag.Pos
}

func (r Read) String() string {
	if r.Field == "" {
		return r.Global
	}
	return r.Global + "." + r.Field
}

// nameOnLine is how the compiled code, which knows what is global, is matched with the tokens.
type nameOnLine struct {
	name string
	line int
}

// Usage surveys the file, given the source that it was compiled from.
func (c *File) Usage(source []byte) *Usage {
	set := func() map[string]bool { return map[string]bool{} }
	u := &Usage{Written: set(), Variables: set(), words: set(), heads: set(), tails: set()}
	globalReads := map[nameOnLine]bool{}
	EachFunction(c.Proto, func(p *lua.FunctionProto) { u.findGlobals(p, globalReads) })
	l, seen := newListing(stripPreamble(source)), set()
	note := func(r Read, at token) {
		if name := r.String(); !seen[name] && len(seen) < maxReads {
			r.Pos = diag.Pos{File: c.Name(), Line: at.line, Column: l.column(at)}
			seen[name], u.Reads = true, append(u.Reads, r)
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
		if owner, at := l.member(i, globalReads); owner != "" && !seen[owner+":"+at.text] && len(seen) < maxReads {
			seen[owner+":"+at.text] = true
			u.Members = append(u.Members, Read{owner, at.text, diag.Pos{File: c.Name(), Line: at.line, Column: l.column(at)}})
		}
		if !l.isVariable(i) || !globalReads[nameOnLine{t.text, t.line}] || l.get(i+1).kind == '=' {
			continue
		}
		note(Read{Global: t.text}, t)
		if field := l.get(i + 2); l.get(i+1).kind == '.' {
			r := Read{Global: t.text, Field: field.text}
			if l.get(i+3).kind == '=' || l.get(i-1).kind == parse.TFunction && l.get(i+3).kind == '(' {
				u.Written[r.String()] = true
			} else {
				note(r, field)
			}
		}
	}
	u.Calls = l.findCalls(c.Name())
	u.Habits = l.findHabits(c.Name(), func(t token) bool { return globalReads[nameOnLine{t.text, t.line}] })
	return u
}

// member returns the owner and the name of a member, if one of Usage.Members begins at a token.
func (l *listing) member(i int, globalReads map[nameOnLine]bool) (owner string, name token) {
	leadsOn := func(at int) bool {
		return (l.get(at).kind == '.' || l.get(at).kind == ':') && l.get(at+1).kind == parse.TIdent
	}
	switch t := l.tokens[i]; {
	case t.kind != parse.TIdent || !leadsOn(i+1):
	case t.text == "world" && l.isVariable(i) && globalReads[nameOnLine{t.text, t.line}], t.text == "pawn" && l.get(i+1).kind == ':':
		return t.text, l.get(i + 2)
	case t.text == "pawn" && leadsOn(i+3):
		return "pawn." + l.get(i+2).text, l.get(i + 4)
	}
	return "", token{}
}

func (u *Usage) findGlobals(p *lua.FunctionProto, reads map[nameOnLine]bool) {
	for pc := 0; pc < len(p.Code); pc += Instruction(Code(p)[pc]).Width(p) {
		switch i := Instruction(Code(p)[pc]); i.Op() {
		case lua.OP_GETGLOBAL:
			reads[nameOnLine{p.Constants[i.Bx()].String(), p.DbgSourcePositions[pc]}] = true
		case lua.OP_SETGLOBAL:
			u.Written[p.Constants[i.Bx()].String()] = true
		}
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
		u.Variables[t.text] = true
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

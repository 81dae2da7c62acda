package compile

import (
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/host/diag"
)

// maxCalls bounds each list of Calls that is searched.
const maxCalls = 500

// Calls is what a file asks of parents and of events, going by its tokens.
type Calls struct {
	// Supers has each call of X.super.name, unless the file also tests or keeps that field.
	Supers []SuperCall
	// Heard has the literal names in bt.on, as Fields, and Raised those in bt.raise.
	Heard  []Read
	Raised []string
	// Queries has the literal names in world:Query, as Fields.
	Queries []Read
	// FinishesOthers tells whether FinishExecute is called on anything but self.
	FinishesOthers bool
	// texts are the strings outside bt.on, and heads those that begin a name in bt.raise.
	texts map[string]bool
	heads []string
}

// SuperCall is a call of Global.super.Field.
type SuperCall struct {
	Read
	// Colon is set for Global.super:Field, and Statement if the result is not used.
	Colon, Statement bool
}

// MayRaise tells whether the file may have the name of an event in a variable, or put it together.
func (c *Calls) MayRaise(name string) bool {
	return c.texts[name] || slices.ContainsFunc(c.heads, func(head string) bool { return strings.HasPrefix(name, head) })
}

// beforeValue has the tokens after which a call is part of an expression.
var beforeValue = []int{parse.TReturn, parse.TIf, parse.TElseIf, parse.TWhile, parse.TUntil, parse.TNot, parse.TAnd, parse.TOr, parse.TEqeq, parse.TNeq, '=', '(', '{', '[', ','}

func (l *listing) findCalls(file string) Calls {
	c, tested := Calls{texts: map[string]bool{}}, map[string]bool{}
	read := func(global string, t token) Read {
		return Read{global, t.text, diag.Pos{File: file, Line: t.line, Column: l.column(t)}}
	}
	for i, t := range l.tokens {
		before, after := l.get(i-1).kind, l.get(i+1).kind
		switch {
		case t.kind == parse.TString:
			inQuery := before == '(' && l.get(i-2).text == "Query" && l.get(i-3).kind == ':' && l.get(i-4).text == "world" && l.isVariable(i-4)
			if inQuery && (after == ',' || after == ')') && len(c.Queries) < maxCalls {
				c.Queries = append(c.Queries, read("", t))
			}
			function := ""
			if before == '(' && l.get(i-3).kind == '.' && l.get(i-4).text == "bt" {
				function = l.get(i - 2).text
			}
			switch {
			case function == "on" && after == ',' && len(c.Heard) < maxCalls:
				c.Heard = append(c.Heard, read("", t))
				continue
			case function != "raise":
			case after != parse.T2Comma:
				c.Raised = append(c.Raised, t.text)
			case len(c.heads) < maxCalls:
				c.heads = append(c.heads, t.text)
			}
			c.texts[t.text] = true
		case t.kind != parse.TIdent:
		case t.text == "FinishExecute":
			c.FinishesOthers = c.FinishesOthers || l.get(i-2).text != "self" || !l.isVariable(i-2)
		case t.text != "super" || before != '.' || after != '.' && after != ':':
		case l.get(i+3).kind != '(':
			tested[l.get(i+2).text] = true
		case len(c.Supers) < maxCalls && l.isVariable(i-2):
			c.Supers = append(c.Supers, SuperCall{read(l.get(i-2).text, l.get(i+2)), after == ':', !slices.Contains(beforeValue, l.get(i-3).kind)})
		}
	}
	c.Supers = slices.DeleteFunc(c.Supers, func(s SuperCall) bool { return tested[s.Field] && !s.Colon })
	return c
}

package sandbox

import (
	"fmt"

	"github.com/yuin/gopher-lua/parse"
)

// closers gives the token that closes each kind of block or bracket.
var closers = map[int]string{
	parse.TFunction: "end", parse.TIf: "end", parse.TFor: "end", parse.TWhile: "end", parse.TDo: "end",
	parse.TRepeat: "until", '(': ")", '[': "]", '{': "}",
}

// opening is a block or a bracket that has begun.
type opening struct {
	token
	// awaits is the "then" or "do" that has yet to end its heading.
	awaits string
	// afterElse marks the if of "else if".
	afterElse bool
}

// nesting is what is open at a place in a file.
type nesting struct {
	open []opening
	// suspect is the first block that seems, by the indentation, to have taken another's end. A
	// missing end leaves the outermost block open, which is seldom the one that lacks it.
	suspect *opening
}

func (l *listing) nestingBefore(past int) nesting {
	var n nesting
	for i, t := range l.tokens[:past] {
		inner := len(n.open) - 1
		switch {
		case t.kind == parse.TString:
		case inner >= 0 && t.text == n.open[inner].awaits:
			n.open[inner].awaits = ""
		case inner >= 0 && t.kind == parse.TElseIf:
			n.open[inner].awaits = "then"
		case inner >= 0 && t.text == closers[n.open[inner].kind]:
			if block := n.open[inner]; n.suspect == nil && t.kind == parse.TEnd && l.endsAnother(block, i) {
				n.suspect = &block
			}
			n.open = n.open[:inner]
		case t.kind == parse.TIf:
			before := l.get(i - 1)
			n.open = append(n.open, opening{t, "then", before.kind == parse.TElse && before.line == t.line})
		case t.kind == parse.TFor || t.kind == parse.TWhile:
			n.open = append(n.open, opening{token: t, awaits: "do"})
		case closers[t.kind] != "":
			n.open = append(n.open, opening{token: t})
		}
	}
	return n
}

// endsAnother tells whether the end at an index was probably written for a block further out.
func (l *listing) endsAnother(block opening, end int) bool {
	if block.afterElse {
		next := l.get(end + 1)
		return next.kind != parse.TEnd || l.indent(next) < l.indent(block.token)
	}
	return l.indent(l.tokens[end]) < l.indent(block.token)
}

func (n nesting) innermost() opening {
	if len(n.open) == 0 {
		return opening{}
	}
	return n.open[len(n.open)-1]
}

func (n nesting) awaited() string { return n.innermost().awaits }

// mismatches tells whether t closes something other than what is open.
func (n nesting) mismatches(t token) bool {
	switch t.kind {
	case parse.TEnd, parse.TUntil, ')', ']', '}':
		for _, outer := range n.open {
			if closers[outer.kind] == t.text {
				return closers[n.innermost().kind] != t.text
			}
		}
	}
	return false
}

func (l *listing) unclosed(n nesting) (blamed token, message string) {
	block := n.innermost()
	if n.suspect != nil && closers[block.kind] == "end" {
		block = *n.suspect
	}
	if block.afterElse {
		return block.token, fmt.Sprintf("syntax error: 'else if' on line %d opens a second block, which has no 'end'; write 'elseif'", block.line)
	}
	return block.token, fmt.Sprintf("syntax error: the '%s' on line %d is never closed; add its '%s'", block.text, block.line, closers[block.kind])
}

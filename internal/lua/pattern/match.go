// Package pattern matches the patterns of Lua 5.1's string library. It replaces gopher-lua's matcher,
// whose work cannot be counted or stopped. Here every step is charged to a [Host], so a pattern that
// backtracks for ever ends as an overrun.
//
//	compile.go  turns a pattern into a list of items, with classes such as %a and [a-z] as bit sets
//	match.go    the backtracking matcher
package pattern

import (
	"strings"
	"sync"
)

// Host is the script for which a Matcher works.
type Host interface {
	// Charge counts work against the script's budget, and does not return if that is spent.
	Charge(instructions, bytes int)
	// BadPattern raises an error, and does not return.
	BadPattern(message string)
}

// ScannedPerInstruction is how many bytes, each looked up in a table, count as one instruction.
const ScannedPerInstruction = 8

// The matcher counts its work in scanned bytes, and pays for it in batches.
const (
	matchStepWork  = 6
	matchBatchWork = 256 * ScannedPerInstruction
)

// noMatch takes the place of an offset in the subject.
const noMatch = -1

// Matcher matches a pattern against one subject. It does not recurse: it keeps a list of choices to
// come back to, which holds at most one for each item.
type Matcher struct {
	pattern
	host     Host
	subject  string
	Anchored bool

	From, To int // the last match
	captures [maxCaptures]struct{ from, to int }
	choices  []matchChoice
	unpaid   int
}

// matchChoice says that a quantified item now ends at one offset, and may move as far as another.
type matchChoice struct{ item, at, limit int }

// idleMatchers saves allocations. Nothing that a script sees or pays depends on it.
var idleMatchers = sync.Pool{New: func() any { return new(Matcher) }}

// New compiles a pattern. Unless mayAnchor is set a leading ^ is an ordinary character.
func New(host Host, subject, source string, mayAnchor bool) *Matcher {
	m := idleMatchers.Get().(*Matcher)
	m.host, m.subject, m.Anchored, m.unpaid = host, subject, false, 0
	if mayAnchor {
		source, m.Anchored = strings.CutPrefix(source, "^")
	}
	m.compile(host, source)
	return m
}

// Release ends the use of a matcher. One that an error leaves behind is simply garbage.
func (m *Matcher) Release() {
	m.host, m.subject = nil, ""
	if len(m.items) <= reusedPatternItems {
		idleMatchers.Put(m)
	}
}

func (m *Matcher) pay() {
	m.host.Charge(m.unpaid/ScannedPerInstruction, 0)
	m.unpaid %= ScannedPerInstruction
}

// Search looks for the first match that starts at or after an offset.
func (m *Matcher) Search(from int) bool {
	m.To = noMatch
	for ; from <= len(m.subject); from++ {
		if !m.Anchored {
			from = m.firstCandidate(from)
		}
		if m.From, m.To = from, m.matchAt(from); m.To != noMatch || m.Anchored {
			break
		}
	}
	m.pay()
	return m.To != noMatch
}

// firstCandidate passes over the bytes with which no match can begin.
func (m *Matcher) firstCandidate(from int) int {
	if len(m.items) == 0 {
		return from
	}
	first := &m.items[0]
	if first.kind == itemOpen && len(m.items) > 1 {
		first = &m.items[1]
	}
	at := from
	if first.kind == itemOne {
		for at < len(m.subject) && !first.set.has(m.subject[at]) {
			at++
		}
	}
	m.unpaid += at - from
	return at
}

// matchAt returns the end of the match that starts at an offset.
func (m *Matcher) matchAt(at int) int {
	m.choices = m.choices[:0]
	for index := 0; index < len(m.items); index++ {
		if m.unpaid += matchStepWork; m.unpaid >= matchBatchWork {
			m.pay()
		}
		if at = m.advance(index, at); at == noMatch {
			if len(m.choices) == 0 {
				return noMatch
			}
			index, at = m.backtrack()
		}
	}
	return at
}

// advance matches one item at an offset, in the way that it prefers, and returns where it ends.
func (m *Matcher) advance(index, at int) int {
	switch item := &m.items[index]; item.kind {
	case itemOne:
		if m.accepts(item, at) {
			return at + 1
		}
	case itemOptional:
		if m.accepts(item, at) {
			m.choices = append(m.choices, matchChoice{index, at + 1, at})
			return at + 1
		}
		return at
	case itemGreedy:
		end := m.endOfRun(item, at)
		if end > at && !item.keepsAll {
			m.choices = append(m.choices, matchChoice{index, end, at})
		}
		return end
	case itemLazy:
		if m.accepts(item, at) {
			m.choices = append(m.choices, matchChoice{index, at, len(m.subject)})
		}
		return at
	case itemOpen, itemPosition:
		m.captures[item.capture].from = at
		return at
	case itemClose:
		m.captures[item.capture].to = at
		return at
	case itemBackReference:
		return m.endOfRepeat(int(item.capture), at)
	case itemBalanced:
		return m.endOfBalanced(item, at)
	case itemFrontier:
		if !item.set.has(m.byteOrZero(at-1)) && item.set.has(m.byteOrZero(at)) {
			return at
		}
	case itemEnd:
		if at == len(m.subject) {
			return at
		}
	case itemFault:
		m.pay()
		m.host.BadPattern(m.fault)
	}
	return noMatch
}

// backtrack moves the latest choice by one byte, and drops it if it can move no further. It returns
// the item and where that now ends.
func (m *Matcher) backtrack() (index, at int) {
	m.unpaid += matchStepWork
	last := len(m.choices) - 1
	choice := &m.choices[last]
	if item := &m.items[choice.item]; item.kind != itemLazy {
		choice.at--
	} else if choice.at++; !m.accepts(item, choice.at) {
		choice.limit = choice.at
	}
	if choice.at == choice.limit {
		m.choices = m.choices[:last]
	}
	return choice.item, choice.at
}

func (m *Matcher) accepts(item *patternItem, at int) bool {
	return at < len(m.subject) && item.set.has(m.subject[at])
}

func (m *Matcher) byteOrZero(at int) byte {
	if at < 0 || at >= len(m.subject) {
		return 0
	}
	return m.subject[at]
}

func (m *Matcher) endOfRun(item *patternItem, from int) int {
	if from < item.runFrom || from > item.runTo {
		to := from
		for m.accepts(item, to) {
			to++
		}
		m.unpaid += to - from
		item.runFrom, item.runTo = from, to
	}
	return item.runTo
}

func (m *Matcher) endOfRepeat(capture, at int) int {
	if m.captureKinds[capture] == capturePosition {
		return noMatch
	}
	text := m.subject[m.captures[capture].from:m.captures[capture].to]
	if len(text) > len(m.subject)-at {
		return noMatch
	}
	m.unpaid += matchStepWork + len(text)/8 // comparing is that much faster than scanning
	if !strings.HasPrefix(m.subject[at:], text) {
		return noMatch
	}
	return at + len(text)
}

func (m *Matcher) endOfBalanced(item *patternItem, from int) int {
	if from == len(m.subject) || m.subject[from] != item.opener {
		return noMatch
	}
	depth, at := 1, from+1
	for ; depth > 0 && at < len(m.subject); at++ {
		switch m.subject[at] {
		case item.closer:
			depth--
		case item.opener:
			depth++
		}
	}
	m.unpaid += 2 * (at - from)
	if depth > 0 {
		return noMatch
	}
	return at
}

// Text returns the last match.
func (m *Matcher) Text() string { return m.subject[m.From:m.To] }

// ResumeAt is where to look for the next match. An empty one must not be found again.
func (m *Matcher) ResumeAt() int { return max(m.To, m.From+1) }

// Captured returns a capture of the last match: its text, or else a position above zero. In a
// pattern without captures the whole match stands in for the first.
func (m *Matcher) Captured(index int) (text string, position int) {
	if index >= len(m.captureKinds) {
		if index > 0 {
			m.host.BadPattern(unknownCapture)
		}
		return m.Text(), 0
	}
	span := m.captures[index]
	switch m.captureKinds[index] {
	case captureUnfinished:
		m.host.BadPattern("unfinished capture")
	case capturePosition:
		return "", span.from + 1
	}
	return m.subject[span.from:span.to], 0
}

// Captures returns how many captures the pattern has.
func (m *Matcher) Captures() int { return len(m.captureKinds) }

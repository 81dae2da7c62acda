package sandbox

import (
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

// The matcher counts its work in scanned bytes, and pays for it in batches.
const (
	matchStepWork  = 6
	matchBatchWork = 256 * scannedPerInstruction
)

// noMatch takes the place of an offset in the subject.
const noMatch = -1

// matcher matches a pattern against one subject. It does not recurse: it keeps a list of choices to
// come back to, which holds at most one for each item.
type matcher struct {
	pattern
	L        *lua.LState
	subject  string
	anchored bool

	from, to int // the last match
	captures [maxCaptures]struct{ from, to int }
	choices  []matchChoice
	unpaid   int
}

// matchChoice says that a quantified item now ends at one offset, and may move as far as another.
type matchChoice struct{ item, at, limit int }

// idleMatchers saves allocations. Nothing that a script sees or pays depends on it.
var idleMatchers = sync.Pool{New: func() any { return new(matcher) }}

// newMatcher compiles a pattern. Unless mayAnchor is set a leading ^ is an ordinary character.
func newMatcher(L *lua.LState, subject, source string, mayAnchor bool) *matcher {
	m := idleMatchers.Get().(*matcher)
	m.L, m.subject, m.anchored, m.unpaid = L, subject, false, 0
	if mayAnchor {
		source, m.anchored = strings.CutPrefix(source, "^")
	}
	m.compile(L, source)
	return m
}

// release ends the use of a matcher. One that an error leaves behind is simply garbage.
func (m *matcher) release() {
	m.L, m.subject = nil, ""
	if len(m.items) <= reusedPatternItems {
		idleMatchers.Put(m)
	}
}

func (m *matcher) pay() {
	charge(m.L, m.unpaid/scannedPerInstruction, 0)
	m.unpaid %= scannedPerInstruction
}

// search looks for the first match that starts at or after an offset.
func (m *matcher) search(from int) bool {
	m.to = noMatch
	for ; from <= len(m.subject); from++ {
		if !m.anchored {
			from = m.firstCandidate(from)
		}
		if m.from, m.to = from, m.matchAt(from); m.to != noMatch || m.anchored {
			break
		}
	}
	m.pay()
	return m.to != noMatch
}

// firstCandidate passes over the bytes with which no match can begin.
func (m *matcher) firstCandidate(from int) int {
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
func (m *matcher) matchAt(at int) int {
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
func (m *matcher) advance(index, at int) int {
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
	case itemLongest:
		end := m.endOfRun(item, at)
		if end > at && !item.keepsAll {
			m.choices = append(m.choices, matchChoice{index, end, at})
		}
		return end
	case itemShortest:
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
		raisef(m.L, "bad-argument", "%s", m.fault)
	}
	return noMatch
}

// backtrack moves the latest choice by one byte, and drops it if it can move no further. It returns
// the item and where that now ends.
func (m *matcher) backtrack() (index, at int) {
	m.unpaid += matchStepWork
	last := len(m.choices) - 1
	choice := &m.choices[last]
	if item := &m.items[choice.item]; item.kind != itemShortest {
		choice.at--
	} else if choice.at++; !m.accepts(item, choice.at) {
		choice.limit = choice.at
	}
	if choice.at == choice.limit {
		m.choices = m.choices[:last]
	}
	return choice.item, choice.at
}

func (m *matcher) accepts(item *patternItem, at int) bool {
	return at < len(m.subject) && item.set.has(m.subject[at])
}

func (m *matcher) byteOrZero(at int) byte {
	if at < 0 || at >= len(m.subject) {
		return 0
	}
	return m.subject[at]
}

func (m *matcher) endOfRun(item *patternItem, from int) int {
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

func (m *matcher) endOfRepeat(capture, at int) int {
	if m.captureKinds[capture] == capturePosition {
		return noMatch
	}
	text := m.subject[m.captures[capture].from:m.captures[capture].to]
	if len(text) > len(m.subject)-at {
		return noMatch
	}
	m.unpaid += matchStepWork + len(text)*scannedPerInstruction/copiedPerInstruction
	if !strings.HasPrefix(m.subject[at:], text) {
		return noMatch
	}
	return at + len(text)
}

func (m *matcher) endOfBalanced(item *patternItem, from int) int {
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

// resumeAt is where to look for the next match. An empty one must not be found again.
func (m *matcher) resumeAt() int { return max(m.to, m.from+1) }

// captured returns a capture of the last match: its text, or else a position above zero. In a
// pattern without captures the whole match stands in for the first.
func (m *matcher) captured(index int) (text string, position int) {
	if index >= len(m.captureKinds) {
		if index > 0 {
			raisef(m.L, "bad-argument", unknownCapture)
		}
		return m.subject[m.from:m.to], 0
	}
	span := m.captures[index]
	switch m.captureKinds[index] {
	case captureUnfinished:
		raisef(m.L, "bad-argument", "unfinished capture")
	case capturePosition:
		return "", span.from + 1
	}
	return m.subject[span.from:span.to], 0
}

func (m *matcher) captureValue(index int) lua.LValue {
	text, position := m.captured(index)
	if position > 0 {
		charge(m.L, 2, 0)
		return integer(position)
	}
	return copyText(m.L, text)
}

// pushCaptures pushes every capture, and at least the given number of values. It returns how many.
func (m *matcher) pushCaptures(atLeast int) int {
	count := max(len(m.captureKinds), atLeast)
	for index := range count {
		m.L.Push(m.captureValue(index))
	}
	return count
}

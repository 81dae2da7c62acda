package pattern

import (
	"slices"
	"strings"
)

const (
	maxCaptures = 32 // as in Lua 5.1

	// A pattern of ordinary length reuses the memory of an earlier one, and is not charged for it.
	reusedPatternItems = 64
	patternItemBytes   = 160 // an item and its choice, twice over as lists grow by copying
)

type itemKind uint8

const (
	itemOne           itemKind = iota // a byte of the set
	itemOptional                      // set?
	itemGreedy                        // set*, and what follows the first byte of set+
	itemLazy                          // set-
	itemOpen                          // (
	itemClose                         // )
	itemPosition                      // ()
	itemBackReference                 // %1
	itemBalanced                      // %bxy
	itemFrontier                      // %f[set]
	itemEnd                           // $
	itemFault                         // where the pattern stops making sense
)

// patternItem is one step of a compiled pattern.
type patternItem struct {
	set            byteSet
	kind           itemKind
	capture        uint8
	opener, closer byte // of itemBalanced

	// For itemGreedy: whether a shorter run could never help, and the last run that was measured.
	// Together they keep "%s*$" linear in a long stretch of spaces.
	keepsAll       bool
	runFrom, runTo int
}

type captureKind uint8

const (
	captureUnfinished captureKind = iota
	captureText
	capturePosition
)

// pattern is a compiled Lua pattern. Patterns have no alternatives and no repeated groups, so every
// match passes through every item, and the captures are known before matching begins.
type pattern struct {
	items        []patternItem
	captureKinds []captureKind

	// fault is the message of a final itemFault. Lua 5.1 complains only if matching gets that far.
	fault string
}

// compile replaces the pattern with a new one. The caller deals with any leading ^.
func (p *pattern) compile(host Host, source string) {
	host.Charge(4+2*len(source), 0)
	p.items, p.captureKinds, p.fault = p.items[:0], p.captureKinds[:0], ""
	source, _, _ = strings.Cut(source, "\x00") // Lua 5.1 reads a pattern as a C string
	for source != "" && p.fault == "" {
		if len(p.items) >= reusedPatternItems {
			host.Charge(16, patternItemBytes)
		}
		source = source[p.addItem(source):]
	}
	p.markNeedlessChoices()
}

// addItem compiles what is at the start of source, and returns how many bytes that took.
func (p *pattern) addItem(source string) int {
	switch source[0] {
	case '(':
		if strings.HasPrefix(source, "()") {
			p.addCapture(itemPosition, capturePosition)
			return 2
		}
		p.addCapture(itemOpen, captureUnfinished)
		return 1
	case ')':
		p.closeCapture()
		return 1
	case '%':
		return p.addEscape(source)
	case '[':
		set, size := parseBracketSet(source)
		if size == 0 {
			return p.fail(unclosedSet)
		}
		return size + p.addSet(set, source[size:])
	}
	var set byteSet
	switch {
	case source == "$":
		p.add(patternItem{kind: itemEnd})
		return 1
	case source[0] == '.':
		set.invert()
	default:
		set.add(source[0])
	}
	return 1 + p.addSet(set, source[1:])
}

const (
	unclosedSet    = "malformed pattern (missing ']')"
	unknownCapture = "invalid capture index"
)

func (p *pattern) addEscape(source string) int {
	if len(source) < 2 {
		return p.fail("malformed pattern (ends with '%')")
	}
	switch c, rest := source[1], source[2:]; {
	case c == 'b':
		if len(rest) < 2 {
			return p.fail("unbalanced pattern")
		}
		p.add(patternItem{kind: itemBalanced, opener: rest[0], closer: rest[1]})
		return 4
	case c == 'f':
		if !strings.HasPrefix(rest, "[") {
			return p.fail("missing '[' after '%f' in pattern")
		}
		set, size := parseBracketSet(rest)
		if size == 0 {
			return p.fail(unclosedSet)
		}
		p.add(patternItem{kind: itemFrontier, set: set})
		return 2 + size
	case escapedSets['d'].has(c):
		index := int(c) - '1'
		if index < 0 || index >= len(p.captureKinds) || p.captureKinds[index] == captureUnfinished {
			return p.fail(unknownCapture)
		}
		p.add(patternItem{kind: itemBackReference, capture: uint8(index)})
		return 2
	default:
		return 2 + p.addSet(escapedSets[c], rest)
	}
}

// addSet adds a set with the quantifier, if any, that begins rest. It returns the quantifier's length.
func (p *pattern) addSet(set byteSet, rest string) int {
	item, size := patternItem{set: set, runTo: -1}, 1
	switch rest[:min(len(rest), 1)] {
	case "+":
		p.add(item)
		item.kind = itemGreedy
	case "*":
		item.kind = itemGreedy
	case "-":
		item.kind = itemLazy
	case "?":
		item.kind = itemOptional
	default:
		size = 0
	}
	p.add(item)
	return size
}

func (p *pattern) addCapture(item itemKind, kind captureKind) {
	if len(p.captureKinds) == maxCaptures {
		p.fail("too many captures")
		return
	}
	p.add(patternItem{kind: item, capture: uint8(len(p.captureKinds))})
	p.captureKinds = append(p.captureKinds, kind)
}

func (p *pattern) closeCapture() {
	for index, kind := range slices.Backward(p.captureKinds) {
		if kind == captureUnfinished {
			p.captureKinds[index] = captureText
			p.add(patternItem{kind: itemClose, capture: uint8(index)})
			return
		}
	}
	p.fail("invalid pattern capture")
}

func (p *pattern) add(item patternItem) { p.items = append(p.items, item) }

// fail ends the pattern, and returns the zero bytes that it consumed.
func (p *pattern) fail(message string) int {
	p.fault = message
	p.add(patternItem{kind: itemFault})
	return 0
}

// markNeedlessChoices finds the runs that are followed by something none of their bytes can match.
func (p *pattern) markNeedlessChoices() {
	var next *patternItem // the nearest later item that looks at the subject
	for i := len(p.items) - 1; i >= 0; i-- {
		item := &p.items[i]
		switch item.kind {
		case itemOpen, itemClose, itemPosition:
			continue
		case itemGreedy:
			item.keepsAll = next == nil || next.kind == itemEnd ||
				next.kind == itemOne && !next.set.overlaps(&item.set)
		}
		next = item
	}
}

// byteSet has a bit for each byte, so that testing one takes the same time however it was written.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]&(1<<(c&63)) != 0 }

func (s *byteSet) add(c byte) { s[c>>6] |= 1 << (c & 63) }

// addRange adds nothing if last comes before first.
func (s *byteSet) addRange(first, last byte) {
	for word := range s {
		low, high := max(int(first)-64*word, 0), min(int(last)-64*word, 63)
		if low <= high {
			s[word] |= ^uint64(0) >> (63 - high + low) << low
		}
	}
}

func (s *byteSet) addAll(other *byteSet) {
	for word := range s {
		s[word] |= other[word]
	}
}

func (s *byteSet) invert() {
	for word := range s {
		s[word] = ^s[word]
	}
}

func (s *byteSet) overlaps(other *byteSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// escapedSets gives the meaning of each byte after a %: a class, or else the byte itself.
var escapedSets = func() (sets [256]byteSet) {
	for c := range sets {
		sets[c].add(byte(c))
	}
	for letter, ranges := range map[byte][]string{
		'a': {"az", "AZ"},
		'c': {"\x00\x1f", "\x7f\x7f"},
		'd': {"09"},
		'l': {"az"},
		'p': {"!/", ":@", "[`", "{~"},
		's': {"\t\r", "  "},
		'u': {"AZ"},
		'w': {"az", "AZ", "09"},
		'x': {"af", "AF", "09"},
		'z': {"\x00\x00"},
	} {
		var class byteSet
		for _, ends := range ranges {
			class.addRange(ends[0], ends[1])
		}
		sets[letter] = class
		class.invert()
		sets[letter-'a'+'A'] = class
	}
	return sets
}()

// parseBracketSet reads the set at the start of text, which begins with "[". It returns the length
// of the set's source, or zero if it is never closed.
func parseBracketSet(text string) (set byteSet, size int) {
	first := 1
	if len(text) > 1 && text[1] == '^' {
		first = 2
	}
	end := first
	for end < len(text) && (text[end] != ']' || end == first) {
		if text[end] == '%' {
			end++
		}
		end++
	}
	if end >= len(text) {
		return set, 0
	}
	for i := first; i < end; {
		switch {
		case text[i] == '%':
			set.addAll(&escapedSets[text[i+1]])
			i += 2
		case i+2 < end && text[i+1] == '-':
			set.addRange(text[i], text[i+2])
			i += 3
		default:
			set.add(text[i])
			i++
		}
	}
	if first == 2 {
		set.invert()
	}
	return set, end + 1
}

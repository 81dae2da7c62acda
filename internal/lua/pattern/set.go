package pattern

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

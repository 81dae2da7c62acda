package tomldoc

// This file words the syntax errors. It runs only once a scan has failed, so it
// may look around freely for the likeliest cause.

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/btlua/btlua/internal/fault"
)

const smartQuotes = "“”„‟‘’‚‛«»″′"

var (
	dateOrTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d?:\d\d)`)
	// nextEntry matches the start of a key = value line, or of a [header] line.
	nextEntry = regexp.MustCompile(`^([\w.-]+[ \t]*=|\[\[?[A-Za-z_][^,\n]*\][ \t]*(#|\n|$))`)
)

// short is for the user's text in a message.
func short(text string) string { return fault.ClipRunes(text, 60) }

func tooLarge(number string) *fault.Error {
	if strings.ContainsAny(number, ".eE") && !strings.HasPrefix(number, "0x") {
		return fault.New("out-of-range", "the number %q is too large", short(number))
	}
	return fault.New("out-of-range", "the whole number %q is too large to be kept exactly; the limit is %d either way",
		short(number), int64(maxWhole))
}

// strayCharacter explains a character that is invisible or looks like another.
// It returns nil if the one at offset is neither.
func (s *scanner) strayCharacter(offset int) *mistake {
	r, size := utf8.DecodeRuneInString(s.text[offset:])
	switch {
	case size == 0, r == ' ', r == '\t', r == '\n':
		return nil
	case strings.ContainsRune(smartQuotes, r):
		return mistakeAt(offset, `%q is a smart quote, as word processors write them; use a straight quote (")`, string(r))
	case r == '\u00A0', r == '\u2007', r == '\u202F':
		return mistakeAt(offset, "this is a non-breaking space (%U), as web pages have them; use a plain space", r)
	case unicode.IsControl(r):
		return mistakeAt(offset, "this is a control character (%U); delete it", r)
	case unicode.IsSpace(r):
		return mistakeAt(offset, "this is a special kind of space (%U); use a plain space", r)
	case unicode.Is(unicode.Cf, r):
		return mistakeAt(offset, "there is an invisible character here (%U); delete it", r)
	case strings.ContainsRune("‐‑‒–—−", r):
		return mistakeAt(offset, `%q is a typographic dash; use a plain minus sign (-)`, string(r))
	case '！' <= r && r <= '～':
		return mistakeAt(offset, "%q is a full-width character; use %q", string(r), string(r-'！'+'!'))
	}
	return nil
}

// unexpected says that the next character is not what the syntax calls for.
func (s *scanner) unexpected(wanted string) *mistake {
	if m := s.strayCharacter(s.at); m != nil {
		return m
	}
	r, _ := utf8.DecodeRuneInString(s.rest())
	switch {
	case s.atEnd():
		return mistakeAt(s.at, "expected %s, but the file ends", wanted)
	case r == '\n', r == '#':
		return mistakeAt(s.at, "expected %s, but the line ends", wanted)
	case s.atForeignComment():
		return mistakeAt(s.at, "a comment in TOML starts with #, not %q", s.rest()[:2])
	}
	return mistakeAt(s.at, "expected %s, but found %q", wanted, string(r))
}

func (s *scanner) atForeignComment() bool {
	return strings.HasPrefix(s.rest(), "//") || strings.HasPrefix(s.rest(), "/*") || strings.HasPrefix(s.rest(), "--")
}

const quoteTheName = "a name needs quotes around it if it has %s; without them it may have only A-Z, a-z, 0-9, _ and -"

func (s *scanner) explainName() *mistake {
	if strings.HasPrefix(s.rest(), "<<<<<<<") {
		return mistakeAt(s.at, "this line marks a merge conflict that has not been resolved")
	}
	if r, _ := utf8.DecodeRuneInString(s.rest()); unicode.IsLetter(r) {
		return mistakeAt(s.at, quoteTheName, fmt.Sprintf("%q", string(r)))
	}
	return s.unexpected("a name")
}

// explainKeyEnd is for a key that is not followed by its "=" or "]".
func (s *scanner) explainKeyEnd(path []segment, wanted string) *mistake {
	if m := s.strayCharacter(s.at); m != nil {
		return m
	}
	last := path[len(path)-1].span
	r, _ := utf8.DecodeRuneInString(s.rest())
	line, _, _ := strings.Cut(s.rest(), "\n")
	switch {
	case strings.HasPrefix(s.text[path[0].span.Start:], "--"):
		s.at = path[0].span.Start
	case !isNameByte(s.text[last.Start]):
		// It has quotes already.
	case s.at == last.End && s.peek() >= utf8.RuneSelf:
		return mistakeAt(s.at, quoteTheName, fmt.Sprintf("%q", string(r)))
	case s.at > last.End && unicode.IsLetter(r) && strings.ContainsAny(line, "=]"):
		return mistakeAt(last.End, quoteTheName, "a space")
	}
	return s.unexpected(wanted)
}

// explainWord is for a bare word that is no value.
func (s *scanner) explainWord(word string) *mistake {
	for i := range word {
		if m := s.strayCharacter(s.at + i); m != nil {
			return m
		}
	}
	if word == "" || word[0] == '=' || s.atForeignComment() {
		return s.unexpected("a value")
	}
	lower, unsigned := strings.ToLower(word), strings.TrimLeft(word, "+-")
	shown := short(word)
	switch {
	case lower == "true", lower == "false":
		return mistakeAt(s.at, "%q must be in small letters: %s", word, lower)
	case lower == "yes", lower == "no", lower == "on", lower == "off":
		return mistakeAt(s.at, "%q is not a value; write true or false, or put it in quotes if it is text", word)
	case lower == "nil", lower == "null":
		return mistakeAt(s.at, "TOML has no %q; leave the setting out", word)
	case strings.HasSuffix(word, `"`), strings.HasSuffix(word, `'`):
		return mistakeAt(s.at, "the opening quote is missing before %q", short(word[:len(word)-1]))
	case word[0] == '(':
		return mistakeAt(s.at, "a list or vector takes square brackets, as in [1, 2]")
	case dateOrTime.MatchString(word):
		return mistakeAt(s.at, "%q is a date or time, which no setting can use; "+
			"write a number of seconds, or put it in quotes if it is text", shown)
	case len(unsigned) > 1 && unsigned[0] == '.' && isDigit(unsigned[1]), isDigit(word[0]) && strings.HasSuffix(word, "."):
		return mistakeAt(s.at, "%q needs a digit on each side of its point, as in 0.5 or 2.0", shown)
	case len(unsigned) > 1 && unsigned[0] == '0' && isDigit(unsigned[1]):
		return mistakeAt(s.at, "%q has a leading zero; leave it out, or put the value in quotes if it is text", shown)
	case unsigned != "" && isDigit(unsigned[0]):
		return mistakeAt(s.at, "%q is not a number; write it without a unit or suffix, or put it in quotes if it is text", shown)
	}
	return mistakeAt(s.at, "text needs quotes around it: write %q", shown)
}

func (s *scanner) explainOpenString(start int, closer string) *mistake {
	if i := strings.IndexAny(s.text[start:s.at], smartQuotes); i >= 0 && len(closer) == 1 {
		return s.strayCharacter(start + i)
	}
	return mistakeAt(start, "the closing quote (%s) of this text is missing", closer)
}

// runawayString explains a string that ran on to the opening quote of the next
// one, as in ["a, "b"]. It returns nil if value does not look so.
func (s *scanner) runawayString(value *Node) *mistake {
	text := s.text[value.Value.Start:value.Value.End]
	if s.at != value.Value.End || text[0] != '"' && text[0] != '\'' || !isNameByte(s.peek()) && s.peek() != '$' {
		return nil
	}
	if i := strings.IndexAny(text, smartQuotes); i >= 0 {
		return s.strayCharacter(value.Value.Start + i)
	}
	return mistakeAt(value.Value.Start, "the text %q runs into what follows it; "+
		"its closing quote is missing, or it has a quote inside", short(text[1:len(text)-1]))
}

// decimalComma explains a whole number that is followed by a comma and digits.
// It returns nil for anything else, such as the next key in { a = 1,2 = 3 }.
func (s *scanner) decimalComma(value *Node) *mistake {
	rest := s.rest()
	if len(rest) < 2 || rest[0] != ',' || !isDigit(rest[1]) {
		return nil
	}
	whole, after := s.text[value.Value.Start:value.Value.End], strings.TrimLeft(rest[1:], "0123456789")
	fraction := rest[1 : len(rest)-len(after)]
	after = strings.TrimLeft(after, " \t")
	if !wholeNumber.MatchString(whole) || after != "" && strings.IndexByte(",}#\n", after[0]) < 0 {
		return nil
	}
	return mistakeAt(value.Value.Start, "%q has a decimal comma; write it with a point: %s",
		short(whole+","+fraction), short(whole+"."+fraction))
}

// explainLineEnd is for more text after a value, or after a header if value is nil.
func (s *scanner) explainLineEnd(value *Node) *mistake {
	if value == nil {
		return s.unexpected("the end of the line after the header")
	}
	if m := s.decimalComma(value); m != nil {
		return m
	}
	if m := s.runawayString(value); m != nil {
		return m
	}
	if s.peek() == ',' {
		return mistakeAt(s.at, "a comma belongs only inside [ ] or { }; "+
			"delete it, or put square brackets around the values of a list")
	}
	return s.unexpected("the end of the line after the value")
}

// explainItemEnd is for an item that is followed by neither a comma nor closer.
func (s *scanner) explainItemEnd(container, item *Node, closer string) *mistake {
	if m := s.runawayString(item); m != nil {
		return m
	}
	if m := s.strayCharacter(s.at); m != nil {
		return m
	}
	c := s.peek()
	onLaterLine := strings.Contains(s.text[item.Value.End:s.at], "\n")
	// Between braces a key = value line is in order, unless it starts at the margin.
	leftContainer := onLaterLine && nextEntry.MatchString(s.rest()) && (closer == "]" || s.text[s.at-1] == '\n')
	switch {
	case s.atEnd(), c == ']', c == '}', leftContainer, c == '{' && closer == "}":
		return s.explainUnclosed(container, closer)
	case !s.atForeignComment() && (isNameByte(c) || strings.IndexByte(`"'[{`, c) >= 0):
		return mistakeAt(item.Value.End, "a comma is missing after this value")
	}
	return s.unexpected(fmt.Sprintf("a comma or %q", closer))
}

// explainBadItem blames an array's open bracket, if what failed as its item is
// really the next line of the file.
func (s *scanner) explainBadItem(array, item *Node, m *mistake) *mistake {
	start := item.Value.Start
	if item.Value.Line == 0 || !nextEntry.MatchString(s.text[start:min(len(s.text), start+200)]) {
		return m
	}
	if item.Value.Column == 1 {
		return s.explainUnclosed(array, "]")
	}
	if item.Form == Scalar {
		return mistakeAt(start, `a name = value pair cannot stand alone in a list; put "{" and "}" around it, `+
			`or close the list with "]" before it`)
	}
	return m
}

func (s *scanner) explainUnclosed(container *Node, closer string) *mistake {
	start := container.Value.Start
	return mistakeAt(start, "this %q is never closed; a %q is missing", s.text[start:start+1], closer)
}

// Package display makes text fit for a terminal.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// Escape spells out whatever a terminal would obey rather than show: control
// characters, line breaks, marks that reorder text, and bytes that are not UTF-8.
func Escape(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// widths ignores the locale, so that a drawing is the same on every machine.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

// RuneWidth returns the columns that a character takes in a terminal.
func RuneWidth(r rune) int { return widths.RuneWidth(r) }

// Width returns the columns that a text takes in a terminal.
func Width(text string) int { return widths.StringWidth(text) }

// Style is a colour or a weight.
type Style string

// The styles, as the parameters of an ANSI sequence.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Alarm   Style = "1;31"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Blue    Style = "34"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Colour tells whether a stream takes styles.
type Colour bool

// Paint returns text in a style, or as it is for a stream without colour.
func (c Colour) Paint(style Style, text string) string {
	if !bool(c) || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Count gives "1 agent" or "10,000 agents".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number groups the digits of a number that is not negative.
func Number[N int | int64](n N) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

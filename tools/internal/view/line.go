package view

import (
	"strings"

	"github.com/btlua/btlua/tools/internal/display"
)

// glyph is one character of a line.
type glyph struct {
	char  rune
	style display.Style
}

// line is text that can be measured and cut, since its styles are kept apart.
type line []glyph

// text is the one way for users' text into a line.
func text(style display.Style, s string) (l line) {
	const maxBytes = 2000 // bytes; no terminal is that wide
	s = strings.ReplaceAll(s[:min(len(s), maxBytes)], "\t", "  ")
	for _, char := range display.Escape(s) {
		l = append(l, glyph{char, style})
	}
	return l
}

func blank(width int) line { return text(display.Plain, strings.Repeat(" ", max(0, width))) }

func (l line) width() (n int) {
	for _, g := range l {
		n += display.RuneWidth(g.char)
	}
	return n
}

// cut ends a line that is too wide with an ellipsis.
func (l line) cut(width int) line {
	if l.width() <= width {
		return l
	}
	used := 0
	for i, g := range l {
		if used += display.RuneWidth(g.char); used >= width && width > 0 {
			return append(l[:i:i], glyph{'…', g.style})
		}
	}
	return nil
}

// fit cuts or pads a line to a width.
func (l line) fit(width int) line {
	l = l.cut(width)
	return append(l[:len(l):len(l)], blank(width-l.width())...)
}

func (l line) paint(colour display.Colour) string {
	for len(l) > 0 && l[len(l)-1].char == ' ' {
		l = l[:len(l)-1]
	}
	var out strings.Builder
	for len(l) > 0 {
		var run []rune
		style := l[0].style
		for ; len(l) > 0 && l[0].style == style; l = l[1:] {
			run = append(run, l[0].char)
		}
		out.WriteString(colour.Paint(style, string(run)))
	}
	return out.String()
}

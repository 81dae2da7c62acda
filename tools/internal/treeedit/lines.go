package treeedit

// This file finds lines, and the comments that belong to what stands on them.

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/tomldoc"
)

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd is the offset of the line feed, or the end of the text.
func (d *document) lineEnd(at int) int {
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(d.text)
}

// peek reads the end of the text as the end of a line.
func (d *document) peek(at int) byte {
	if at >= len(d.text) {
		return '\n'
	}
	return d.text[at]
}

func (d *document) skipSpaces(at int) int {
	for d.peek(at) == ' ' || d.peek(at) == '\t' {
		at++
	}
	return at
}

// skipBlank passes spaces, line ends and comments.
func (d *document) skipBlank(at int) int {
	for at = d.skipSpaces(at); at < len(d.text) && d.endsLine(at); {
		at = d.skipSpaces(d.lineEnd(at) + 1)
	}
	return at
}

func (d *document) spacesBefore(at int) int { return len(strings.TrimRight(d.text[:at], " \t")) }

func (d *document) startsLine(at int) bool {
	at = d.spacesBefore(at)
	return at == 0 || d.text[at-1] == '\n'
}

// endsLine tells whether at most a comment follows on the line.
func (d *document) endsLine(at int) bool {
	c := d.peek(d.skipSpaces(at))
	return c == '\n' || c == '#'
}

func (d *document) indent(at int) string {
	start := d.lineStart(at)
	return d.text[start:d.skipSpaces(start)]
}

// blockStart is the start of a line, or of the comment lines right above it.
func (d *document) blockStart(at int) int {
	for at = d.lineStart(at); at > 0; {
		above := d.lineStart(at - 1)
		if _, isComment := slices.BinarySearch(d.comments, d.skipSpaces(above)); !isComment {
			break
		}
		at = above
	}
	return at
}

// commentsIn returns the comments of a stretch, but for those inside some values.
func (d *document) commentsIn(from, to int, except []*tomldoc.Node) []string {
	var found []string
	first, _ := slices.BinarySearch(d.comments, from)
	for _, at := range d.comments[first:] {
		if at >= to {
			break
		}
		if !slices.ContainsFunc(except, func(n *tomldoc.Node) bool { return n.Value.Start < at && at < n.Value.End }) {
			found = append(found, d.text[at:d.lineEnd(at)])
		}
	}
	return found
}

// section spans a table from the comments above its header to its last line's end.
func (d *document) section(table *tomldoc.Node) (from, to int) {
	return d.blockStart(table.Value.Start), d.lineEnd(table.Value.End)
}

// cutSection removes a table's lines, and one of the gaps around them.
func (d *document) cutSection(table *tomldoc.Node) cut {
	from, to := d.section(table)
	if from >= 2 && d.text[from-2] == '\n' && d.peek(to+1) == '\n' {
		from--
	}
	return cut{from: from, to: to + 1}
}

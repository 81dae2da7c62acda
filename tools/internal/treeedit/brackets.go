package treeedit

// This file adds and removes the items between [ ] or { }.

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/tomldoc"
)

const (
	indentStep = "  "
	// An array on one line is broken up when a new item takes it past this width.
	maxLineWidth = 110
)

// item is an entry of an array or an inline table, with its key if it has one.
type item struct {
	value      *tomldoc.Node
	start, end int
	comma      int // the offset of the one that follows it, or 0
}

// past is the offset after the item and its comma.
func (it item) past() int { return max(it.end, it.comma+1) }

func (d *document) items(brackets *tomldoc.Node) []item {
	var items []item
	at := brackets.Value.Start + 1
	for _, value := range entries(brackets) {
		it := item{value: value, start: d.skipBlank(at), end: value.Value.End}
		if next := d.skipBlank(it.end); d.peek(next) == ',' {
			it.comma = next
		}
		items, at = append(items, it), it.past()
	}
	return items
}

// ownsLines tells whether an item shares its lines with no other and no bracket.
func (d *document) ownsLines(it item) bool {
	return d.startsLine(it.start) && d.endsLine(it.past()) && it.comma <= d.lineEnd(it.end)
}

// cutItems removes some values from their brackets. An item of an array takes
// the comments above it along.
func (d *document) cutItems(brackets *tomldoc.Node, removed []*tomldoc.Node) []cut {
	var cuts []cut
	var lastKept item
	items := d.items(brackets)
	for _, it := range items {
		switch {
		case !slices.Contains(removed, it.value):
			lastKept = it
		case d.ownsLines(it) && brackets.Form == tomldoc.Array:
			cuts = append(cuts, cut{from: d.blockStart(it.start), to: d.lineEnd(it.end) + 1})
		case d.ownsLines(it):
			cuts = append(cuts, cut{from: d.lineStart(it.start), to: d.lineEnd(it.end) + 1})
		case it.comma == 0:
			cuts = append(cuts, cut{from: d.spacesBefore(it.start), to: it.end})
		case d.endsLine(it.past()):
			cuts = append(cuts, cut{from: d.spacesBefore(it.start), to: it.end}, cut{from: it.comma, to: it.past()})
		default:
			cuts = append(cuts, cut{from: it.start, to: it.end}, cut{from: it.comma, to: d.skipSpaces(it.past())})
		}
	}
	if items[len(items)-1].comma == 0 && lastKept.comma > 0 {
		cuts = append(cuts, cut{from: lastKept.comma, to: lastKept.past()})
	}
	return cuts
}

// addItem writes a piece between brackets, laid out like its neighbours.
func (d *document) addItem(brackets *tomldoc.Node, index int, p piece) []cut {
	items := d.items(brackets)
	open, closer := brackets.Value.Start+1, brackets.Value.End-1
	switch {
	case index < len(items) && d.startsLine(items[index].start):
		next := items[index].start
		return []cut{insertion(d.blockStart(next), p.lines(d.indent(next), ",")+"\n")}
	case index > 0 && d.ownsLines(items[index-1]):
		before := items[index-1]
		if before.comma == 0 {
			return []cut{insertion(before.end, ","), insertion(d.lineEnd(before.end), "\n"+p.lines(d.indent(before.start), ""))}
		}
		return []cut{insertion(d.lineEnd(before.end), "\n"+p.lines(d.indent(before.start), ","))}
	case len(items) == 0 && d.startsLine(closer):
		return []cut{insertion(d.lineStart(closer), p.lines(d.indent(closer)+indentStep, ",")+"\n")}
	case brackets.Form == tomldoc.Array && !p.fitsAfter(d.lineEnd(open)-d.lineStart(open)):
		return d.breakUp(brackets, items, index, p)
	case len(items) == 0 && brackets.Form == tomldoc.InlineTable:
		return []cut{{open, closer, " " + p.at(d.indent(open)) + " "}}
	case len(items) == 0:
		return []cut{{open, closer, p.at(d.indent(open))}}
	case index == 0:
		return []cut{insertion(items[0].start, p.at(d.indent(open))+", ")}
	}
	end := items[index-1].end
	return []cut{insertion(end, ", "+p.at(d.indent(end)))}
}

// breakUp gives each item of an array its own line, a new one among them.
func (d *document) breakUp(array *tomldoc.Node, items []item, index int, p piece) []cut {
	var cuts []cut
	outer := d.indent(array.Value.Start)
	inner, from := outer+indentStep, array.Value.Start+1
	for i := 0; i <= len(items); i++ {
		to, indent := array.Value.End-1, outer
		if i < len(items) {
			to, indent = items[i].start, inner
		}
		var gap strings.Builder
		if i > 0 {
			gap.WriteString(",")
		}
		for k, comment := range d.commentsIn(from, to, nil) {
			if k == 0 && strings.Contains(d.text[from:d.lineEnd(from)], "#") {
				gap.WriteString(" " + comment)
			} else {
				gap.WriteString("\n" + inner + comment)
			}
		}
		if i == index {
			gap.WriteString("\n" + p.lines(inner, ","))
		}
		if cuts = append(cuts, cut{from, to, gap.String() + "\n" + indent}); i < len(items) {
			from = items[i].end
		}
	}
	return cuts
}

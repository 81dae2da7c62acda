package grid

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

const (
	cellCharacters = ".GS@OT#W"
	headerLines    = 4
	maxFaultyRows  = 20 // reported for one map, lest a wrong width bury all else
)

// Parse reads a map in the Moving AI format: the lines "type octile",
// "height H", "width W" and "map", then H rows of W of the characters that
// FromRows takes. The text is UTF-8 with \n line ends. If it has faults, Parse
// adds them to the list and returns nil.
func Parse(file string, text []byte, faults *fault.List) *Map {
	r := reader{file: file, rest: string(text), faults: faults}
	width, height, ok := r.header()
	if !ok {
		return nil
	}
	// Blank lines at the end are not rows.
	r.rest = strings.TrimRightFunc(r.rest, unicode.IsSpace)
	var rows []string
	for len(rows) < height && r.rest != "" {
		rows = append(rows, r.nextLine())
	}
	at := func(row, column int) diag.Pos {
		return diag.Pos{File: file, Line: headerLines + row + 1, Column: column + 1}
	}
	rows = trimmed(rows)
	sound := checkRows(rows, width, "the header says", at, faults)
	switch {
	case len(rows) < height:
		faults.Errorf("bad-map", at(len(rows), 0), "the map ends after %d of the %d rows that its header says", len(rows), height)
	case r.rest != "":
		faults.Errorf("bad-map", at(height, 0), "the map has more rows than the %d that its header says", height)
	case sound:
		return newMap(rows)
	}
	return nil
}

// FromRows makes a map from rows of equal length, top first:
//
//	. G S   open ground
//	@ O #   wall
//	T       trees, which stop walking and sight but not flight
//	W       water, which stops only walking
//
// If the rows have faults, FromRows adds them to the list and returns nil.
// The function at places a fault, given a row and a column in characters that
// both count from 0. The column may be just past the end of its row, and when
// there are no rows the fault is at (0, 0).
func FromRows(rows []string, at func(row, column int) diag.Pos, faults *fault.List) *Map {
	if len(rows) == 0 {
		faults.Errorf("bad-map", at(0, 0), "the map has no rows")
		return nil
	}
	rows = trimmed(rows)
	switch width := utf8.RuneCountInString(rows[0]); {
	case width == 0:
		faults.Errorf("bad-map", at(0, 0), "the first row of the map is empty")
	case width > MaxSide:
		faults.Errorf("limit", at(0, MaxSide), "the map is %d cells wide; the most is %d", width, MaxSide)
	case len(rows) > MaxSide:
		faults.Errorf("limit", at(MaxSide, 0), "the map has %d rows; the most is %d", len(rows), MaxSide)
	case checkRows(rows, width, "the first row has", at, faults):
		return newMap(rows)
	}
	return nil
}

// trimmed drops the blanks at the ends of rows, which an author cannot see.
func trimmed(rows []string) []string {
	out := make([]string, len(rows))
	for y, row := range rows {
		out[y] = strings.TrimRight(row, " \t")
	}
	return out
}

// checkRows reports the first fault of each row, and tells whether there was
// none. widthSource says, for a message, where the width comes from.
func checkRows(rows []string, width int, widthSource string, at func(row, column int) diag.Pos, faults *fault.List) bool {
	faultyRows := 0
	for y, row := range rows {
		// The known characters are one byte each, so known is also a column.
		known := len(row) - len(strings.TrimLeft(row, cellCharacters))
		switch {
		case known == len(row) && known == width:
			continue
		case faultyRows == maxFaultyRows:
			faults.Errorf("bad-map", at(y, 0), "this row is faulty too; the rest of the map was not checked")
			return false
		case known < len(row):
			char, _ := utf8.DecodeRuneInString(row[known:])
			faults.Errorf("bad-map", at(y, known),
				"unknown map character %q; use . G or S for open ground, @ O or # for a wall, T for trees or W for water", char)
		default:
			faults.Errorf("bad-map", at(y, min(known, width)), "this row has a width of %d, but %s %d", known, widthSource, width)
		}
		faultyRows++
	}
	return faultyRows == 0
}

// reader takes a map file apart line by line.
type reader struct {
	file   string
	rest   string
	line   int // the number of the line last read
	faults *fault.List
}

func (r *reader) nextLine() (line string) {
	line, r.rest, _ = strings.Cut(r.rest, "\n")
	r.line++
	return line
}

// header reads the four lines before the rows. It stops at the first fault,
// since the lines after a missing one would all be blamed as well.
func (r *reader) header() (width, height int, ok bool) {
	kind, at, ok := r.entry("type", "type octile")
	if !ok {
		return 0, 0, false
	}
	if kind != "octile" {
		r.faults.Errorf("bad-map", at, `the map's type must be "octile", not %.40q`, kind)
		return 0, 0, false
	}
	if height, ok = r.side("height"); !ok {
		return 0, 0, false
	}
	if width, ok = r.side("width"); !ok {
		return 0, 0, false
	}
	extra, at, ok := r.entry("map", "map")
	if ok && extra != "" {
		r.faults.Errorf("bad-map", at, `unexpected %.40q after "map"; the rows start on the next line`, extra)
		return 0, 0, false
	}
	return width, height, ok
}

// side reads the line that gives the height or the width.
func (r *reader) side(name string) (cells int, ok bool) {
	value, at, ok := r.entry(name, name+" N")
	if !ok {
		return 0, false
	}
	cells, err := strconv.Atoi(value)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		r.faults.Errorf("bad-map", at, "the map's %s must be a whole number, not %.40q", name, value)
	case cells < 1 || cells > MaxSide:
		r.faults.Errorf("out-of-range", at, "the map's %s must be from 1 to %d, not %.40s", name, MaxSide, value)
	default:
		return cells, true
	}
	return 0, false
}

// entry reads a header line that starts with keyword, and returns the rest of
// it. form shows the whole line in a message.
func (r *reader) entry(keyword, form string) (value string, at diag.Pos, ok bool) {
	ended := r.rest == ""
	line := strings.TrimRight(r.nextLine(), " \t")
	at = diag.Pos{File: r.file, Line: r.line, Column: 1}
	after, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), keyword)
	value = strings.TrimLeft(after, " \t")
	switch {
	case ended:
		r.faults.Errorf("bad-map", at, "the file ends before the header line %q", form)
	case !found || value != "" && value == after:
		r.faults.Errorf("bad-map", at, "expected the header line %q, not %.40q", form, line)
	default:
		at.Column += len(line) - len(value)
		return value, at, true
	}
	return "", at, false
}

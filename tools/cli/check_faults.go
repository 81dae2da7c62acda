package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/display"
)

// writeFaults gives each fault its own line, then the source line and a caret.
func writeFaults(to stream, faults diag.List) error {
	out := bufio.NewWriter(to)
	var source []rune
	for i, fault := range faults {
		// A generated tree may be one line with thousands of faults.
		if i == 0 || fault.Source != faults[i-1].Source {
			source = []rune(strings.TrimRight(fault.Source, " \t\r"))
		}
		style := display.Alarm
		if fault.Severity == diag.Warning {
			style = display.Yellow
		}
		fault.File, fault.Message, fault.Hint = display.Escape(fault.File), display.Escape(fault.Message), display.Escape(fault.Hint)
		fault.Severity = diag.Severity(to.colour.Paint(style, string(fault.Severity)))
		fmt.Fprintln(out, fault)
		if len(source) == 0 {
			continue
		}
		text, caret := excerpt(source, fault.Column)
		fmt.Fprintf(out, "%5d | %s\n", fault.Line, text)
		if fault.Column > 0 {
			margin := max(5, len(fmt.Sprint(fault.Line)))
			fmt.Fprintf(out, "%*s | %*s%s\n", margin, "", caret, "", to.colour.Paint(style, "^"))
		}
	}
	return out.Flush()
}

// excerptCells is how much of a line is shown. A terminal that wraps it parts it from its caret.
const excerptCells = 100

// excerpt returns the part of a line around a column, and how many cells come before that column.
func excerpt(line []rune, column int) (text string, caret int) {
	at := min(max(column-1, 0), len(line))
	from, past, used := at, at, 0
	// A cell at least is counted for each, so that marks without width are bounded too.
	fits := func(i, room int) bool {
		_, cells := shown(line[i])
		if cells = max(cells, 1); used+cells > room {
			return false
		}
		used += cells
		return true
	}
	for past < len(line) && fits(past, excerptCells/3) {
		past++
	}
	for from > 0 && fits(from-1, excerptCells) {
		from--
	}
	for past < len(line) && fits(past, excerptCells) {
		past++
	}
	var b strings.Builder
	if from > 0 {
		caret, _ = b.WriteString("...")
	}
	for i := from; i < past; i++ {
		piece, cells := shown(line[i])
		b.WriteString(piece)
		if i < at {
			caret += cells
		}
	}
	if past < len(line) {
		b.WriteString("...")
	}
	return b.String(), caret
}

// shown gives a character as it is printed, and the cells that a terminal gives that.
func shown(r rune) (text string, cells int) {
	text = display.Escape(strings.ReplaceAll(string(r), "\t", "    "))
	return text, display.Width(text)
}

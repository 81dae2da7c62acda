// Package profile words a host's profile for the terminal.
package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/display"
)

// cost is one row of a table.
type cost struct {
	time  time.Duration
	calls int64
	// what is the rest of the row, with tabs between its columns.
	what string
}

// Report lists the nodes and the script classes, costliest first, and then the
// conditions that could not be cached.
func Report(nodes []host.NodeProfile) string {
	if len(nodes) == 0 {
		return "\nProfile: no node was called.\n"
	}
	var out strings.Builder
	writeTable(&out, "Profile by node", "node\ttype\tplace", byNode(nodes))
	writeTable(&out, "Profile by script class", "class\tplace", byClass(nodes))
	heading := "\nConditions that are polled\n"
	for _, p := range nodes {
		if p.Polled != "" {
			fmt.Fprintf(&out, "%s  %s: %s\n", heading, nameOf(p.Node), display.Escape(p.Polled))
			heading = ""
		}
	}
	return out.String()
}

func nameOf(n *host.Node) string {
	return display.Escape(n.Tree.Mod + ":" + n.Tree.Name + " " + n.Path())
}

func byNode(nodes []host.NodeProfile) (rows []cost) {
	for _, p := range nodes {
		n := p.Node
		rows = append(rows, cost{p.Time, p.Calls, nameOf(n) + "\t" + display.Escape(n.TypeName) + "\t" + place(n.Pos.File, n.Pos.Line)})
	}
	return rows
}

func byClass(nodes []host.NodeProfile) (rows []cost) {
	rowOf := map[*host.Type]int{}
	for _, p := range nodes {
		class := p.Node.Type
		if class.Mod == "" { // built in, or the game's
			continue
		}
		if _, known := rowOf[class]; !known {
			rowOf[class] = len(rows)
			rows = append(rows, cost{what: display.Escape(class.Mod+":"+class.Name) + "\t" + place(class.Pos.File, class.Pos.Line)})
		}
		row := &rows[rowOf[class]]
		row.time, row.calls = row.time+p.Time, row.calls+p.Calls
	}
	return rows
}

func place(file string, line int) string { return fmt.Sprintf("%s:%d", display.Escape(file), line) }

func writeTable(out *strings.Builder, title, columns string, rows []cost) {
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b cost) int { return cmp.Compare(b.time, a.time) })
	fmt.Fprintf(out, "\n%s\n", title)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%10s  %11s  %9s  %s\n", "ms", "calls", "µs/call", columns)
	for _, row := range rows {
		micros := float64(row.time) / float64(time.Microsecond)
		fmt.Fprintf(table, "%10.3f  %11s  %9.2f  %s\n", micros/1000, display.Number(row.calls), micros/float64(row.calls), row.what)
	}
	_ = table.Flush() // a Builder takes any write
}

package cover

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/diag"
)

// WriteLCOV writes the report as a tracefile, for genhtml, editors and CI servers.
// A line of a tree counts as run if any node on it has. Its branches are, for
// each task, succeeded, failed and aborted; for each condition, passed and refused.
func (r *Report) WriteLCOV(w io.Writer) error {
	var out bytes.Buffer
	byFile := map[string][]Node{}
	for _, n := range r.written() {
		byFile[n.Pos.File] = append(byFile[n.Pos.File], n)
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		runs := map[int]int64{}
		for _, n := range byFile[file] {
			runs[n.Pos.Line] = max(runs[n.Pos.Line], n.reached())
		}
		r.writeRecord(&out, file, byFile[file], runs)
	}
	for _, s := range r.scripts {
		r.writeRecord(&out, s.file, nil, s.runs)
	}
	_, err := out.WriteTo(w)
	return err
}

// reached is Ran, but also counts a task that started before a save and ended after it.
func (c Counts) reached() int64 { return max(c.Ran, c.Succeeded+c.Failed+c.Aborted) }

// written adds up the uses of a node that is written once, and sorts by position.
func (r *Report) written() (nodes []Node) {
	index := map[diag.Pos]int{}
	for _, n := range r.Nodes {
		if i, seen := index[n.Pos]; seen {
			nodes[i].add(n.Counts)
		} else {
			index[n.Pos], nodes = len(nodes), append(nodes, n)
		}
	}
	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column) })
	return nodes
}

func (r *Report) writeRecord(out *bytes.Buffer, file string, nodes []Node, runs map[int]int64) {
	path := r.paths[file]
	if path == "" || len(runs) == 0 || strings.ContainsAny(path, "\r\n") { // the format has no escapes
		return
	}
	fmt.Fprintf(out, "TN:\nSF:%s\n", path)
	var branches, lines tally
	blocks := map[int]int{}
	for _, n := range nodes {
		outcomes := n.outcomes()
		for branch, o := range outcomes {
			taken := "-"
			if n.reached() > 0 {
				taken = strconv.FormatInt(o.count, 10)
			}
			fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", n.Pos.Line, blocks[n.Pos.Line], branch, taken)
			branches.count(o.count)
		}
		if len(outcomes) > 0 {
			blocks[n.Pos.Line]++
		}
	}
	if branches.all > 0 {
		fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", branches.all, branches.hit)
	}
	for _, line := range slices.Sorted(maps.Keys(runs)) {
		fmt.Fprintf(out, "DA:%d,%d\n", line, runs[line])
		lines.count(runs[line])
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\nend_of_record\n", lines.all, lines.hit)
}

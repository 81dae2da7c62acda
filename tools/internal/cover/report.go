package cover

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/textfile"
)

// Report is what has run of all that could.
type Report struct {
	// Nodes has every node of every tree, in the order of the library.
	Nodes []Node

	scripts []script
	// paths gives the place on disk of a file, by the name that faults show.
	paths map[string]string
}

// Node is one node with its counts.
type Node struct {
	*host.Node
	Counts
}

// script has the runs of each line that holds code.
type script struct {
	file string
	runs map[int]int64
}

// nodeName is the same for a node in every compilation of its mod.
type nodeName struct {
	tree, path string
	kind       host.Kind
}

func nameOf(n *host.Node) nodeName { return nodeName{n.Tree.String(), n.Path(), n.Type.Kind} }

type lineName struct {
	file string
	line int
}

// Report adds up the recorders. None of their hosts may be stepping.
func (c *Coverage) Report() *Report {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	nodes, lines := map[nodeName]Counts{}, map[lineName]int64{}
	for _, r := range c.recorders {
		for n, counts := range r.Nodes {
			name := nameOf(n)
			sum := nodes[name]
			sum.add(*counts)
			nodes[name] = sum
		}
		for line, runs := range r.lineRuns() {
			lines[line] += runs
		}
	}

	report := &Report{paths: pathsOf(c.mods)}
	for _, tree := range c.mods.Library().Trees() {
		for _, n := range tree.Nodes {
			if !backend.Implicit(n) {
				report.Nodes = append(report.Nodes, Node{n, nodes[nameOf(n)]})
			}
		}
	}
	for _, chunk := range Chunks(c.mods) {
		s := script{chunk.Name(), map[int]int64{}}
		for _, function := range chunk.Lines() {
			for _, line := range function {
				s.runs[line] = lines[lineName{s.file, line}]
			}
		}
		delete(s.runs, 0)
		report.scripts = append(report.scripts, s)
	}
	return report
}

// lineRuns takes a line to have run as often as its busiest instruction.
func (r *Recorder) lineRuns() map[lineName]int64 {
	lines := map[lineName]int64{}
	for _, f := range r.Functions {
		for i, runs := range f.Runs {
			if name := (lineName{f.File, f.Lines[i]}); runs > 0 {
				lines[name] = max(lines[name], runs)
			}
		}
	}
	return lines
}

// Chunks compiles the files in the mods' nodes/ and lib/.
func Chunks(mods *btlua.Mods) (chunks []*sandbox.Chunk) {
	for _, mod := range mods.List() {
		for _, f := range mod.Files {
			name := strings.ToLower(f.Path)
			if folder, _, _ := strings.Cut(name, "/"); folder != "nodes" && folder != "lib" || path.Ext(name) != ".lua" {
				continue
			}
			text, _ := textfile.Decode(f.Shown, f.Data, new(fault.List))
			if chunk, err := sandbox.Compile(f.Shown, text); err == nil {
				chunks = append(chunks, chunk)
			}
		}
	}
	return chunks
}

// pathsOf gives full paths, which resolve wherever the reader of a report is started.
func pathsOf(mods *btlua.Mods) map[string]string {
	paths := map[string]string{}
	for _, mod := range mods.List() {
		for _, f := range mod.Files {
			if paths[f.Shown] = f.Shown; mod.Dir != "" {
				paths[f.Shown] = filepath.Join(mod.Dir, filepath.FromSlash(f.Path))
			}
		}
	}
	return paths
}

// outcome is one way in which a task can end, or a condition can answer.
type outcome struct {
	name  string
	count int64
}

func (n Node) outcomes() []outcome {
	switch {
	case n.Type.Kind == host.Task:
		return []outcome{{"succeeded", n.Succeeded}, {"failed", n.Failed}, {"aborted", n.Aborted}}
	case backend.HasCondition(n.Node):
		return []outcome{{"passed", n.Passed}, {"refused", n.Refused}}
	}
	return nil
}

// Gap is a node that never ran, although the node above it did.
type Gap struct {
	*host.Node
	// Within counts the other nodes of its branch that never ran.
	Within int
}

// Gaps lists the nodes that never ran, with a whole branch as one entry.
func (r *Report) Gaps() (gaps []Gap) {
	for _, n := range r.Nodes {
		if n.Ran > 0 {
			continue
		}
		gap := Gap{Node: n.Node}
		// Decorators come ahead of their branch, which takes them in.
		for len(gaps) > 0 && holds(n.Node, gaps[len(gaps)-1].Node) {
			gaps, gap.Within = gaps[:len(gaps)-1], gap.Within+1
		}
		if last := len(gaps) - 1; last >= 0 && holds(gaps[last].Node, n.Node) {
			gaps[last].Within += 1 + gap.Within
		} else {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func holds(branch, n *host.Node) bool {
	for ; n != nil; n = n.Parent {
		if n == branch {
			return true
		}
	}
	return false
}

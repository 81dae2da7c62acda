package modfiles

// This file estimates what a short text can multiply: each use of a named node and each
// scene with a map is compiled to a copy of its own. Inheritance has a limit of its own.

import (
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Beyond these, a tree or a map is refused by its own limits.
const (
	maxTreeCost    = 65_000*keptPerNode + tomldoc.MaxValues*keptPerCopiedValue
	maxCopiedCells = 4096 * 4096
)

func (e *estimate) keepCopies(mods []*Mod) bool {
	cells := mapSizes(mods)
	for _, mod := range mods {
		for _, f := range slices.Concat(mod.In("trees", ".toml"), mod.In("patches", ".toml"), mod.In("scenes", ".toml")) {
			o := outline{text: string(textOf(f)), sizes: map[*tomldoc.Node]int64{}}
			var ok bool
			if o.root, ok = tomldoc.Scan(f.Shown, o.text, new(fault.List)); !ok {
				continue
			}
			nodes := o.nodes(o.root.Child("root"), 0) + o.nodes(o.root.Child("edit"), 0)
			if !e.keep(f, nodes+keptPerCell*o.cells(o.root, cells)) {
				return false
			}
		}
	}
	return true
}

// mapSizes gives, for the name of a map file without its folders, the most cells that it may have.
func mapSizes(mods []*Mod) map[string]int64 {
	cells := map[string]int64{}
	for _, mod := range mods {
		for _, f := range mod.Files {
			name := path.Base(f.Path)
			cells[name] = max(cells[name], min(int64(len(f.Data)), maxCopiedCells))
		}
	}
	return cells
}

// outline is a scanned file, with the cost of each node that has been met.
type outline struct {
	text  string
	root  *tomldoc.Node
	sizes map[*tomldoc.Node]int64
}

// stringAt returns "" for a value that is no string.
func (o outline) stringAt(n *tomldoc.Node) string {
	if n == nil || n.Form != tomldoc.Scalar {
		return ""
	}
	text := o.text[n.Value.Start:n.Value.End]
	if text[0] != '"' && text[0] != '\'' {
		return ""
	}
	if !strings.ContainsAny(text[1:len(text)-1], `\"'`) {
		return text[1 : len(text)-1]
	}
	var decoded struct{ V string }
	_, _ = toml.Decode("V="+text, &decoded) // parsing the file will tell of a fault
	return decoded.V
}

// nodeFields are those whose value is a node or a list of nodes, inline or by name.
var nodeFields = []string{
	"root", "children", "decorators", "services", "of",
	"insert_before", "insert_after", "append_child", "add_decorator", "add_service", "replace",
}

// nodes returns the cost of the nodes that a value stands for.
func (o outline) nodes(n *tomldoc.Node, depth int) (count int64) {
	if named := o.root.Child("nodes"); named != nil && n != nil && n.Form == tomldoc.Scalar {
		n = named.Child(o.stringAt(n))
	}
	if size, known := o.sizes[n]; known || n == nil || depth > tomldoc.MaxDepth {
		return size
	}
	o.sizes[n] = 0 // ends a cycle
	isList := n.Form == tomldoc.Array || n.Form == tomldoc.TableArray
	if !isList {
		count = keptPerNode
	}
	for _, child := range n.Children {
		if isList || slices.Contains(nodeFields, child.Name) {
			count += o.nodes(child, depth+1)
		} else {
			count += keptPerCopiedValue * valuesIn(child)
		}
	}
	o.sizes[n] = min(count, maxTreeCost)
	return o.sizes[n]
}

func valuesIn(n *tomldoc.Node) (count int64) {
	for _, child := range n.Children {
		count += 1 + valuesIn(child)
	}
	return count
}

// cells counts those of the maps that a scene or its patch names or spells out.
func (o outline) cells(n *tomldoc.Node, ofFile map[string]int64) (count int64) {
	switch {
	case n.Name == "map" && n.Form == tomldoc.Scalar:
		return ofFile[path.Base(o.stringAt(n))]
	case n.Name == "rows" && n.Form == tomldoc.Array:
		return int64(n.Value.End - n.Value.Start)
	}
	for _, child := range n.Children {
		count += o.cells(child, ofFile)
	}
	return count
}

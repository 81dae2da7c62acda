package modfiles

import (
	"slices"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// blackboardFile is a file of keys that trees have in common.
type blackboardFile struct {
	*Document
	keys []ast.Field
	// line holds its ancestors, the furthest first, and then the file itself. It is nil
	// if one of them is faulty, which has been reported.
	line []*blackboardFile
	used bool
}

// blackboardSet is the blackboard files of all mods.
type blackboardSet struct {
	files []*blackboardFile
	index *ast.Index[int]
}

func (p *PatchPlan) readBlackboards(docs []*Document, faults *fault.List) blackboardSet {
	all := blackboardSet{index: ast.NewIndex[int]("blackboard", p.depends)}
	for i, doc := range docs {
		all.index.Add(doc.Mod, doc.Name, i)
	}
	links := make([]link, len(docs))
	for i, doc := range docs {
		before := len(*faults)
		top := tomldoc.NewTable("a blackboard file", doc.Pos, doc.Fields, faults)
		all.files = append(all.files, &blackboardFile{Document: doc, keys: top.Fields("blackboard")})
		parent := readName(top, "parent", faults)
		top.String("note", "")
		top.RejectUnknownWith(func(ast.Field) string { return "; its keys go below the header [blackboard]" })
		links[i] = link{name: doc.Mod + ":" + doc.Name, parent: noParent, pos: parent.pos}
		if parent.value != "" {
			links[i].parent = all.find(p.defs.ModAt(parent.pos), parent, faults)
		}
		links[i].broken = doc.Unreadable || len(*faults) > before
	}
	for _, i := range parentsFirst(links, "blackboard", "derives from", faults) {
		if file := all.files[i]; links[i].parent == noParent {
			file.line = []*blackboardFile{file}
		} else {
			file.line = append(slices.Clip(all.files[links[i].parent].line), file)
		}
	}
	return all
}

// find reports a name that it lacks, and then returns noParent.
func (s blackboardSet) find(from string, name placedText, faults *fault.List) int {
	i, err := s.index.Find(from, name.value)
	if err != nil {
		reportMiss(name, err, "unknown-name", faults)
		return noParent
	}
	return i
}

// readNames reads a list of names, such as a tree's blackboards.
func readNames(table *tomldoc.Table, field string) (names []placedText) {
	table.Strings(field) // reports what is not text
	list, _ := table.Field(field)
	items, _ := list.Value.Data.([]ast.Literal)
	for _, item := range items {
		if text, ok := item.Data.(string); ok {
			names = append(names, placedText{text, item.Pos})
		}
	}
	return names
}

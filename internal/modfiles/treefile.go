package modfiles

import (
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// ParseTree reads the tree called name, of the given mod, from the bytes of a file.
// It adds every fault of structure to faults, and leaves out of the tree only
// what it must, so that compiling the rest can find further faults. The result
// is never nil; its Root is nil if the file gives no usable root.
func ParseTree(mod, name, file string, data []byte, faults *fault.List) *ast.Tree {
	tree := &ast.Tree{Mod: mod, Name: name, Pos: diag.Pos{File: file, Line: 1, Column: 1}}
	doc, ok := tomldoc.Parse(file, data, faults)
	if !ok {
		return tree
	}
	if !tomldoc.Has(doc, "root") && tomldoc.Has(doc, "edit") {
		faults.Errorf("todo", tree.Pos, "this file has edits and no root, so it is a patch and not a tree; move it into patches/")
		return tree
	}
	if stray, found := tomldoc.BelowHeader(doc, "root"); found && !tomldoc.Has(doc, "root") {
		faults.Errorf("todo", stray.Pos, `the tree has no root, since this line belongs to the table above it; move it above the file's first [table]`)
		return tree
	}
	top := tomldoc.NewTable("a tree file", tree.Pos, doc, faults)
	root, hasRoot := top.Field("root")
	tree.Keys = top.Fields("blackboard")
	nodes := NewNodes(mod, top.Fields("nodes"), faults)
	tree.Lenient = !top.Bool("strict", true)
	top.String("note", "")
	top.RejectUnknown()

	if !hasRoot {
		faults.Errorf("todo", tree.Pos, `the tree has no root; write root = "NAME" above the file's first [table], `+
			`with the name of a [nodes.NAME] table`)
		return tree
	}
	// Without a root every table is unused, which would be no news.
	if tree.Root = nodes.Expand(root.Value, Branch); tree.Root != nil {
		nodes.WarnUnused("")
	}
	return tree
}

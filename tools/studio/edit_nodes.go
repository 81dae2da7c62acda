package studio

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// nodeEdits are the edits of nodes, by their op.
var nodeEdits = map[string]editFunc{
	"add":       editTree(addNode),
	"move":      editNode(moveNode),
	"set":       editNode(setField),
	"retype":    editNode(retypeNode),
	"copy":      editNode(copyNode),
	"cut":       editNode(cutNode),
	"extract":   editNode(extractBranch),
	"delete":    editNode(func(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) { return s.Delete(n) }),
	"duplicate": editNode(func(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) { return s.Duplicate(n) }),
	"restore":   editNode(func(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) { return s.Restore(n, s.edit.Index) }),
	"paste":     editNode(func(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) { return s.Paste(n, s.edit.Text) }),
}

// nodeStep is an edit of nodes under way.
type nodeStep struct {
	*drawing
	work   *editing
	edit   nodeEdit
	copied string
}

func editNode(op func(*nodeStep, *treeedit.Node) (*treeedit.Tree, error)) editFunc {
	return editTree(func(s *nodeStep) (*treeedit.Tree, error) {
		n, err := s.node(s.edit.Node)
		if err != nil {
			return nil, err
		}
		return op(s, n)
	})
}

func editTree(op func(*nodeStep) (*treeedit.Tree, error)) editFunc {
	return func(e *editing, raw json.RawMessage) (edited, error) {
		tree, err := e.openTree()
		if err != nil {
			return edited{}, err
		}
		s := &nodeStep{drawing: draw(tree, nil), work: e}
		if err := json.Unmarshal(raw, &s.edit); err != nil {
			return edited{}, fmt.Errorf("cannot read the edit: %w", err)
		}
		if tree, err = op(s); err != nil {
			return edited{}, err
		}
		result := edited{notice: tree.Notice, copied: s.copied}
		if view := draw(tree, nil).views[tree.Selected]; view != nil {
			result.selected = view.Path
		}
		if idle := e.idleDecorators(tree); len(idle) > len(e.idleDecorators(s.Tree)) && slices.Contains(idle, tree.Selected) {
			result.notice = strings.TrimSpace(result.notice + " Note that " + rootDecoratorWarning + ".")
		}
		return result, e.writeTree(tree)
	}
}

func (e *editing) writeTree(tree *treeedit.Tree) (err error) {
	for name, data := range tree.Changes {
		if _, exists := e.files.Read(name); exists {
			err = e.files.Write(name, data)
		} else if data != nil {
			_, err = e.files.Create(e.mod, tree.NewPatch(), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyNode(s *nodeStep, n *treeedit.Node) (tree *treeedit.Tree, err error) {
	s.copied, err = s.Copy(n)
	s.Selected = n
	return s.Tree, err
}

func cutNode(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) {
	if _, err := copyNode(s, n); err != nil {
		return nil, err
	}
	return s.Delete(n)
}

var subtreeName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]{0,99}$`)

func extractBranch(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) {
	name := s.edit.Name
	if !subtreeName.MatchString(name) {
		return nil, fmt.Errorf("%.100q cannot name a tree; use up to 100 letters, digits, _ and -", name)
	}
	// A dependency's tree of that name would be hidden from the nodes that run it.
	if other := s.FindTree(name); other != "" {
		return nil, fmt.Errorf("there is already a tree %q; choose another name", other)
	}
	tree, text, err := s.Extract(n, name, s.work.arguments())
	if err != nil {
		return nil, err
	}
	file, err := s.work.files.Create(s.work.mod, "trees/"+name+".toml", []byte(text))
	tree.Notice = strings.TrimSpace(tree.Notice + " The branch is now in " + file + ".")
	return tree, err
}

// arguments names the keys that any RunBehavior gives the open tree.
func (e *editing) arguments() (names []string) {
	for _, call := range e.callers() {
		for _, arg := range call.Args {
			for _, given := range arg.Fields {
				names = append(names, given.Name)
			}
		}
	}
	return names
}

// callers lists the nodes that run the open tree.
func (e *editing) callers() (calls []*host.Node) {
	for _, tree := range e.mods.Library().Trees() {
		for _, n := range tree.Nodes {
			if n.Subtree != nil && n.Subtree.String() == e.tree {
				calls = append(calls, n)
			}
		}
	}
	return calls
}

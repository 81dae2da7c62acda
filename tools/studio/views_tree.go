package studio

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/describe"
)

// treeView is the page's Tree. All such types follow page/protocol.d.ts.
type treeView struct {
	ID      string        `json:"id"`
	File    string        `json:"file"`
	Extends string        `json:"extends,omitempty"`
	Keys    []keyDeclView `json:"keys"`
	Root    *nodeView     `json:"root"`
}

type keyDeclView struct {
	Name   string   `json:"name"`
	Type   string   `json:"type"`
	Values []string `json:"values,omitempty"`
	Mod    string   `json:"mod,omitempty"`
	File   string   `json:"file,omitempty"`

	// The rest is for drafts.
	Fields map[string]string `json:"fields,omitempty"`
	Faults []faultView       `json:"faults,omitempty"`
}

// nodeView is the page's TreeNode. Lines and the lists of nodes must not be nil.
type nodeView struct {
	Path       string      `json:"path"`
	Kind       string      `json:"kind"`
	Type       string      `json:"type"`
	Name       string      `json:"name,omitempty"`
	Note       string      `json:"note,omitempty"`
	Lines      []string    `json:"lines"`
	Order      int         `json:"order"`
	First      int         `json:"first"`
	Past       int         `json:"past"`
	Aborts     string      `json:"aborts,omitempty"`
	Subtree    string      `json:"subtree,omitempty"`
	File       string      `json:"file"`
	Line       int         `json:"line"`
	Decorators []*nodeView `json:"decorators"`
	Services   []*nodeView `json:"services"`
	Children   []*nodeView `json:"children"`
	Patched    []patchView `json:"patched,omitempty"`

	Mod       string          `json:"mod,omitempty"`
	Displaced []displacedView `json:"displaced,omitempty"`

	// The rest is for drafts.
	ID     string            `json:"id,omitempty"`
	Fields map[string]string `json:"fields,omitempty"`
	Faults []faultView       `json:"faults,omitempty"`
	Locked string            `json:"locked,omitempty"`
}

// displacedView is a branch that a patch has replaced or removed.
type displacedView struct {
	By   string    `json:"by"`
	File string    `json:"file"`
	How  string    `json:"how"`
	Node *nodeView `json:"node"`
}

// patchView tells where a patch set a parameter.
type patchView struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// patchesOf goes by the file, since only a patch gives a node a value from another.
func patchesOf(n *host.Node) (views []patchView) {
	for _, arg := range n.Args {
		if arg.Given && arg.Pos.File != n.Pos.File {
			views = append(views, patchView{arg.Name, arg.Pos.File, arg.Pos.Line})
		}
	}
	return views
}

type faultView struct {
	Severity string `json:"severity"`
	Text     string `json:"text"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

func viewOfFault(f diag.Fault) faultView {
	return faultView{Severity: string(f.Severity), Text: f.Words(), File: f.File, Line: f.Line}
}

// viewOf leaves out the Sequence above a task that was given as the root.
func viewOf(t *host.Tree) treeView {
	view := treeView{ID: t.String(), File: t.Pos.File, Keys: []keyDeclView{}}
	for i, key := range t.Keys {
		mod, at := backend.Declared(t, i)
		view.Keys = append(view.Keys, keyDeclView{Name: key.Name, Type: key.Type.String(), Values: key.Values, Mod: mod, File: at.File})
	}
	if root := rootOf(t); root != nil {
		view.Root = viewOfNode(root)
	}
	return view
}

// rootOf gives the node that the file has as its root, or nil.
func rootOf(t *host.Tree) *host.Node {
	if t == nil || len(t.Nodes) == 0 {
		return nil
	}
	root := t.Nodes[0]
	for root.Parent != nil {
		root = root.Parent
	}
	if backend.Implicit(root) && len(root.Children) == 1 {
		root = root.Children[0]
	}
	return root
}

func viewOfNode(n *host.Node) *nodeView {
	view := &nodeView{
		Path: n.Path(), Kind: n.Type.Kind.String(), Type: n.TypeName, Name: n.Name, Note: n.Note, Mod: n.Mod,
		Lines: append([]string{}, describe.Arguments(n)...),
		Order: backend.Order(n), File: n.Pos.File, Line: n.Pos.Line, Patched: patchesOf(n),
		Decorators: viewsOfNodes(n.Decorators), Services: viewsOfNodes(n.Services), Children: viewsOfNodes(n.Children),
	}
	if n.Aborts != host.AbortNone {
		view.Aborts = n.Aborts.String()
	}
	if n.Subtree != nil {
		view.Subtree = n.Subtree.String()
	}
	view.First, view.Past = backend.Span(n)
	if backend.Gate(n) != nil {
		noteOperators(backend.Gate(n), nil, n.Decorators, view.Decorators)
	}
	return view
}

func viewsOfNodes(nodes []*host.Node) []*nodeView {
	views := make([]*nodeView, len(nodes))
	for i, n := range nodes {
		views[i] = viewOfNode(n)
	}
	return views
}

// noteOperators tells of And, Or and Not on their leaves, which are all that is drawn.
func noteOperators(gate *host.Gate, around []string, leaves []*host.Node, views []*nodeView) {
	if gate.Leaf != nil {
		if i := slices.Index(leaves, gate.Leaf); i >= 0 && len(around) > 0 {
			views[i].Lines = append(views[i].Lines, "in "+strings.Join(around, " › "))
		}
		return
	}
	// All of a node's decorators must pass anyway, so an outer And says nothing.
	if gate.Invert {
		around = append(slices.Clip(around), "inverted "+gate.Operator)
	} else if gate.Operator != "And" || len(around) > 0 {
		around = append(slices.Clip(around), gate.Operator)
	}
	for _, operand := range gate.Operands {
		noteOperators(operand, around, leaves, views)
	}
}

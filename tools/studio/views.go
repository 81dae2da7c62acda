package studio

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// These are the types of page/protocol.d.ts, whose lists must not be nil.

type place struct {
	Tree string `json:"tree"`
	Node string `json:"node"`
}

func placeOfNode(n *host.Node) place { return place{n.Tree.String(), n.Path()} }

func placeOfEvent(e *trace.Event) place { return place{describe.TreeOf(e), e.Node} }

type clockView struct {
	Frame      int64    `json:"frame"`
	Time       float64  `json:"time"`
	Oldest     int64    `json:"oldest"`
	Paused     bool     `json:"paused"`
	Speed      float64  `json:"speed"`
	Generation int      `json:"generation"`
	Hit        *hitView `json:"hit,omitempty"`
}

type hitView struct {
	Breakpoint breakpoint `json:"breakpoint"`
	Agent      int        `json:"agent"`
	Text       string     `json:"text"`
}

type stateView struct {
	Clock       clockView    `json:"clock"`
	Frame       int64        `json:"frame"`
	Agent       *agentRow    `json:"agent"`
	Active      []place      `json:"active"`
	Live        []place      `json:"live"`
	Shows       []showView   `json:"shows"`
	Keys        []keyRow     `json:"keys"`
	Log         []logLine    `json:"log"`
	Breakpoints []breakpoint `json:"breakpoints"`
	Scene       *sceneView   `json:"scene,omitempty"`
}

func emptyState() stateView {
	return stateView{
		Active: []place{}, Live: []place{}, Shows: []showView{}, Keys: []keyRow{},
		Log: []logLine{}, Breakpoints: []breakpoint{},
	}
}

type showView struct {
	place
	Text string `json:"text"`
}

type keyRow struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Text    string   `json:"text"`
	Values  []string `json:"values,omitempty"`
	Changed int64    `json:"changed"`
}

type agentRow struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Tree  string `json:"tree"`
	Task  string `json:"task"`
	State string `json:"state"`
}

type agentPage struct {
	Total  int        `json:"total"`
	Offset int        `json:"offset"`
	Agents []agentRow `json:"agents"`
}

type sourceView struct {
	File  string   `json:"file"`
	First int      `json:"first"`
	Lines []string `json:"lines"`
}

// treeView is the page's Tree. All such types follow page/protocol.d.ts.
type treeView struct {
	ID   string        `json:"id"`
	File string        `json:"file"`
	Keys []keyDeclView `json:"keys"`
	Root *nodeView     `json:"root"`
}

type keyDeclView struct {
	Name string `json:"name"`
	Type string `json:"type"`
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

	// The rest is for drafts.
	Fields map[string]string `json:"fields,omitempty"`
	Faults []faultView       `json:"faults,omitempty"`
	Locked string            `json:"locked,omitempty"`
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
	for _, key := range t.Keys {
		view.Keys = append(view.Keys, keyDeclView{key.Name, key.Type.String()})
	}
	if len(t.Nodes) == 0 {
		return view
	}
	root := t.Nodes[0]
	for root.Parent != nil {
		root = root.Parent
	}
	if backend.Implicit(root) && len(root.Children) == 1 {
		root = root.Children[0]
	}
	view.Root = viewOfNode(root)
	return view
}

func viewOfNode(n *host.Node) *nodeView {
	view := &nodeView{
		Path: n.Path(), Kind: n.Type.Kind.String(), Type: n.TypeName, Name: n.Name, Note: n.Note,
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

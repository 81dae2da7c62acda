package studio

import (
	"github.com/btlua/btlua/host"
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
	Host       int      `json:"host"`
	UntilAbort int      `json:"untilAbort,omitempty"`
	runView
}

type hitView struct {
	Breakpoint breakpoint `json:"breakpoint"`
	Agent      int        `json:"agent"`
	Name       string     `json:"name"`
	Text       string     `json:"text"`
	Place      *place     `json:"place,omitempty"`
}

type stateView struct {
	groupsView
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
	Stale       *logLine     `json:"stale,omitempty"`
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
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Text     string   `json:"text"`
	Values   []string `json:"values,omitempty"`
	Changed  int64    `json:"changed"`
	Mod      string   `json:"mod,omitempty"`
	Shared   bool     `json:"shared,omitempty"`
	SquadKey string   `json:"squadKey,omitempty"`
	Squad    string   `json:"squad,omitempty"`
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
	Exact  int        `json:"exact,omitempty"`

	byName bool // Exact was found by its name
}

type sourceView struct {
	File  string   `json:"file"`
	First int      `json:"first"`
	Lines []string `json:"lines"`
}

package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// An agent thrashes if it has thrashAborts aborts, each within thrashGap frames of
// the last, while no key is written from outside.
const (
	thrashAborts = 20
	thrashGap    = 3
)

// nodeID is a tree's "mod:name", and a path in it.
type nodeID struct{ tree, path string }

func decoratorsOf(library *host.Library) map[nodeID]bool {
	decorators := map[nodeID]bool{}
	for _, tree := range library.Trees() {
		for _, n := range tree.Nodes {
			if n.Type.Kind == host.Decorator {
				decorators[nodeID{tree.String(), n.Path()}] = true
			}
		}
	}
	return decorators
}

// aborts follows the aborts that decorators ask for.
type aborts struct {
	decorators map[nodeID]bool
	streak     []trace.Event
	// thrash is the first streak that was long enough.
	thrash []trace.Event
}

func (a *aborts) note(e *trace.Event) {
	by := nodeID{cmp.Or(e.ByTree, describe.TreeOf(e)), e.By}
	if a.thrash != nil || !a.decorators[by] {
		return
	}
	if n := len(a.streak); n > 0 && e.Frame-a.streak[n-1].Frame > thrashGap {
		a.streak = nil
	}
	if a.streak = append(a.streak, *e); len(a.streak) == thrashAborts {
		a.thrash = a.streak
	}
}

// culprits words the aborts of the second half, by when the cycle has settled.
func (a *aborts) culprits() string {
	var causes []string
	for _, e := range a.thrash[len(a.thrash)/2:] {
		causes = append(causes, fmt.Sprintf("%s aborts %s", e.By, e.Node))
	}
	slices.Sort(causes)
	return strings.Join(slices.Compact(causes), ", and ")
}

func (e *explorer) reportThrashing(s scenario, r *run) {
	culprits := r.culprits()
	if culprits == "" || !e.isNew(Thrashing, culprits) {
		return
	}
	s = e.shrink(s, func(s scenario) bool { return e.play(s).culprits() == culprits })
	r = e.play(s)
	thrash := r.thrash
	first, last := thrash[0], thrash[len(thrash)-1]
	frames := int(last.Frame-first.Frame) + 1
	tree, _ := e.mods.Library().Tree(first.Mod, first.Tree) // it ran, so it is there
	e.result.Findings = append(e.result.Findings, Finding{
		Kind: Thrashing,
		Text: fmt.Sprintf("%s: %d aborts in %d frames: %s", tree.Pos.File, len(thrash), frames, culprits),
		Test: e.test("does not abort its branches in every frame", s.before(int(first.Frame)-r.began), &expectation{
			event: "abort", frames: frames, comparison: fmt.Sprintf("< %d", thrashAborts/2), complaint: "thrashing: " + culprits,
		}),
	})
}

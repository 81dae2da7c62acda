package studio

import (
	"cmp"
	"math"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// maxQueryItems bounds the items that are kept of a query. The best come first.
const maxQueryItems = 512

// askedQuery is one run of a query. It never changes once a moment holds it.
type askedQuery struct {
	name, into       string
	passed, rejected []world.Item
	chosen           blackboard.Value
}

func newAskedQuery(c host.Context, name string, items []world.Item, passed []int) *askedQuery {
	q := &askedQuery{name: name, into: c.Node().Arg("into").Key.Name}
	for _, i := range passed {
		q.passed = append(q.passed, items[i])
	}
	if len(q.passed) > maxQueryItems {
		slices.SortStableFunc(q.passed, func(a, b world.Item) int { return cmp.Compare(b.Score, a.Score) })
		q.passed = slices.Clone(q.passed[:maxQueryItems])
	}
	for i, item := range items {
		if _, kept := slices.BinarySearch(passed, i); !kept && len(q.passed)+len(q.rejected) < maxQueryItems {
			q.rejected = append(q.rejected, item)
		}
	}
	return q
}

func (q *askedQuery) view() *queryView {
	view := &queryView{Name: q.name, Items: []itemView{}}
	for _, item := range q.rejected {
		view.Items = append(view.Items, itemView{At: pointOf(item.Point)})
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, item := range q.passed {
		low, high = min(low, item.Score), max(high, item.Score)
	}
	for _, item := range q.passed {
		score := 1.0
		if high > low {
			score = finite((item.Score - low) / (high - low))
		}
		chosen := item.Actor != 0 && item.Actor == q.chosen.Actor() || q.chosen.Type() == blackboard.Vector && q.chosen.Vec() == item.Point
		view.Items = append(view.Items, itemView{pointOf(item.Point), &score, chosen})
	}
	return view
}

package query

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
)

// An Observer is shown each run of a mod's query: all that the generator offered,
// and the indices of the items that passed and were scored. It must neither change
// nor keep the slices.
type Observer func(c host.Context, query string, items []world.Item, passed []int)

type observerKey struct{}

// Observe gives a host its one observer, such as a debugger.
func Observe(h *host.Host, observer Observer) { backend.SetExtension(h, observerKey{}, observer) }

func (r *run) show(c host.Context, q *query) {
	if observer, _ := backend.Extension(c.Host(), observerKey{}).(Observer); observer != nil {
		observer(c, q.def.Name, r.items, r.alive)
	}
}

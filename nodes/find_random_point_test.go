package nodes_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/host/world"
)

func TestFindRandomPoint(t *testing.T) {
	// Half of this circle lies beyond the edge.
	find := node(`FindRandomPoint into = "nowhere", around = [100, 0], radius = 3`, "Loop infinite = true")
	w := newFakeWorld()
	s := newStage(t, node(composite("Sequence", find)), w, w, guard)
	points := map[world.Vec]bool{}
	for frame := range int64(50) {
		s.play(frame+1, nil)
		value, err := s.agent.Get("nowhere")
		s.must(err)
		p := value.Vec()
		if points[p] = true; p.X > edgeX || (p.X-edgeX)*(p.X-edgeX)+p.Y*p.Y > 9 {
			t.Errorf("%v is out of reach or of the circle", p)
		}
	}
	if len(points) != 50 {
		t.Errorf("50 runs gave %d points", len(points))
	}
	expectScenes(t, []scene{
		{node(`FindRandomPoint into = "spot", around = [200, 0]`), nil, "2 failed"},
		{node(`FindRandomPoint into = "spot", around = "$nobody"`), nil, "2 failed"},
	})
	onlyActors := struct{ world.Actors }{w}
	if got := newStage(t, node(`FindRandomPoint into = "spot"`), w, onlyActors, guard).play(2, nil); !strings.Contains(got, "needs a world with Paths") {
		t.Errorf("got %s", got)
	}
}

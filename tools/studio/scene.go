package studio

import (
	"cmp"
	"math"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
)

// maxActors bounds those that a page is sent.
const maxActors = 2000

type point [2]float64

// origin is the place in a world from which the page measures.
type origin world.Vec

// arenaOrigin is the corner of the first cell, where the arena measures from its centre.
var arenaOrigin = origin{X: -0.5, Y: -0.5}

func originOf(h *host.Host) origin {
	if _, inArena := h.World().(*arena.Arena); inArena {
		return arenaOrigin
	}
	return origin{}
}

func (o origin) point(v world.Vec) point { return point{finite(v.X) - o.X, finite(v.Y) - o.Y} }

// finite makes a number fit for JSON.
func finite(n float64) float64 {
	if math.IsNaN(n) {
		return 0
	}
	return min(max(n, -math.MaxFloat32), math.MaxFloat32)
}

type arenaView struct {
	Width  int      `json:"width"`
	Height int      `json:"height"`
	Cell   int      `json:"cell"`
	Rows   []string `json:"rows"`
}

type sceneView struct {
	Actors []actorView `json:"actors"`
	Path   []point     `json:"path"`
	Cones  []coneView  `json:"cones"`
	Query  *queryView  `json:"query,omitempty"`
	Alone  bool        `json:"alone,omitempty"`
}

type actorView struct {
	ID     world.ActorID `json:"id"`
	Name   string        `json:"name"`
	Class  string        `json:"class"`
	Agent  int           `json:"agent"`
	At     point         `json:"at"`
	Facing float64       `json:"facing"`
}

type coneView struct {
	At        point   `json:"at"`
	Facing    float64 `json:"facing"`
	HalfAngle float64 `json:"halfAngle"`
	Range     float64 `json:"range"`
}

type queryView struct {
	Name  string     `json:"name"`
	Items []itemView `json:"items"`
}

type itemView struct {
	At     point    `json:"at"`
	Score  *float64 `json:"score"`
	Chosen bool     `json:"chosen"`
}

func viewOfArena(ground *arena.Map) *arenaView {
	view := &arenaView{Cell: 1}
	view.Width, view.Height = ground.Size()
	walker := arena.New(arena.Setup{Map: ground})
	row := make([]byte, view.Width)
	for y := range view.Height {
		for x := range row {
			if row[x] = '#'; walker.Walkable(world.Vec{X: float64(x), Y: float64(y)}) {
				row[x] = '.'
			}
		}
		view.Rows = append(view.Rows, string(row))
	}
	return view
}

// surroundings is the world's part of a snapshot.
type surroundings struct {
	pawn actorView
	// actors is nil if they were not remembered.
	actors    []actorView
	path      []world.Vec
	cones     []coneView
	lastQuery *queryRun
}

func (p *history) captureSurroundings(agent *host.Agent, live []host.Context, actors []actorView, last surroundings) surroundings {
	h := agent.Host()
	if !hasMap(h) {
		return surroundings{}
	}
	s := surroundings{pawn: viewOfActor(h, agent.Pawn()), actors: actors, lastQuery: p.lastQuery}
	if ground, inArena := h.World().(*arena.Arena); inArena {
		s.path = shared(ground.Path(agent.Pawn()), last.path)
	}
	for _, c := range live {
		n := c.Node()
		if n.Type.Mod != "" || n.Type.Name != "Sight" || s.pawn.ID == 0 {
			continue
		}
		if angle, reach := n.Arg("half_angle"), n.Arg("range"); angle != nil && reach != nil {
			s.cones = append(s.cones, coneView{s.pawn.At, s.pawn.Facing, finite(angle.Number(c) * math.Pi / 180), finite(reach.Number(c))})
		}
	}
	if p.lastQuery != last.lastQuery {
		p.lastQuery.chosen, _ = agent.Get(p.lastQuery.into) // a subtree's own key is not found, and marks nothing
	}
	return s
}

func (s surroundings) scene() *sceneView {
	view := &sceneView{Actors: nearest(s.actors, s.pawn.At), Path: []point{}, Cones: append([]coneView{}, s.cones...), Alone: s.actors == nil}
	if len(view.Actors) == 0 && s.pawn.ID != 0 {
		view.Actors = append(view.Actors, s.pawn)
	}
	for _, at := range s.path {
		view.Path = append(view.Path, arenaOrigin.point(at))
	}
	if s.lastQuery != nil {
		view.Query = s.lastQuery.view()
	}
	return view
}

// nearest returns at most maxActors, rounded so that their JSON is short.
func nearest(actors []actorView, to point) []actorView {
	away := func(at point) float64 { return (at[0]-to[0])*(at[0]-to[0]) + (at[1]-to[1])*(at[1]-to[1]) }
	reach := math.Inf(1)
	if len(actors) > maxActors {
		distances := make([]float64, len(actors))
		for i := range actors {
			distances[i] = away(actors[i].At)
		}
		slices.Sort(distances)
		reach = distances[maxActors]
	}
	round := func(n float64) float64 { return math.Round(n*100) / 100 }
	near := make([]actorView, 0, min(len(actors), maxActors))
	for _, a := range actors {
		if len(near) < maxActors && (away(a.At) < reach || a.At == to) {
			a.At, a.Facing = point{round(a.At[0]), round(a.At[1])}, round(a.Facing)
			near = append(near, a)
		}
	}
	return near
}

// maxQueryItems bounds the items that are kept of a query. The best come first.
const maxQueryItems = 512

// queryRun is one run of a query. It never changes once a snapshot holds it.
type queryRun struct {
	name, into       string
	origin           origin
	passed, rejected []world.Item
	chosen           blackboard.Value
}

func newQueryRun(c host.Context, name string, items []world.Item, passed []int) *queryRun {
	q := &queryRun{name: name, into: c.Node().Arg("into").Key.Name, origin: originOf(c.Host())}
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

func (q *queryRun) view() *queryView {
	view := &queryView{Name: q.name, Items: []itemView{}}
	for _, item := range q.rejected {
		view.Items = append(view.Items, itemView{At: q.origin.point(item.Point)})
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
		view.Items = append(view.Items, itemView{q.origin.point(item.Point), &score, chosen})
	}
	return view
}

package colony_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

const (
	hz = 10
	// patience is the frames for which a villager may overlook a free bed. Scores are taken twice a second.
	patience = 8
)

var beds = []string{"bed1", "bed2", "bed3"}

// judge watches a run. It knows what the trace says and where the pawns stand, and nothing of claims.
type judge struct {
	host   *btlua.Host
	agents []*watched // by id, from 1
	night  bool
	faults []string
	// seen counts the situations that put the rules to the test.
	seen map[string]int
}

type watched struct {
	name, tree string
	// task is the path of the last to start, and path has its parts.
	task    string
	path    []string
	running bool
	// framesUp counts the frames that it has been up while a bed was free.
	framesUp int
}

func (w *watched) in(branch string) bool { return slices.Contains(w.path, branch) }

func (j *judge) fault(format string, args ...any) {
	j.faults = append(j.faults, fmt.Sprintf("frame %d: ", j.host.Frame())+fmt.Sprintf(format, args...))
}

func (j *judge) hear(e *trace.Event) {
	for len(j.agents) <= e.Agent {
		j.agents = append(j.agents, &watched{})
	}
	switch w := j.agents[e.Agent]; {
	case e.Kind == trace.Error, e.Kind == trace.Warning:
		j.faults = append(j.faults, e.Words())
	case e.Kind == trace.Set && e.Key == "night":
		j.night = e.Value == true
	case e.Kind == trace.TaskStart && e.Tree != "stroll":
		if e.Name == "go_to_bed" && w.in("keep_watch") {
			j.seen["a watcher takes a bed that came free"]++
		}
		w.name, w.tree, w.task, w.running = e.Pawn, e.Tree, e.Node, true
		w.path = strings.Split(e.Node, "/")
		j.seen[e.Name]++
	case e.Kind == trace.TaskFinish && e.Node == w.task:
		w.running = false
	}
}

func (j *judge) position(id world.ActorID) world.Vec {
	actor, _ := j.host.Actor(id)
	return actor.Position
}

func (j *judge) actorIn(agent int, key string) world.ActorID {
	value, _ := j.host.Agent(agent).Get(key)
	return value.Actor()
}

// bedOf gives the bed on which a villager lies, or to which it walks.
func (j *judge) bedOf(id int) string {
	switch w := j.agents[id]; {
	case w.in("go_to_bed"):
		return j.host.ActorName(j.actorIn(id, "bed"))
	case w.in("snore") && w.running:
		here := j.position(j.host.Agent(id).Pawn())
		for _, bed := range beds {
			if j.position(j.host.World().(world.Directory).Find(bed)).Sub(here).Length() < 0.7 {
				return bed
			}
		}
		j.fault("%s sleeps on the floor", w.name)
	}
	return ""
}

func (j *judge) checkBeds() {
	taken := map[string]bool{}
	for id, w := range j.agents {
		if bed := j.bedOf(id); bed != "" {
			if taken[bed] && w.running && j.night {
				j.fault("%s shares %s", w.name, bed)
			}
			taken[bed] = taken[bed] || w.running
		}
	}
	for _, w := range j.agents {
		excused := w.in("sleep") || w.in("eat") || w.in("flee") || w.in("lie_hurt")
		if w.tree != "villager" || !j.night || excused {
			w.framesUp = 0
		} else if !slices.ContainsFunc(beds, func(bed string) bool { return !taken[bed] }) {
			w.framesUp = 0
			j.seen["every bed is taken, and someone is up"]++
		} else if w.framesUp++; w.framesUp == patience {
			j.fault("%s stays up beside a free bed, in %s", w.name, w.task)
		}
	}
}

func (j *judge) checkBlows() {
	striking, near := map[world.ActorID]int{}, map[world.ActorID]int{}
	for id, w := range j.agents {
		if w.tree != "raider" {
			continue
		}
		mark := j.actorIn(id, "mark")
		if w.in("strike") && w.running {
			striking[mark]++
		} else if mark != 0 && j.position(mark).Sub(j.position(j.host.Agent(id).Pawn())).Length() < 4 {
			near[mark]++
		}
	}
	for mark, n := range striking {
		if n > 2 {
			j.fault("%d raiders strike %s", n, j.host.ActorName(mark))
		} else if n == 2 && near[mark] > 0 {
			j.seen["two strike while a third stands by"]++
		}
	}
}

// play judges every frame of a run.
func play(scene *btlua.Scene, seed uint64, seconds int) (j *judge, err error) {
	j = &judge{seen: map[string]int{}}
	if j.host, err = scene.Start(btlua.SceneOptions{Options: btlua.Options{Hz: hz, Seed: seed, Trace: j.hear}}); err != nil {
		return nil, err
	}
	for range seconds * hz {
		j.host.Step()
		j.checkBeds()
		j.checkBlows()
	}
	return j, nil
}

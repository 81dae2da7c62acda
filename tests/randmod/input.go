package randmod

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var backend host.Backend

// Action is a kind of input.
type Action string

// The actions are named after the methods that they call.
const (
	Spawn             Action = "Spawn"
	Set               Action = "Set"
	Send              Action = "Send"
	Pause             Action = "Pause"
	Resume            Action = "Resume"
	Stop              Action = "Stop"
	Restart           Action = "Restart"
	Run               Action = "Run"
	Remove            Action = "Remove"
	SetDynamicSubtree Action = "SetDynamicSubtree"
)

// Input is one thing that the game does.
type Input struct {
	// Frame is the frame that it precedes. With Inside it is made within that
	// frame, ahead of the agents' turns.
	Frame  int64
	Inside bool
	Action Action
	Agent  int
	// Name is a key, a message or a tag.
	Name  string
	Value blackboard.Value
	Tree  string
	Once  bool
}

func (g *generator) inputs(frames int64) []Input {
	var inputs []Input
	agents := pick(g, 1, 2, 3, 4)
	for range agents {
		inputs = append(inputs, Input{Frame: 1, Action: Spawn, Tree: pick(g, "main", "main", "main", "second"), Once: g.chance(0.1)})
	}
	busy, bossy := pick(g, 0.05, 0.2, 0.45), pick(g, 0, 0.2, 0.5)
	for frame := int64(1); frame <= frames; frame++ {
		for g.chance(busy) {
			in := g.input(bossy)
			in.Frame, in.Inside, in.Agent = frame, g.chance(0.5), 1+g.random.IntN(agents)
			if in.Action == Spawn {
				agents++
			}
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// input draws a command with the probability bossy, and otherwise mostly a write.
func (g *generator) input(bossy float64) Input {
	switch k := g.key(); {
	case g.chance(bossy):
		action := pick(g, Spawn, Pause, Pause, Resume, Resume, Resume, Resume, Stop, Restart, Restart, Restart, Run, Run, Remove)
		return Input{Action: action, Tree: pick(g, treeNames...), Once: g.chance(0.3)}
	case g.chance(0.15):
		return Input{Action: Send, Name: pick(g, "ping", "done"), Value: blackboard.IntValue(g.random.IntN(9))}
	case g.chance(0.1):
		return Input{Action: SetDynamicSubtree, Name: pick(g, tags...), Tree: pick(g, "", "second", "third", "leaf")}
	case g.chance(0.12):
		return Input{Action: Set, Name: k.name}
	default:
		return Input{Action: Set, Name: k.name, Value: literal(pick(g, k.values...)).Value()}
	}
}

// Step runs a host's next frame with that frame's inputs. It keeps no state, so
// a run can go on in another host.
func (m *Mod) Step(h *host.Host) (err error) {
	frame := h.Frame() + 1
	apply := func(inside bool) {
		for _, in := range m.Inputs {
			if in.Frame == frame && in.Inside == inside {
				err = errors.Join(err, in.Apply(h))
			}
		}
	}
	apply(false)
	backend.StepWith(h, func() { apply(true) })
	return err
}

// Apply makes the input now. One for an agent that is gone does nothing.
func (in Input) Apply(h *host.Host) (err error) {
	var tree *host.Tree
	if in.Tree != "" {
		if tree, err = h.Library().Tree("", in.Tree); err != nil {
			return err
		}
	}
	if in.Action == Spawn {
		_, err = h.Spawn(host.Spawning{Tree: tree, Once: in.Once})
		return err
	}
	a := h.Agent(in.Agent)
	if a == nil {
		return nil
	}
	switch in.Action {
	case Set:
		return a.Set(in.Name, in.Value)
	case Send:
		return a.Send(in.Name, in.Value)
	case Pause:
		return a.Pause()
	case Resume:
		return a.Resume()
	case Stop:
		return a.Stop()
	case Restart:
		return a.Restart()
	case Run:
		return a.Run(tree, in.Once)
	case Remove:
		return a.Remove()
	case SetDynamicSubtree:
		return a.SetDynamicSubtree(in.Name, tree)
	}
	return fmt.Errorf("unknown action %q", in.Action)
}

package host

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

// InputKind says what was done to a host from outside. Recordings hold these numbers.
type InputKind uint8

// The kinds of input, with the fields of Input that each uses.
const (
	InputWrite    InputKind = iota // Name, Value
	InputSpawn                     // Mod, Tree, On (once), Pawn, Keys
	InputSend                      // Name, Value
	InputStop                      //
	InputRemove                    //
	InputRestart                   //
	InputRun                       // Mod, Tree, On (once)
	InputPause                     //
	InputResume                    //
	InputSubtree                   // Name (the tag), Mod, Tree
	InputSlowdown                  // Number
	InputTraced                    // On
	InputFinish                    // Node, Number (the result)
	InputSignal                    // Node, Number
	InputNextTick                  // Node, Number
	InputEvent                     // Event
	InputRaise                     // Name, Value
	InputAnswer                    // Number (the call), Answer
	InputRefusal                   // the same, for a call whose function failed as it began
	InputScripts                   // Name (the mod), On
)

// Input is something that a game did to a host, and that neither the agents nor the
// world's step would do again by themselves.
type Input struct {
	Kind  InputKind
	Agent int
	// Node is a position among all the agent's nodes.
	Node            int
	Name, Mod, Tree string
	Value           blackboard.Value
	Number          int64
	On              bool
	Pawn            world.ActorID
	Keys            []KeyValue
	Event           *trace.Event
	Answer          Answer
}

// inputRelay lets a recorder hear of the game's inputs.
type inputRelay struct {
	inputHook func(in Input, inFrame bool)
	// internal is set while the host or its world acts on agents. A replay does that
	// again by itself, so it is no input.
	internal bool
}

// isInput tells whether the present call comes from the game, and there is an input hook.
func (h *Host) isInput() bool {
	return h.inputHook != nil && h.active == nil && !h.internal && !h.delivering
}

// beginInternal marks what follows as no input, until its result is given to endInternal.
func (h *Host) beginInternal() (was bool) {
	was, h.internal = h.internal, true
	return was
}

func (h *Host) endInternal(was bool) { h.internal = was }

func (a *Agent) tellInput(in Input) {
	in.Agent = a.id
	a.host.inputHook(in, a.host.stepping)
}

func (r Ref) tellWrite(v blackboard.Value) {
	in := Input{Kind: InputWrite, Value: v}
	key := r.slot.key
	if named, _ := r.agent.Key(key.Name); named == r { // a subtree's own key has no name outside
		in.Name = key.Name
	} else if key.Shared && r.agent.shape.sharedKey(key.Mod+":"+key.Name) == r.slot {
		in.Name = key.Mod + ":" + key.Name
	}
	r.agent.tellInput(in)
}

func (h *Host) tellSpawn(s Spawning) {
	h.inputHook(Input{Kind: InputSpawn, Mod: s.Tree.Mod, Tree: s.Tree.Name, On: s.Once, Pawn: s.Pawn, Keys: s.Keys}, h.stepping)
}

var inputOfJob = map[jobKind]InputKind{
	jobStop: InputStop, jobRemove: InputRemove, jobRestart: InputRestart, jobRun: InputRun,
	jobPause: InputPause, jobResume: InputResume, jobSend: InputSend, jobSetSubtree: InputSubtree,
	jobFinish: InputFinish, jobSignal: InputSignal, jobSetTick: InputNextTick,
}

func (a *Agent) tellJob(j job) {
	kind, isInput := inputOfJob[j.kind]
	if !isInput {
		return
	}
	tree := nameOf(j.tree)
	in := Input{Kind: kind, Mod: tree.mod, Tree: tree.name, On: j.once, Number: j.ticks}
	if j.message != nil {
		in.Name, in.Value = j.message.name, j.message.payload
	}
	if j.site != nil {
		in.Node = int(a.shape.pos(j.site))
	}
	switch kind {
	case InputFinish:
		in.Number = int64(j.result)
	case InputSignal:
		in.Number = int64(j.signal)
	}
	a.tellInput(in)
}

// repeat gives an input again. It need not be trusted. a is the input's agent, or nil
// if there is none; a spawn returns the new one.
func (h *Host) repeat(in Input, a *Agent) (*Agent, error) {
	tree := h.library.tree(qualified{in.Mod, in.Tree})
	switch {
	case tree == nil && in.Tree != "":
		return nil, fmt.Errorf("there is no tree %.80q", in.Mod+":"+in.Tree)
	case in.Kind == InputSpawn:
		return h.Spawn(Spawning{Tree: tree, Pawn: in.Pawn, Once: in.On, Keys: in.Keys})
	case in.Kind == InputEvent && in.Event != nil:
		h.Emit(*in.Event)
		return nil, nil
	case in.Kind == InputRaise:
		_, err := backend.Raise(h, in.Name, in.Value)
		return nil, err
	case in.Kind == InputAnswer || in.Kind == InputRefusal:
		return a, h.repeatAnswer(in)
	case in.Kind == InputScripts:
		return nil, backend.SwitchScripts(h, in.Name, in.On)
	case a == nil:
		return nil, fmt.Errorf("there is no agent %d", in.Agent)
	}
	return a, a.repeat(in, tree)
}

func (a *Agent) repeat(in Input, tree *Tree) error {
	switch in.Kind {
	case InputWrite:
		return a.Set(in.Name, in.Value)
	case InputSend:
		return a.Send(in.Name, in.Value)
	case InputStop:
		return a.Stop()
	case InputRemove:
		return a.Remove()
	case InputRestart:
		return a.Restart()
	case InputRun:
		return a.Run(tree, in.On)
	case InputPause:
		return a.Pause()
	case InputResume:
		return a.Resume()
	case InputSubtree:
		return a.SetDynamicSubtree(in.Name, tree)
	case InputSlowdown:
		return a.SetSlowdown(int(in.Number))
	case InputTraced:
		a.SetTraced(in.On)
		return nil
	}
	return a.repeatAtNode(in)
}

var errNoSuchNode = errors.New("the agent has no node that takes this input")

func (a *Agent) repeatAtNode(in Input) error {
	if a.removed || in.Node < 0 || in.Node >= int(a.shape.size) {
		return errNoSuchNode
	}
	s := a.shape.site(uint16(in.Node))
	switch result := Status(in.Number); {
	case in.Kind == InputFinish && s.kind == Task && (result == Succeeded || result == Failed || result == Aborted):
		Context{agent: a, site: s}.Finish(result)
	case in.Kind == InputSignal && s.kind == Decorator:
		Context{agent: a, site: s}.Signal(Signal(in.Number))
	case in.Kind == InputNextTick && s.timer != none && in.Number >= 0 && in.Number <= never:
		return a.act(job{kind: jobSetTick, site: s, ticks: in.Number})
	default:
		return errNoSuchNode
	}
	return nil
}

// Once tells whether the agent runs its tree a single time.
func (a *Agent) Once() bool { return a.once }

package host

import (
	"maps"
	"strconv"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// worldState is the host's side of its world.
type worldState struct {
	actors  world.Actors
	stepper world.Stepper
	// meter and searcher are set only under a work budget. metered is the meter's total that has been counted.
	meter    world.Meter
	searcher world.Budgeted
	metered  int64
	// notified is set if the world says when things end, so nothing need be polled.
	notified bool
	pawns    map[world.ActorID]*Agent
	// objects holds what SetObject was given. It is swept when it has sweepAt entries.
	objects map[world.ActorID]any
	sweepAt int
	holders holders
}

func (h *Host) attachWorld() {
	w := h.options.World
	h.actors, _ = w.(world.Actors)
	h.stepper, _ = w.(world.Stepper)
	h.pawns, h.objects = map[world.ActorID]*Agent{}, map[world.ActorID]any{}
	_, h.notified = w.(world.Notifier)
	if h.budgeted {
		h.meter, _ = w.(world.Meter)
		h.searcher, _ = w.(world.Budgeted)
	}
}

func (h *Host) listen() {
	w := h.options.World
	if notifier, ok := w.(world.Notifier); ok {
		notifier.Notify(listener{h})
	}
	if budgeted, ok := w.(world.Budgeted); ok {
		budgeted.SetBudget(h.searchBudget(), h.options.replays == 1)
	}
	if w != nil {
		for _, miss := range world.NearMisses(w) {
			h.writeEvent(&trace.Event{Kind: trace.Warning, Code: "world-lacks", Text: miss})
		}
	}
}

// World returns Options.World.
func (h *Host) World() any { return h.options.World }

// Actor returns how an actor stands, or false if it does not exist.
func (h *Host) Actor(id world.ActorID) (world.Actor, bool) {
	if h.actors == nil || id == 0 {
		return world.Actor{}, false
	}
	return h.actors.Actor(id)
}

// IsA tells whether a class is another, or by the world's account derives from it.
func (h *Host) IsA(class, ancestor string) bool {
	if classes, ok := h.options.World.(world.Classes); ok && class != ancestor {
		before := h.worldWork()
		derives := classes.Derives(class, ancestor)
		h.metered += h.worldWork() - before // free, since a kept answer can save it
		return derives
	}
	return class == ancestor
}

// CheckClass returns an error if the world says that there is no such class.
func (h *Host) CheckClass(class string) error {
	if checker, ok := h.options.World.(world.ClassChecker); ok && class != "" {
		return checker.CheckClass(class)
	}
	return nil
}

// ActorName returns the name by which the trace calls an actor.
func (h *Host) ActorName(id world.ActorID) string {
	if actor, _ := h.Actor(id); actor.Name != "" {
		return actor.Name
	}
	return "actor " + strconv.FormatUint(uint64(id), 10)
}

// Object returns the game's own value for an actor that exists, or nil.
func (h *Host) Object(id world.ActorID) any {
	if h.Gone(id) {
		return nil
	}
	if objects, ok := h.options.World.(world.Objects); ok {
		return objects.Object(id)
	}
	return h.objects[id]
}

// SetObject gives Object its answer, for a world that is no world.Objects.
func (h *Host) SetObject(id world.ActorID, object any) {
	if len(h.objects) >= h.sweepAt {
		maps.DeleteFunc(h.objects, func(id world.ActorID, _ any) bool { return h.Gone(id) })
		h.sweepAt = 2*len(h.objects) + 64
	}
	h.objects[id] = object
}

// Pawn returns the actor that the agent controls, or 0.
func (a *Agent) Pawn() world.ActorID { return a.pawn }

// AgentOf returns the agent that controls an actor, or nil.
func (h *Host) AgentOf(pawn world.ActorID) *Agent { return h.pawns[pawn] }

// Gone tells whether the world says that an actor does not exist.
func (h *Host) Gone(id world.ActorID) bool {
	_, exists := h.Actor(id)
	return h.actors != nil && !exists
}

func (h *Host) checkPawn(pawn world.ActorID) error {
	switch {
	case pawn == 0:
	case h.Gone(pawn):
		return fault.New("destroyed-actor", "the world has no actor %d to be the pawn", pawn)
	case h.pawns[pawn] != nil:
		return fault.New("bad-argument", "%s is already the pawn of agent %d", h.ActorName(pawn), h.pawns[pawn].id)
	}
	return nil
}

// stepWorld begins a frame. A world that does not say when actors go is asked.
func (h *Host) stepWorld() {
	defer h.endInternal(h.beginInternal())
	if h.stepper != nil {
		h.stepper.Step(1 / h.hz)
	}
	if h.actors == nil || h.notified {
		return
	}
	for _, a := range h.agents {
		if a.pawn != 0 && !a.removed && h.Gone(a.pawn) {
			_ = a.Remove() // cannot fail between agents' turns
		}
	}
	h.dropClaimsOn(0)
	h.forget(h.agents, h.Gone)
}

// listener keeps the world's callbacks out of the host's own API.
type listener struct{ *Host }

func (l listener) Destroyed(actor world.ActorID) {
	defer l.endInternal(l.beginInternal())
	l.dropClaimsOn(actor)
	l.forget(l.mayHold(actor), func(id world.ActorID) bool { return id == actor })
	a := l.pawns[actor]
	if a != nil && a.Remove() != nil {
		l.posted = append(l.posted, posting{a, job{kind: jobRemove}}) // even beyond the limit on posts
	}
}

func (l listener) Wake(pawn world.ActorID) {
	a := l.pawns[pawn]
	if a == nil {
		return
	}
	prompt := func(s *site) {
		if s != nil && a.is(s, isAwaiting) {
			a.flags[a.shape.pos(s)] |= isPrompted
		}
	}
	prompt(a.task)
	for _, t := range a.mains() {
		prompt(t)
	}
	for _, pos := range a.live {
		prompt(a.shape.site(pos))
	}
	a.wake()
}

// AwaitWorld has the Await hook of a running task or a live service called in
// its next tick, and then whenever the world may have news for the pawn. That
// lasts until it is called with false, the task ends or its abort begins, or the
// service goes off.
func (c Context) AwaitWorld(on bool) {
	a, s := c.agent, c.site
	if on && s.hooks.Await != nil && a.is(s, isLive|isActive) {
		a.flags[a.shape.pos(s)] |= isAwaiting | isPrompted
	} else {
		a.flags[a.shape.pos(s)] &^= isAwaiting | isPrompted
	}
}

// awaitIsDue tells whether a node's Await is to be called in its next tick.
func (a *Agent) awaitIsDue(s *site) bool {
	return a.is(s, isAwaiting) && (a.is(s, isPrompted) || !a.host.notified)
}

func (a *Agent) callAwait(s *site) Status {
	a.flags[a.shape.pos(s)] &^= isPrompted
	return s.hooks.Await(Context{agent: a, site: s})
}

package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

const maxBreakpoints = 64

type breakpoint struct {
	Agent int    `json:"agent"`
	Place *place `json:"place,omitempty"`
	Key   string `json:"key,omitempty"`

	// branch is the path of the composite or task whose entry sets it off, if any.
	branch string
	// seen is the text of a shared key at the end of the last frame, unless an event has told of it since.
	seen *string
}

func (b breakpoint) sameAs(other breakpoint) bool {
	return b.Agent == other.Agent && b.Key == other.Key && reflect.DeepEqual(b.Place, other.Place)
}

func (l *live) setBreakpoints(ctx context.Context, wanted []breakpoint) (any, error) {
	if len(wanted) > maxBreakpoints {
		return nil, fmt.Errorf("there can be at most %d breakpoints", maxBreakpoints)
	}
	kept := []breakpoint{}
	err := l.between(ctx, func(h *btlua.Host) error {
		for _, b := range wanted {
			// The page sends all of them again, so one that has gone stale is just dropped.
			if err := b.resolve(h); err != nil && !slices.ContainsFunc(l.breakpoints, b.sameAs) {
				return err
			} else if err == nil && !slices.ContainsFunc(kept, b.sameAs) {
				kept = append(kept, b)
			}
		}
		l.breakpoints = slices.Clone(kept)
		l.checkSharedKeys()
		for _, b := range kept {
			l.follow(b.Agent)
		}
		return nil
	})
	return kept, err
}

func (b *breakpoint) resolve(h *btlua.Host) error {
	agent := h.Agent(b.Agent)
	switch {
	case agent == nil:
		return notFound("there is no agent %d", b.Agent)
	case (b.Place == nil) == (b.Key == ""):
		return errors.New("a breakpoint has either a place or a key")
	case b.Place == nil:
		_, err := agent.Key(b.Key)
		return err
	}
	tree, err := h.Library().Tree("", b.Place.Tree)
	if err != nil {
		return notFound("%v", err)
	}
	i := slices.IndexFunc(tree.Nodes, func(n *host.Node) bool { return !backend.Implicit(n) && n.Path() == b.Place.Node })
	if i < 0 {
		return notFound("the tree %s has no node %.200q", tree, b.Place.Node)
	}
	b.Place, b.branch = &place{tree.String(), b.Place.Node}, "" // a reply may be reading the old one
	switch n := tree.Nodes[i]; n.Type.Kind {
	case host.Composite:
		b.branch = n.Path()
	case host.Decorator:
		b.branch = n.Parent.Path()
	case host.Task, host.Service:
	}
	return nil
}

// resolveBreakpoints drops those that a new host has no place for. An agent may be yet to come.
func (l *live) resolveBreakpoints() {
	var kept []breakpoint
	for _, b := range l.breakpoints {
		if b.seen = nil; l.host.Agent(b.Agent) == nil || b.resolve(l.host) == nil {
			kept = append(kept, b)
		}
	}
	l.breakpoints = kept
}

type abortWait struct {
	Agent int `json:"agent"`
}

// runUntilAbort resumes the run, which pauses again once a task of the agent is aborted.
func (l *live) runUntilAbort(ctx context.Context, wait abortWait) (any, error) {
	var view clockView
	err := l.between(ctx, func(h *btlua.Host) error {
		if h.Agent(wait.Agent) == nil {
			return notFound("there is no agent %d", wait.Agent)
		}
		if err := l.clock.apply(control{Paused: new(false)}); err != nil {
			return err
		}
		l.watch(wait.Agent)
		l.untilAbort = wait.Agent
		view = l.viewOfClock()
		return nil
	})
	return view, err
}

// checkBreakpoints pauses the run, which stops once the frame has ended.
func (l *live) checkBreakpoints(e *trace.Event) {
	if e.Kind == trace.Abort && e.Agent == l.untilAbort {
		l.clock.pause()
		l.untilAbort = 0
	}
	for i, b := range l.breakpoints {
		past := l.followed[b.Agent]
		if past == nil || !l.concerns(e, b.Agent) {
			continue
		}
		text, at := b.triggeredBy(e, past), b.Place
		if text == "" {
			continue
		}
		if at == nil && e.Node != "" && cmp.Or(e.Writer, e.Agent) == b.Agent {
			at = new(placeOfEvent(e))
		}
		l.breakpoints[i].seen = nil
		l.hit(b, text, at)
	}
}

// checkSharedKeys finds the writes of agents that are not traced, which leave no event.
func (l *live) checkSharedKeys() {
	for i, b := range l.breakpoints {
		agent := l.host.Agent(b.Agent)
		if agent == nil || b.Key == "" {
			continue
		}
		for _, ref := range agent.Keys() {
			if key := ref.Key(); key.Shared && key.Name == b.Key {
				text := textOfValue(l.host.Host, ref.Get())
				if l.breakpoints[i].seen = &text; b.seen != nil && *b.seen != text {
					l.hit(b, b.Key+" = "+cmp.Or(clipped(text), "unset"), nil)
				}
			}
		}
	}
}

// hit keeps the first hit of a frame. at is the node to show, or nil.
func (l *live) hit(b breakpoint, text string, at *place) {
	if l.clock.hit != nil {
		return
	}
	name := unnamed(b.Agent)
	if agent := l.prepared.Agent(b.Agent); agent != nil {
		name = rowOf(agent).Name
	}
	l.clock.pause()
	l.clock.hit = &hitView{Breakpoint: b, Agent: b.Agent, Name: name, Text: text, Place: at}
}

// triggeredBy words the hit, if the event is one.
func (b breakpoint) triggeredBy(e *trace.Event, past *history) string {
	if b.Place == nil {
		if e.Kind == trace.Set && e.Key == b.Key {
			return tell(e)
		}
		return ""
	}
	at := placeOfEvent(e)
	_, previous := past.lastTaskIn(at.Tree)
	inBranch := func(path string) bool { return b.branch != "" && strings.HasPrefix(path+"/", b.branch+"/") }
	switch {
	case e.Kind == trace.Abort && *b.Place == place{cmp.Or(e.ByTree, at.Tree), e.By}:
		return tell(e)
	case at.Tree != b.Place.Tree:
	case at == *b.Place && (e.Kind == trace.TaskStart || e.Kind == trace.ServiceOn):
		return labelOf(e) + " started"
	case e.Kind == trace.TaskStart && inBranch(at.Node) && !inBranch(previous):
		return b.branch[strings.LastIndexByte(b.branch, '/')+1:] + " was entered"
	}
	return ""
}

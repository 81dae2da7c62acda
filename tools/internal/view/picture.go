// Package view draws an arena and its agents on a terminal. A [Watcher] takes a
// [Picture] of a run, [Render] turns that into lines, and a [Screen] shows them.
package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/tools/internal/drive"
)

const (
	maxNotes = 6
	// maxPaths keeps a crowd's paths from covering the map.
	maxPaths = 12
	// maxTasks is more than a terminal has room to list.
	maxTasks = 500
)

// Picture is a moment of a run. Its texts are the users', not yet escaped.
type Picture struct {
	Title string
	// Time is in simulated seconds, and Speed is how many of them pass in a real one.
	Time, Speed float64
	Map         *arena.Map
	Actors      []Actor
	// Notes are the last logs, warnings, errors and reloads, oldest first.
	Notes []Note
}

// Actor is one figure on the map.
type Actor struct {
	Name, Class       string
	Position, Forward world.Vec
	Path              []world.Vec
	// Agent is 0 for an actor that has none.
	Agent int
	Task  string
}

// Note is a line that an agent wrote.
type Note struct {
	Time       float64
	Kind       trace.Kind
	Agent      int
	Name, Text string
}

// Watcher takes pictures of a run, and keeps the notes for them.
type Watcher struct {
	Title string
	Speed float64
	notes []Note
}

// Tell takes the next event.
func (w *Watcher) Tell(e *trace.Event) {
	if e.Kind == trace.Log || e.Kind == trace.Warning || e.Kind == trace.Error || e.Kind == trace.Reload {
		note := Note{Time: e.Time, Kind: e.Kind, Agent: e.Agent, Text: e.Words()}
		if e.OK != nil && !*e.OK {
			note.Kind, note.Text = trace.Error, "not reloaded: "+e.Words()
		}
		w.notes = append(w.notes, note)
		w.notes = w.notes[max(0, len(w.notes)-maxNotes):]
	}
}

// Picture returns how a run on an arena stands. Call it between frames.
func (w *Watcher) Picture(run *drive.Run, ground *arena.Arena) Picture {
	p := Picture{Title: w.Title, Time: run.Host.Time(), Speed: w.Speed, Map: ground.Map(), Notes: slices.Clone(w.notes)}
	for i, note := range p.Notes {
		p.Notes[i].Name = cmp.Or(run.Name(note.Agent), "btlua")
	}
	agents := 0
	for id := range ground.All() {
		body, _ := ground.Actor(id)
		actor := Actor{Name: body.Name, Class: body.Class, Position: body.Position, Forward: body.Forward}
		if agent := run.Host.AgentOf(id); agent != nil {
			actor.Agent, actor.Name = agent.ID(), run.Name(agent.ID())
			if agents++; agents <= maxTasks {
				actor.Task = taskOf(agent)
			}
			if agents <= maxPaths {
				actor.Path = ground.Path(id)
			}
		}
		p.Actors = append(p.Actors, actor)
	}
	return p
}

// taskOf names an agent's running tasks. A type alone says little, so a task
// without a name has that of the nearest branch above it in front.
func taskOf(agent *host.Agent) string {
	switch {
	case agent.Stopped():
		return "(stopped)"
	case agent.Paused():
		return "(paused)"
	}
	var labels []string
	tasks := agent.Tasks()
	for i, task := range tasks {
		node := task.Node()
		if node.Subtree != nil && i < len(tasks)-1 {
			continue // the task within says more
		}
		named := node
		for named.Name == "" && named.Parent != nil {
			named = named.Parent
		}
		if named == node || named.Name == "" {
			labels = append(labels, node.Label())
		} else {
			labels = append(labels, named.Name+"/"+node.Label())
		}
	}
	return strings.Join(labels, " + ")
}

package drive

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Write is a value for one key of every agent that has it. An actor is given by
// its name.
type Write struct {
	host.KeyValue
	// Frame is the frame before which it is written; 0 is before the tree starts.
	Frame int64
}

// Target is what writes are checked against: the trees of the agents with which a
// run begins, and their world.
type Target struct {
	trees []*host.Tree
	world any
	// keyNames is only for a scene, where no one tree can suggest a name.
	keyNames []string
	isScene  bool
}

// TargetOf returns a plan's target. Only a scene that has been set up knows its
// agents, so it makes one that never steps.
func TargetOf(plan Plan, options btlua.Options) (Target, error) {
	if plan.Scene == nil {
		return Target{trees: []*host.Tree{plan.Tree}}, nil
	}
	options.Logger = slog.New(slog.DiscardHandler) // the real host will tell of the same
	trial, err := plan.Scene.Start(btlua.SceneOptions{Options: options})
	if err != nil {
		return Target{}, err
	}
	return TargetIn(trial), nil
}

// TargetIn returns the target of a host that has its agents.
func TargetIn(h *btlua.Host) Target {
	t := Target{world: h.World(), isScene: h.SceneName() != ""}
	for agent := range h.Agents() {
		if !slices.Contains(t.trees, agent.Tree()) {
			t.trees = append(t.trees, agent.Tree())
			for _, ref := range agent.Keys() {
				t.keyNames = append(t.keyNames, ref.Key().Name)
			}
		}
	}
	return t
}

// ParseWrites reads texts of the form KEY=VALUE[@FRAME]. An error begins with the
// faulty text.
func (t Target) ParseWrites(texts []string) (writes []Write, err error) {
	writes = make([]Write, len(texts))
	for i, text := range texts {
		if writes[i], err = t.parseWrite(text); err != nil {
			return nil, fmt.Errorf("%.80s: %w", text, err)
		}
	}
	return writes, nil
}

func (t Target) parseWrite(text string) (w Write, err error) {
	name, written, found := strings.Cut(text, "=")
	if !found || name == "" {
		return w, errors.New("write KEY=VALUE or KEY=VALUE@FRAME, as in alarm=true@120")
	}
	w.Key = name
	owners := slices.DeleteFunc(slices.Clone(t.trees), func(tree *host.Tree) bool { return tree.Key(name) == nil })
	if len(owners) == 0 {
		return w, t.unknownKey(name)
	}
	if written, w.Frame, err = cutFrame(written); err != nil {
		return w, err
	}
	if w.Value, err = parseValue(owners[0].Key(name), written); err != nil {
		return w, fmt.Errorf("the key %q %w", name, err)
	}
	for _, tree := range owners {
		if _, err := backend.FirstValue(tree, w.KeyValue, t.world); err != nil && len(owners) > 1 {
			return w, fmt.Errorf("in the tree %q, %w", tree.Name, err)
		} else if err != nil {
			return w, err
		}
	}
	return w, nil
}

func (t Target) unknownKey(name string) error {
	if t.isScene {
		return fmt.Errorf("no agent of the scene has a key %.80q%s", name, fault.Suggest(name, t.keyNames))
	}
	if len(t.trees) == 0 {
		return errors.New("the save has no agents")
	}
	_, err := backend.FirstValue(t.trees[0], host.KeyValue{Key: name}, nil)
	return err
}

// findActor turns a name that is meant for an actor key into the actor.
func findActor(key *blackboard.Key, value blackboard.Value, in any) (blackboard.Value, error) {
	directory, ok := in.(world.Directory)
	if !ok || key.Type != blackboard.Actor || value.Type() != blackboard.String {
		return value, nil
	}
	id := directory.Find(value.Text())
	if id == 0 {
		return value, fault.New("destroyed-actor", "the actor %.80q is gone, so the key stays as it is", value.Text())
	}
	return blackboard.ActorValue(id), nil
}

// cutFrame splits off a last "@" that only digits follow. Any other is part of
// the value.
func cutFrame(text string) (value string, frame int64, err error) {
	at := strings.LastIndexByte(text, '@')
	digits := text[at+1:]
	if at < 0 || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return text, 0, nil
	}
	if frame, err = strconv.ParseInt(digits, 10, 64); err != nil || frame > MaxFrames {
		return "", 0, fmt.Errorf("the frame must be from 0 to %d", MaxFrames)
	}
	return text[:at], frame, nil
}

// parseValue's error completes a sentence that begins with the key.
func parseValue(key *blackboard.Key, text string) (blackboard.Value, error) {
	value, isTOML := parseTOML(text)
	switch {
	case key.Type&(blackboard.String|blackboard.Enum|blackboard.Actor) != 0 && value.Type() != blackboard.String:
		value = blackboard.StringValue(text)
	case !isTOML && strings.Contains(text, "@"):
		return value, fmt.Errorf("takes %s, and %.80q is not a TOML value; a frame is a whole number, as in @120", key.Type.Article(), text)
	case !isTOML:
		return value, fmt.Errorf("takes %s, and %.80q is not a TOML value", key.Type.Article(), text)
	}
	return value, nil
}

func parseTOML(text string) (blackboard.Value, bool) {
	var faults fault.List
	fields, ok := tomldoc.Parse("", []byte("value = "+text), &faults)
	if !ok || len(fields) != 1 {
		return blackboard.Value{}, false
	}
	return fields[0].Value.Value(), true
}

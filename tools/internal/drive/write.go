package drive

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Write is a value for one key of every agent.
type Write struct {
	host.KeyValue
	// Frame is the frame before which it is written; 0 is before the tree starts.
	Frame int64
}

// ParseWrites reads texts of the form KEY=VALUE[@FRAME], and checks each against
// the keys that an agent on the tree has. An error begins with the faulty text.
func ParseWrites(mods *btlua.Mods, tree *host.Tree, texts []string) ([]Write, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	// Only an agent knows which keys its subtrees add, so ask one that never steps.
	scratch, err := mods.NewHost(btlua.Options{})
	if err != nil {
		return nil, err
	}
	agent, err := scratch.Host.Spawn(host.Spawning{Tree: tree})
	if err != nil {
		return nil, err
	}
	writes := make([]Write, len(texts))
	for i, text := range texts {
		if writes[i], err = parseWrite(agent, text); err != nil {
			return nil, fmt.Errorf("%.80s: %w", text, err)
		}
	}
	return writes, nil
}

func parseWrite(agent *host.Agent, text string) (Write, error) {
	name, rest, found := strings.Cut(text, "=")
	if !found || name == "" {
		return Write{}, errors.New("write KEY=VALUE or KEY=VALUE@FRAME, as in alarm=true@120")
	}
	ref, err := agent.Key(name)
	if err != nil {
		return Write{}, err
	}
	written, frame, err := cutFrame(rest)
	if err != nil {
		return Write{}, err
	}
	value, err := parseValue(ref.Key(), written)
	if err != nil {
		return Write{}, fmt.Errorf("the key %q %w", name, err)
	}
	return Write{host.KeyValue{Key: name, Value: value}, frame}, nil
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
	case key.Type&(blackboard.String|blackboard.Enum) != 0 && value.Type() != blackboard.String:
		value = blackboard.StringValue(text)
	case !isTOML && strings.Contains(text, "@"):
		return value, fmt.Errorf("takes %s, and %.80q is not a TOML value; a frame is a whole number, as in @120", key.Type.Article(), text)
	case !isTOML:
		return value, fmt.Errorf("takes %s, and %.80q is not a TOML value", key.Type.Article(), text)
	}
	return key.Convert(value)
}

func parseTOML(text string) (blackboard.Value, bool) {
	var faults diag.List
	fields, ok := tomldoc.Parse("", []byte("value = "+text), &faults)
	if !ok || len(fields) != 1 {
		return blackboard.Value{}, false
	}
	return fields[0].Value.Value(), true
}

package studio

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
	"github.com/btlua/btlua/tools/internal/describe"
)

// This file spells values for the page, and turns what was typed for a key into its value.

const (
	// maxTextBytes bounds a line, or a value of a past frame, in bytes.
	maxTextBytes = 2000
	// maxValueSize bounds the Size of a value that is spelt out.
	maxValueSize = 64 << 10
)

// textOfValue spells all of a value or none of it, since half of one could be written back.
func textOfValue(h *host.Host, value blackboard.Value) string {
	if value.Size() > maxValueSize {
		return fmt.Sprintf("(%s of about %d kB)", value.Type().Article(), value.Size()>>10)
	}
	return textOf(value.Plain(h.ActorName))
}

// textOf spells a value from Value.Plain, and leaves text bare where it can.
func textOf(plain any) string {
	if plain == nil {
		return ""
	}
	if text, ok := plain.(string); ok && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) && !looksQuoted.MatchString(text) {
		return text
	}
	return describe.TOML.Spell(plain)
}

var looksQuoted = regexp.MustCompile(`^ *["']`)

func clipped(text string) string { return fault.Clip(text, maxTextBytes) }

// typed is a value as someone typed it: TOML, or bare text.
type typed struct {
	text string
	// was is the text that they began from, if that is known.
	was *string
	// parsed is unset if the text is not TOML, and cause may then say why.
	parsed blackboard.Value
	cause  string
}

func parseTyped(text string, was *string) typed {
	t := typed{text: text, was: was}
	var faults fault.List
	if fields, ok := tomldoc.Parse("", []byte("value = "+text), &faults); !ok {
		t.cause = ": " + faults[0].Words()
	} else if len(fields) == 1 {
		t.parsed = fields[0].Value.Value()
	}
	return t
}

// valueFor gives what a key that holds old is to hold now.
func (t typed) valueFor(h *host.Host, key *blackboard.Key, old blackboard.Value) (blackboard.Value, error) {
	const named = blackboard.String | blackboard.Enum | blackboard.Actor | blackboard.Class
	value, shown := t.parsed, textOfValue(h, old)
	switch {
	case t.text == "":
		return blackboard.Value{}, nil
	case t.text == shown:
		return old, nil
	case key.Type == blackboard.Table && t.was != nil && *t.was != shown:
		return value, fmt.Errorf("the key %q changed while you typed, so it was not written; press Escape, and pause the game to edit it", key.Name)
	case key.Type&named != 0 && value.Type() != blackboard.String:
		value = blackboard.StringValue(t.text)
	case value.Type() == 0:
		return value, fmt.Errorf("the key %q takes %s, and %.80q is not a TOML value%s", key.Name, key.Type.Article(), t.text, t.cause)
	}
	switch {
	case key.Type == blackboard.Actor:
		return actorNamed(h, value.Text())
	case old.Size() > maxValueSize: // none of it was shown, so all of it is new
		return value, nil
	case key.Type == blackboard.Table:
		return newRevision(h, old).revise(key.Name, old, value, true)
	}
	return value, checkBytes(key.Name, old, value)
}

func actorNamed(h *host.Host, name string) (blackboard.Value, error) {
	directory, ok := h.World().(world.Directory)
	if !ok {
		return blackboard.Value{}, fmt.Errorf("this game does not find actors by name, so %.80q cannot stand for one", name)
	}
	if id := directory.Find(name); id != 0 {
		return blackboard.ActorValue(id), nil
	}
	return blackboard.Value{}, fmt.Errorf("there is no actor %.80q", name)
}

// checkBytes refuses text that still has the mark which was shown for bytes that are not UTF-8.
func checkBytes(path string, old, typed blackboard.Value) error {
	if !utf8.ValidString(old.Text()) && strings.Contains(typed.Text(), "\uFFFD") {
		return fmt.Errorf("%s has bytes that are not UTF-8, which an edit would lose; replace all of its text", path)
	}
	return nil
}

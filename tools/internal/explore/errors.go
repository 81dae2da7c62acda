package explore

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// worldless matches the complaints of built-in nodes and of the scenario API, and
	// Lua's own about a pawn that is nil.
	worldless = regexp.MustCompile(`needs a (world|pawn)|has no pawn|nil.*['".]pawn['"]|['".]pawn['"].*nil`)
	position  = regexp.MustCompile(`^.*?:\d+:`)
)

func needsWorld(text string) bool { return worldless.MatchString(text) }

// lacksPawn recognises the warning of a callback that is skipped for want of a pawn.
func lacksPawn(warning string) bool { return strings.Contains(warning, "since the agent has no pawn") }

// placeOf is an error's identity, since its text may quote a value.
func placeOf(failure string) string { return cmp.Or(position.FindString(failure), failure) }

func (e *explorer) reportError(s scenario, r *run) {
	place := placeOf(r.failure)
	if !e.isNew(ScriptError, place) {
		return
	}
	s = e.shrink(s, func(s scenario) bool { return placeOf(e.play(s).failure) == place })
	e.result.Findings = append(e.result.Findings, Finding{
		Kind: ScriptError, Text: e.play(s).failure,
		Test: e.test("raises no error at "+strings.TrimSuffix(place, ":"), s, nil),
	})
}

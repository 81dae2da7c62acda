package explore

import (
	"fmt"

	"github.com/btlua/btlua/tools/internal/describe"
)

// needsWorld tells whether a run failed only because it had no world or no pawn.
func (e *explorer) needsWorld(s scenario, r *run) bool {
	switch {
	case e.Scene != nil:
		return false
	case r.code == "no-world", r.code == "world-lacks", r.code == "no-pawn":
		return true
	case !e.constants["pawn"], r.code == "overrun":
		return false
	}
	// A nil agent.pawn gives an ordinary Lua error. The lack of a pawn is its cause if the
	// same scenario does not raise it once the agent has one.
	needs, known := e.needsPawn[r.failure]
	if !known {
		needs = e.playOn(s, e.startWithPawn).failure != r.failure
		e.needsPawn[r.failure] = needs
	}
	return needs
}

// placeOf is an error's identity, since its text may quote a value.
func placeOf(failure string) string {
	if file, line := describe.Position(failure); file != "" {
		return fmt.Sprintf("%s:%d", file, line)
	}
	return failure
}

func (e *explorer) reportError(s scenario, r *run) {
	place := placeOf(r.failure)
	if !e.isNew(ScriptError, place) {
		return
	}
	s = e.shrink(s, func(s scenario) bool { return placeOf(e.play(s).failure) == place })
	e.result.Findings = append(e.result.Findings, Finding{
		Kind: ScriptError, Text: e.play(s).failure, Test: e.test("raises no error at "+place, s, nil),
	})
}

package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/tools/internal/cover"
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
	// same code does not raise it once the agent has one. Code that runs only without a pawn
	// was written for that case, so its error is a fault.
	needs, known := e.needsPawn[r.failure]
	if !known {
		withPawn := e.playOn(s, e.startWithPawn)
		needs = withPawn.failure != r.failure && !r.onlyWithoutPawn(withPawn)
		e.needsPawn[r.failure] = needs
	}
	return needs
}

// onlyWithoutPawn tells whether the error of r is in code that a run with a pawn passes by.
func (r *run) onlyWithoutPawn(withPawn *run) bool {
	file, line := describe.Position(r.failure)
	var failing []feature
	for f := range r.features {
		if f.node == nil && f.place == (place{file, line}) && !r.compared[f] {
			failing = append(failing, f)
		}
	}
	if withPawn.failure != "" || len(withPawn.among(failing)) == len(failing) {
		return false
	}
	// With a pawn the tree may take another branch, and never call a function that does need one.
	called := slices.ContainsFunc(withPawn.Functions, func(f cover.Function) bool {
		return f.File == file && slices.Contains(f.Lines, line) && slices.Max(f.Runs) > 0
	})
	return called || !strings.Contains(r.failure, "field 'pawn'")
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

package modfiles

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// maxTrials bounds how often the files are compiled anew to place the blame.
const maxTrials = 64

// Blame takes the faults of the patched files, and moves each that a patch caused
// in another file to the edit that caused it. check gives the faults after any steps.
//
// A patch can break what it does not touch, even in another tree. So the cause is
// found by trial: it is the step before which the fault is not there.
func (p *PatchPlan) Blame(faults fault.List, check func(Patched) fault.List) fault.List {
	// written tells how many steps it takes for all of a patch file to be there.
	written := map[string]int{}
	for i, s := range p.steps {
		written[s.pos().File] = i + 1
	}
	t := trials{p, check, keysOf(faults), map[int]trial{}}
	faults = slices.Clone(faults)
	for i, f := range faults {
		without, with := written[f.File], len(p.steps)
		if without == with || !t.affordable(without) || t.shows(without, f) || t.after(without).needsPatches[f.File] {
			continue
		}
		for middle := (without + with) / 2; middle > without && t.affordable(middle); middle = (without + with) / 2 {
			if t.shows(middle, f) {
				with = middle
			} else {
				without = middle
			}
		}
		cause := "this change"
		if with-without > 1 {
			cause = "this change or an earlier one"
		}
		faults[i].Pos = p.steps[with-1].pos()
		faults[i].Message = fmt.Sprintf("after %s, at %s: %s", cause, f.Pos, f.Message)
	}
	return faults
}

// faultKey is a fault without its words, which an unrelated edit can change.
type faultKey struct {
	pos  diag.Pos
	code string
}

func keysOf(faults fault.List) map[faultKey]bool {
	keys := map[faultKey]bool{}
	for _, f := range faults {
		keys[faultKey{f.Pos, f.Code}] = true
	}
	return keys
}

// trials remembers the faults that the files have after some numbers of steps.
type trials struct {
	plan    *PatchPlan
	check   func(Patched) fault.List
	final   map[faultKey]bool
	results map[int]trial
}

type trial struct {
	faults map[faultKey]bool
	// needsPatches has the files with errors that later steps mend. Such a file was written
	// for those steps, and its errors may hide others, so its faults are its own.
	needsPatches map[string]bool
}

func (t trials) affordable(steps int) bool {
	_, known := t.results[steps]
	return steps == 0 || known || len(t.results) < maxTrials
}

func (t trials) after(steps int) trial {
	result, known := t.results[steps]
	if !known {
		faults := t.check(Patched{t.plan, steps, new(fault.List)})
		result = trial{keysOf(faults), map[string]bool{}}
		for _, f := range faults {
			if f.Severity == diag.Error && !t.final[faultKey{f.Pos, f.Code}] {
				result.needsPatches[f.File] = true
			}
		}
		t.results[steps] = result
	}
	return result
}

func (t trials) shows(steps int, wanted diag.Fault) bool {
	return t.after(steps).faults[faultKey{wanted.Pos, wanted.Code}]
}

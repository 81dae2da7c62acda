package modfiles

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// mostTrials bounds how often the trees are compiled anew to place the blame.
const mostTrials = 64

// Blame takes the faults of the patched trees, and moves each that a patch caused
// in another file to the edit that caused it. check gives the faults of any trees.
//
// A patch can break what it does not touch, even in another tree. So the cause is
// found by trial: it is the step before which the fault is not there.
func (p *PatchPlan) Blame(faults fault.List, check func([]*ast.Tree) fault.List) fault.List {
	// written tells how many steps it takes for all of a patch file to be there.
	written := map[string]int{}
	for i, s := range p.steps {
		written[s.pos().File] = i + 1
	}
	t := trials{p, check, map[int]map[symptom]bool{}}
	faults = slices.Clone(faults)
	for i, fault := range faults {
		without, with := written[fault.File], len(p.steps)
		if without == with || !t.affordable(without) || t.shows(without, fault) {
			continue
		}
		for middle := (without + with) / 2; middle > without && t.affordable(middle); middle = (without + with) / 2 {
			if t.shows(middle, fault) {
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
		faults[i].Message = fmt.Sprintf("after %s, at %s: %s", cause, fault.Pos, fault.Message)
	}
	return faults
}

// symptom is a fault without its advice, which an unrelated edit can change.
type symptom struct {
	pos     diag.Pos
	message string
}

func symptomOf(f diag.Fault) symptom {
	return symptom{f.Pos, f.Message}
}

// trials remembers the faults that the trees have after some numbers of steps.
type trials struct {
	plan    *PatchPlan
	check   func([]*ast.Tree) fault.List
	results map[int]map[symptom]bool
}

func (t trials) affordable(steps int) bool {
	return steps == 0 || t.results[steps] != nil || len(t.results) < mostTrials
}

func (t trials) shows(steps int, wanted diag.Fault) bool {
	if t.results[steps] == nil {
		t.results[steps] = map[symptom]bool{}
		for _, f := range t.check(t.plan.after(steps, new(fault.List))) {
			t.results[steps][symptomOf(f)] = true
		}
	}
	return t.results[steps][symptomOf(wanted)]
}

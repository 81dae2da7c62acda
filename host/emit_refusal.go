package host

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
)

// mostReads bounds the keys that one event lists.
const mostReads = 16

// claimRefused tells of a claim that a closed gate has ended. One that no write
// caused is left out, since a polled decorator repeats it in every frame.
func (a *Agent) claimRefused(branch *site) {
	if a.traced && a.host.changed != nil {
		a.emitRefusal(branch, a.host.changed)
	}
}

// emitRefusal must directly follow the test of the branch's gate.
func (a *Agent) emitRefusal(branch *site, changed *slot) {
	d := a.host.lastTested
	e := a.event(trace.Refused, branch)
	e.By = d.nodePath()
	if changed != nil {
		e.Key = changed.key.Name
	}
	if operator := branch.gate.operatorAround(d.node); operator == nil {
		e.Reads = a.appendReads(nil, d)
	} else {
		e.Cause = clip(operator.spell())
		for _, operand := range branch.decorators {
			if operator.has(operand.node) {
				e.Reads = a.appendReads(e.Reads, operand)
			}
		}
	}
	a.host.options.Trace(e)
}

// appendReads adds the keys that a decorator refers to. It goes by the tree and the
// script, not by what a call has read, since a kept answer saves the call.
func (a *Agent) appendReads(reads []trace.Read, d *site) []trace.Read {
	add := func(s *slot) {
		if s != nil && len(reads) < mostReads && !slices.ContainsFunc(reads, func(r trace.Read) bool { return r.Key == s.key.Name }) {
			reads = append(reads, trace.Read{Key: s.key.Name, Value: a.load(s).Plain(a.host.ActorName)})
		}
	}
	for _, arg := range d.node.Args {
		if arg.Key != nil {
			add(d.slots[arg.key])
		}
	}
	for _, name := range d.hooks.Reads {
		if i, declared := d.scope.tree.keyIndex[name]; declared {
			add(d.scope.slots[i])
		} else {
			add(a.shape.key(name))
		}
	}
	return reads
}

// operatorAround returns the outermost operator that the tree has put around a
// decorator, or nil. g may be nil.
func (g *Gate) operatorAround(d *Node) *Gate {
	if g == nil {
		return nil
	}
	for _, operand := range g.Operands {
		if operand.Leaf == nil && operand.has(d) {
			return operand
		}
	}
	return nil
}

func (g *Gate) has(d *Node) bool {
	return g.Leaf == d || slices.ContainsFunc(g.Operands, func(operand *Gate) bool { return operand.has(d) })
}

// spell gives "Or(hurt, Not(armed))".
func (g *Gate) spell() string {
	if g.Leaf != nil {
		return g.Leaf.Label()
	}
	operands := make([]string, len(g.Operands))
	for i, operand := range g.Operands {
		operands[i] = operand.spell()
	}
	text := g.Operator + "(" + strings.Join(operands, ", ") + ")"
	if g.Invert {
		return "Not(" + text + ")"
	}
	return text
}

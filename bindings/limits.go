package bindings

import (
	"cmp"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// The defaults of a mod's limits, and what they grow to for each agent of a crowd.
const (
	defaultFrameInstructions, frameInstructionsPerAgent = 200_000_000, 20_000
	defaultKeptBytes, defaultKeptBytesPerAgent          = 96 << 20, 8 << 10
	keptBytesPerAgentOfCrowd                            = 64 << 10
)

// Limits grow with the number of agents, so a mod must not be able to raise them for ever by spawning.
const (
	// maxCrowdBySpawning is how far such agents raise the budgets of a callback and a frame.
	maxCrowdBySpawning = 100_000
	// maxKeptBySpawning is how much they add to what may be kept.
	maxKeptBySpawning = 1 << 30
)

// crowd returns the number of agents by which the budgets of a callback and a frame grow.
func (rt *runtime) crowd() int {
	agents := rt.host.Len()
	return max(min(agents, maxCrowdBySpawning), agents-len(rt.spawned.ids))
}

func frameLimit(l Limits, agents int) int64 {
	return cmp.Or(l.FrameInstructions, max(defaultFrameInstructions, frameInstructionsPerAgent*int64(agents)))
}

// keptLimit takes the numbers of agents that the game and that scripts have spawned.
func keptLimit(l Limits, ofGame, ofScripts int) int64 {
	forAgents := func(each int64) int64 { return each*int64(ofGame) + min(each*int64(ofScripts), maxKeptBySpawning) }
	switch {
	case l.KeptBytesPerAgent != 0:
		return cmp.Or(l.KeptBytes, defaultKeptBytes) + l.KeptBytesPerAgent*int64(ofGame+ofScripts)
	case l.KeptBytes != 0:
		return l.KeptBytes + forAgents(defaultKeptBytesPerAgent)
	}
	return max(defaultKeptBytes+forAgents(defaultKeptBytesPerAgent), forAgents(keptBytesPerAgentOfCrowd))
}

func limitsOfCalls(l Limits) sandbox.Limits {
	return sandbox.Limits{
		Instructions: l.Instructions, Bytes: l.Bytes, LoadInstructions: l.LoadInstructions, LoadBytes: l.LoadBytes,
	}
}

// quarantineAfter is how many agents must overrun a class before it fails for all.
const quarantineAfter = 3

// scope is what a quarantine stops: one agent's node, a class, or a mod.
type scope uint8

const (
	ofNode scope = iota
	ofClass
	ofMod
)

// quarantined also holds while the mod is switched off, which has the same effect.
func (c *class) quarantined() bool {
	return c.overruns >= quarantineAfter || c.mod.quarantined || c.mod.off
}

// barred tells whether the node's callbacks are no longer called.
func (n *node) barred() bool { return n.quarantined || n.class.quarantined() }

// quarantine reports an overrun, and makes the node and perhaps more fail from now on.
func (n *node) quarantine(r scope, failure *host.Failure) {
	c := n.class
	n.adopt()
	n.quarantined = true
	c.overruns++
	consequence := "it fails at once for this agent"
	switch {
	case r == ofMod:
		c.mod.quarantined, consequence = true, fmt.Sprintf("every script node of the mod %q fails at once", c.mod.name)
	case c.kind == handler:
		c.overruns, consequence = quarantineAfter, "it is not called"
	case r == ofClass || c.quarantined():
		c.overruns, consequence = quarantineAfter, "it fails at once for every agent"
	}
	failure.Mod = cmp.Or(failure.Mod, c.mod.name)
	n.reportQuarantine(c.mod, c.name, failure, consequence)
}

func (n *node) reportQuarantine(m *modState, culprit string, failure *host.Failure, consequence string) {
	n.rt.forgetAnswers()
	backend.ReportAlways(failure)
	if note := " (from now on " + consequence + ")"; failure.Hint == "" {
		failure.Message += note
	} else {
		failure.Hint += note // it ends the whole message
	}
	n.context.Error(failure)
	m.totals.Quarantines++
	backend.TellOfQuarantine(n.context, m.name, culprit+" is quarantined: "+consequence)
}

// placeOf returns where a callback is defined, or else the class.
func (c *class) placeOf(cb callback) diag.Pos {
	return c.definedAt(c.unwrapped(cb))
}

// modOf returns the mod in which one of the class's functions is written.
func (c *class) modOf(fn *lua.LFunction) string {
	return cmp.Or(c.rt.vm.ModOf(c.definedAt(fn).File), c.mod.name)
}

func (c *class) definedAt(fn *lua.LFunction) diag.Pos {
	if fn != nil && fn.Proto != nil {
		return diag.Pos{File: fn.Proto.SourceName, Line: fn.Proto.LineDefined}
	}
	return c.pos
}

// charge counts what a callback has cost against the limits. It returns false if the node is quarantined.
func (n *node) charge(cb callback) bool {
	rt, m := n.rt, n.class.mod
	spent := rt.vm.Spent()
	n.context.Spend(spent.Instructions)
	n.chargeWraps(rt.vm.Bills())
	if failure := rt.chargeMod(m, spent); failure != nil {
		failure.Pos = n.class.placeOf(cb)
		n.quarantine(ofMod, failure)
	}
	if spent.Bytes > 0 || n.written > 0 {
		n.adopt() // so that an audit can tell who it was
		n.allocated += spent.Bytes
		n.class.lastAllocated = cb
		rt.headroom -= spent.Bytes
	}
	if rt.headroom < rt.survey.startAt && rt.call.node == nil {
		rt.watchMemory(spent.Instructions)
	}
	return !n.barred()
}

// chargeMod counts work against a mod's budget for the frame. It returns a failure, without a
// place, as that is passed.
func (rt *runtime) chargeMod(m *modState, cost sandbox.Cost) *host.Failure {
	m.totals.Work += cost.Instructions
	m.totals.Allocated += cost.Bytes
	if frame := rt.host.Frame(); m.workFrame != frame {
		m.work, m.workFrame, m.workLimit = 0, frame, 0
	}
	m.workLimit = max(m.workLimit, frameLimit(m.limits, rt.crowd()))
	if m.work += cost.Instructions; m.work <= m.workLimit || m.quarantined {
		return nil
	}
	return failureAt("overrun", diag.Pos{}, "the mod's callbacks together exceeded the budget of %d instructions for one frame", m.workLimit)
}

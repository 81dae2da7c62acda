package host

import "math"

// Context is one node of one agent. Hooks are given it, and may keep it.
type Context struct {
	agent *Agent
	site  *site
}

// Agent returns the agent.
func (c Context) Agent() *Agent { return c.agent }

// Host returns the agent's host.
func (c Context) Host() *Host { return c.agent.host }

// Node returns the node.
func (c Context) Node() *Node { return c.site.node }

// Time returns the simulated seconds.
func (c Context) Time() float64 { return c.agent.host.Time() }

// Running tells whether a task is running, and not aborting.
func (c Context) Running() bool { return c.agent.is(c.site, isRunning) }

// Aborting tells whether a task is in a latent abort.
func (c Context) Aborting() bool { return c.agent.is(c.site, isAborting) }

// Live tells whether a service is on, or a decorator observes.
func (c Context) Live() bool { return c.agent.is(c.site, isLive) }

// Occupied tells whether the node's branch holds the current task.
func (c Context) Occupied() bool { return c.agent.occupied(c.site.branch) }

// Describe says in a few words how the node stands, or nothing. Any further lines
// give details.
func (c Context) Describe() string {
	if c.site.hooks.Describe == nil {
		return ""
	}
	return c.site.hooks.Describe(c)
}

// Number returns one of the numbers that Hooks.Numbers asked for. They are 0 at
// first and after a stop, and a search that is rolled back undoes its changes.
func (c Context) Number(i int) float64 {
	return math.Float64frombits(c.agent.store.Words[c.numberAt(i)])
}

// SetNumber changes one of the node's numbers.
func (c Context) SetNumber(i int, value float64) {
	c.agent.setWord(c.numberAt(i), math.Float64bits(value))
}

func (c Context) numberAt(i int) int32 {
	if uint(i) >= uint(c.site.hooks.Numbers) {
		panic("host: the node has fewer Numbers than that")
	}
	return c.agent.shape.word(c.site, c.site.numbers) + int32(i)
}

// Memory returns the place of the value that Hooks.Remembers asked for. It is
// nil at first, and is kept until the agent is removed. The pointer holds only
// during the hook.
func (c Context) Memory() *any { return &c.agent.store.Refs[c.agent.shape.memory(c.site)] }

// newMemory returns what Hooks.NewMemory does, or nil if the node has none.
func (c Context) newMemory() any {
	if blank := c.site.node.hooks.NewMemory; blank != nil {
		return blank(c)
	}
	return nil
}

// Cache returns a place that all of a host's agents share for this node, for
// what the node can work out again at any time.
func (c Context) Cache() *any { return &c.site.cache }

// CooldownEnd returns the simulated time at which the agent's cooldown for a tag
// ends, if it has one.
func (a *Agent) CooldownEnd(tag string) (end float64, known bool) {
	if a.rare == nil {
		return 0, false
	}
	return findTag(a.rare.cooldowns, tag)
}

// SetCooldownEnd sets the end of the agent's cooldown for a tag.
func (c Context) SetCooldownEnd(tag string, end float64) error {
	return setTag(&c.agent.more().cooldowns, tag, end)
}

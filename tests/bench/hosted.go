package main

import (
	"embed"
	"io/fs"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
)

//go:embed guards
var guards embed.FS

// hostedCrowd is btlua as a game would use it, with the sandbox and its default budgets.
type hostedCrowd struct {
	host   *btlua.Host
	tree   string
	agents []*btlua.Agent
}

func hosted(tree string) func() crowd {
	mods := must(btlua.Load(must(fs.Sub(guards, "guards"))))
	return func() crowd {
		return &hostedCrowd{host: must(mods.NewHost(btlua.Options{Hz: 60, Seed: 1})), tree: tree}
	}
}

func (c *hostedCrowd) spawn(agents int) {
	c.agents = make([]*btlua.Agent, agents)
	for i := range c.agents {
		c.agents[i] = must(c.host.Spawn(c.tree, nil, nil))
	}
}

func (c *hostedCrowd) setAlert(agent, alert int) {
	check(c.agents[agent].Set("alert", blackboard.IntValue(alert)))
}

func (c *hostedCrowd) step() { c.host.Step() }

func (c *hostedCrowd) work() (total int64) {
	for _, agent := range c.agents {
		total += must(btlua.Get[int64](agent, "work"))
	}
	return total
}

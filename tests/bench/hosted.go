package main

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
)

//go:embed mod
var mod embed.FS

// hostedCrowd is btlua as a game would use it, with the sandbox and its default budgets.
type hostedCrowd struct {
	host   *btlua.Host
	tree   string
	agents []*btlua.Agent
}

func (s settings) options() btlua.Options {
	return btlua.Options{Hz: 60, Seed: 1, WorkPerFrame: s.WorkPerFrame}
}

func hosted(s settings) func() crowd {
	mods := must(btlua.Load(must(fs.Sub(mod, "mod"))))
	if s.Large {
		mods = must(mods.With(map[string]string{"patches/large.toml": enlarge(s.Kind)}))
	}
	return func() crowd { return &hostedCrowd{host: must(mods.NewHost(s.options())), tree: s.Kind} }
}

// enlarge returns a patch that gives a tree of guards a service on its root, and ten more
// branches of three nodes each, which never run.
func enlarge(tree string) string {
	service := map[string]string{
		"native": `{ type = "OnMessage", message = "alert", into = "alert" }`,
		"lua":    `{ type = "Glance", interval = 2, deviation = 0.5 }`,
	}[tree]
	const branch = `
		[[edit]]
		node = "brain"
		append_child = { type = "Sequence", children = [{ type = "Log", text = "never" }, { type = "Wait" }] }`
	return fmt.Sprintf("tree = %q\n[[edit]]\nnode = 'brain'\nadd_service = %s%s", tree, service, strings.Repeat(branch, 10))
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

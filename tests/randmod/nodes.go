package randmod

import "slices"

func (g *generator) seconds() any {
	if g.calm {
		return pick[any](g, 0.3, 0.5, 1, 2.05, 40, "$delay", "$pace")
	}
	return pick[any](g, 0, 0.1, 0.25, 0.5, 1, "$delay", "$pace")
}

func (g *generator) deviation() float64 { return pick(g, 0, 0, 0.2) }

func (g *generator) result() string { return pick(g, "succeeded", "failed") }

func (g *generator) task() table {
	node := g.builtinTask()
	if g.chance(g.scripted) {
		node = g.luaTask()
	}
	if g.chance(0.08) {
		node = node.with("ignore_restart_self", true)
	}
	return node
}

func (g *generator) builtinTask() table {
	k := g.key()
	if g.chance(0.5) {
		return table{"type", "Wait", "seconds", g.seconds(), "deviation", g.deviation()}
	}
	return pick(g,
		table{"type", "WaitBlackboardTime", "key", pick(g, "delay", "n"), "deviation", g.deviation()},
		table{"type", "FinishWithResult", "result", g.result()},
		table{"type", "SetKey", "key", k.name, "value", pick(g, k.values...)},
		table{"type", "SetKey", "key", k.name},
		table{"type", "Increment", "key", pick(g, "n", "own"), "by", pick(g, 1, -1)},
		table{"type", "Log", "text", "$" + k.name},
		table{"type", "WaitForMessage", "message", "ping", "into", "n", "timeout", g.seconds()},
		table{"type", "SendMessage", "message", pick(g, "ping", "done"), "payload", pick[any](g, 1, "$n")},
		g.tagCooldown("SetTagCooldown"),
		table{"type", spawner.Name, "tree", pick(g, treeNames...)},
	)
}

func (g *generator) tagCooldown(name string) table {
	return table{"type", name, "tag", pick(g, tags...), "seconds", g.seconds(), "add", g.chance(0.3)}
}

func (g *generator) keyTest(name string) table {
	k := g.key()
	op := pick(g, k.ops...)
	node := table{"type", name, "key", k.name, "op", op, "invert", g.chance(0.2)}
	if !slices.Contains(setOps, op) {
		node = node.with("value", pick(g, k.values...))
	}
	return node
}

// decorator draws one whose mode is among modes; depth bounds And, Or and Not.
func (g *generator) decorator(modes []string, depth int) table {
	if depth > 0 && g.chance(0.12) {
		name, operands := pick(g, "And", "Or", "Not"), []any{g.decorator(modes, depth-1)}
		if name != "Not" {
			operands = append(operands, g.decorator(modes, depth-1))
		}
		return table{"type", name, "invert", g.chance(0.2), "aborts", pick(g, modes...), "of", operands}
	}
	for {
		node, own := g.leafDecorator()
		mode := pick(g, own...)
		switch {
		case !slices.Contains(modes, mode):
		case depth < 2 && g.chance(0.5) && len(own) == len(allModes):
			return node // takes its operator's mode
		default:
			return node.with("aborts", mode)
		}
	}
}

// leafDecorator draws a decorator, and tells which modes its type takes.
func (g *generator) leafDecorator() (node table, modes []string) {
	cone := table{"origin", []any{0, 0}, "observed", pick(g, "$spot", "$beacon"), "half_angle", pick(g, 45, 100)}
	switch roll := g.random.IntN(20); {
	case g.chance(g.scripted):
		return g.luaDecorator(), allModes
	case roll < 1:
		return table{"type", "If", "test", pick(g, "a and not b", "n > 0 or alarm", "own + n == 2")}, allModes
	case roll < 2:
		return table{"type", "Claim", "target", pick[any](g, places[0], "$spot", "$beacon"), "slots", pick(g, 1, 1, 2)}, allModes
	case roll < 7:
		return g.keyTest("Blackboard").with("notify", pick(g, "result_change", "value_change")), allModes
	case roll < 8:
		return table{"type", "CompareBBEntries", "a", "a", "b", pick(g, "b", "alarm"), "op", pick(g, "==", "!=")}, allModes
	case roll < 10:
		return cone.with("type", "ConeCheck", "direction", pick[any](g, "$spot", places[0]), "invert", g.chance(0.2)), allModes
	case roll < 12:
		return pick(g, cone.with("type", "KeepInCone"), table{"type", "TimeLimit", "seconds", g.seconds()}), []string{"self"}
	case roll < 16:
		return pick(g,
			table{"type", "Cooldown", "seconds", g.seconds(), "invert", g.chance(0.1)},
			g.tagCooldown("TagCooldown").with("activates", g.chance(0.8)),
		), []string{"none", "lower_priority", "lower_priority"}
	}
	return pick(g,
		table{"type", "ForceSuccess"},
		table{"type", "Invert"},
		table{"type", "Chance", "probability", pick[any](g, 0.3, 0.8, "$delay")},
		table{"type", "Score", "value", pick[any](g, 0, 3, "$n", "$pace")},
		table{"type", "Loop", "count", pick[any](g, 0, 2, 3, "$n"), "stop_on_failure", pick[any](g, false, true, "$a")},
		table{"type", "Retry", "count", pick[any](g, 1, 3, "$n")},
		table{"type", "Loop", "infinite", true, "timeout", pick(g, -1, 0.5)},
		g.keyTest("ConditionalLoop"),
		table{"type", "LoopUntil", "result", g.result()},
		g.tagCooldown("SetTagCooldown"),
	), []string{"none"}
}

func (g *generator) luaTask() table {
	name := pick(g, "Waiter", "Waiter", "SlowAborter", "SlowAborter", "Napper", "Listener", "Ticker")
	if g.calm && name == "Ticker" {
		name = "Napper"
	}
	return g.luaNode(name, "execute", "execute", "later", "later", "abort", "finished", "message").with("succeeds", g.chance(0.6))
}

func (g *generator) luaDecorator() table {
	name := pick(g, "Watcher", "Watcher", "Reminder", "Poller")
	if g.calm && name == "Poller" {
		name = "Watcher"
	}
	return g.luaNode(name, "check", "enter", "leave", "on", "off", "later").with("key", pick(g, "a", "b", "alarm"), "invert", g.chance(0.4))
}

func (g *generator) service() table {
	if g.chance(0.1) {
		return table{"type", "OnMessage", "message", pick(g, "ping", "done"), "into", "n"}
	}
	return g.luaNode(pick(g, "Pulse", "Pulse", "Dawdler"), "on", "off", "search", "later", "later", "later", "message").with(
		"interval", g.seconds(), "deviation", g.deviation(),
		"tick_on_search_start", g.chance(0.2), "restart_timer", g.chance(0.2))
}

// luaNode draws a node of classes.lua, which does a deed at one of the moments.
func (g *generator) luaNode(name string, moments ...string) table {
	deed := pick(g, "flip", "flip", "flip", "count", "turn", "hurry", "send", "send", "poke", "fail", "swap")
	if g.chance(g.unruly) {
		deed = pick(g, "stop", "restart", "restart", "reboot", "run", "run", "pause", "resume", "resume", "remove")
	}
	return table{"type", name, "seconds", g.seconds(), "moment", pick(g, moments...), "deed", deed, "abroad", g.chance(0.4)}
}

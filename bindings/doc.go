// Package bindings makes Lua classes into node types, and gives scripts bt, agent, world and
// self. It is not promised to games, which reach it through package btlua.
//
//	loading     scripts.go (for all hosts), runtime.go (for one, with bt), require.go
//	classes     class.go, declare.go, extend.go, wrap.go (with wrap.lua), hooks.go, query.go, mistakes.go,
//	            results.go (callbacks that return nothing)
//	running     node.go, self.go, wait.go
//	conditions  condition.go (read tracking), memo.go (answers that agents share), if.go
//	script API  agent.go, keys.go, focus.go, actor.go, world.go, world_query.go
//	the game    bridge.go, component.go, module.go, module_check.go, members.go (checks at load)
//	other mods  events.go, data.go, migrate.go
//	values      values.go, vector.go, views.go, arguments.go, show.go, inspect.go
//	limits      limits.go (budgets and quarantine), limits_load.go, audit*.go (memory that is kept),
//	            operate.go (figures and switches)
//	state       save.go, restore.go, reload.go, kept.go, version1.go
//	tools       driver.go (one interpreter for several hosts), debug*.go, observe.go (events, for the studio)
package bindings

// Package host compiles behaviour trees and runs agents on them, by Unreal
// Engine's rules. It knows nothing of Lua or of any file format.
//
// Package btlua loads mods into a [Library], which any number of hosts can
// share. A [Host] runs agents a frame at a time. A node [Type] says what its
// nodes do through [Hooks], each of which is given a [Context].
//
// A tree is not walked every frame. A task runs until something files a
// request. Once a frame the pending request is served by a search, which yields
// a plan: the next task, and the observers and services to switch on and off.
// The running task is aborted if need be, and the plan is committed.
//
// # The files
//
// What a game uses:
//
//	host.go           Host and its Options
//	agent.go          Agent and its state
//	lifecycle.go      spawning, commands such as Stop, and messages
//	keys.go           reading and writing keys
//	watch.go          telling their watchers
//	shared.go         the values of shared keys, also through a migration
//	shared_change.go  who hears of their changes
//	squad.go          the values of keys that squads share
//	claim*.go         Claim: its state, what an agent still holds, and who waits
//	pawn.go           what a pawn does for its agent, and pausing that
//	world.go          pawns, actors, and news from the world
//	actor_keys.go     clearing the keys that hold an actor which is gone
//	call.go           work of the game's that a node waits for
//	events.go         the trace
//	report.go         errors, warnings and logs
//	log.go            those for log/slog
//	profile.go        timing hooks
//
// What a node uses:
//
//	type.go     Type, Param, and the types that the executor carries out itself
//	hooks.go    Hooks
//	args.go     a node's arguments, and their checks
//	context.go  Context, and recovery from a hook's panic
//	run.go      which run of a task a kept Context names
//	game.go     the host's methods that take Go values
//	timer.go    ticks and alarms
//
// From a tree's definition to an agent's memory:
//
//	tree.go      Tree, Node and Library
//	compile*.go  nodes, keys and warnings
//	part.go      where one tree's nodes and keys lie in memory
//	shape.go     all the parts of one agent
//
// A frame, in the order in which a write leads to an abort:
//
//	frame.go         Step, and one agent's turn
//	scheduler.go     which agents are awake
//	budget.go        WorkPerFrame and slowed agents
//	condition.go     testing decorators, and kept answers
//	check_every.go   resting between polls
//	request.go       signals, and which request wins
//	search.go        finding the next task
//	repeat.go        running a branch again
//	review.go        a composite that changes its mind
//	interruption.go  what an abort has cut short
//	plan.go          the search's result, and its commit
//	task.go          starting, aborting and ending tasks, parallels and subtrees
//	attachment.go    switching services and observers on and off
//	executor.go      deferring what hooks do, to their own agent and to others
//
// Reloading and saving:
//
//	snapshot.go   an agent's state, and the layout that names its nodes and keys
//	migration.go  matching a layout with the present trees
//	rename.go     renamed_from: which key or node succeeds which
//	restore.go    rebuilding an agent from a snapshot
//	reload.go     moving all agents to another library
//	version1.go   replaying recordings of version 1
//
// For btlua's own packages, and not promised:
//
//	backend.go             Backend
//	backend_save.go        writing a save
//	backend_restore.go     reading one
//	backend_input.go       the inputs that a recording holds
//	backend_events.go      what scripts hear of as events
//	backend_monitor.go     hearing the executor's decisions
//	backend_operate.go     figures and switches for an operator
//	backend_stub.go        replacing a node's hooks in a test
//	backend_keys.go        quick ways to keys, for scripts
//	backend_key_names.go   the keys as a node names them
//	backend_declared.go    where keys are declared
//	backend_groups.go      squads, claims and calls, for the studio
//	backend_claims.go      a Claim's hooks and wording
//	backend_pawn.go        moves and focus, for package nodes
//	backend_describe.go    the nodes that have something to show
//	backend_context.go     a Context outside any hook
//	backend_expression.go  the keys that an If reads
package host

package bindings

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// luaType is a class as all hosts know it: which callbacks it has, and where each
// host's runtime keeps them.
type luaType struct {
	scripts   *Scripts
	index     int
	has       [callbackCount]bool
	polled    bool
	stateless bool
	mentions  []string // see class.mentions
}

func (c *class) nodeType(scripts *Scripts) *host.Type {
	s := &luaType{scripts: scripts, index: c.index, polled: c.polled, stateless: c.stateless()}
	s.mentions = c.mentions()
	for cb := range callbackCount {
		s.has[cb] = c.has(cb)
	}
	build := [...]func(*host.Args) host.Hooks{host.Task: s.task, host.Decorator: s.decorator, host.Service: s.service}[c.kind]
	t := &host.Type{Kind: c.kind, Mod: c.mod.name, Name: c.name, Doc: c.doc, Pos: c.pos, Params: c.params, Build: build}
	backend.SetVersion(t, c.mod.version)
	backend.SetConditionVersion(t, c.conditionVersion(s.polled))
	backend.SetWrappedBy(t, scripts.lineages[c.fullName()].wrappedBy())
	scripts.luaTypes[t] = s
	return t
}

// conditionVersion changes when an observer of the class must be tested again after an edit. One
// that is checked in every frame never needs that.
func (c *class) conditionVersion(polled bool) string {
	if polled || !c.has(performConditionCheck) {
		return "polled"
	}
	roots := []lua.LValue{c.table}
	for _, fn := range c.functions(performConditionCheck) {
		roots = append(roots, fn)
	}
	hash, names, complete := sandbox.HashReach(roots...)
	if !complete || names["require"] {
		version := c.mod.version
		for _, fn := range c.functions(performConditionCheck) {
			if m := c.rt.mods[c.modOf(fn)]; m != nil && m != c.mod {
				version += " " + m.version
			}
		}
		return version
	}
	return strconv.FormatUint(hash, 36)
}

// common returns the hooks that all kinds share.
func (s *luaType) common() host.Hooks {
	hooks := host.Hooks{Remembers: true, Describe: s.describeCall, Message: s.message, Cleanup: func(c host.Context) { s.node(c).cleanUp() }}
	if s.has[receiveTick] {
		hooks.Tick = func(c host.Context, dt float64) host.Status { return s.node(c).tick(dt) }
	}
	if !s.has[receiveMessage] {
		backend.HearsOnlyUntilAlarm(&hooks)
	}
	return hooks
}

// describeCall is describe, but names the function of the game's that the node waits for.
func (s *luaType) describeCall(c host.Context) string {
	text := s.describe(c)
	if n, _ := (*c.Memory()).(*node); n != nil && len(n.waits) > 0 && n.waits[0].game != nil {
		first, _, _ := strings.Cut(text, "\n")
		return "waits for " + n.waits[0].game.function + text[len(first):]
	}
	return text
}

// notice returns a hook that only calls a callback, or nil if there is none.
func (s *luaType) notice(cb callback) func(host.Context) {
	if !s.has[cb] {
		return nil
	}
	return func(c host.Context) { s.node(c).run(cb) }
}

// resumeWaits is the Alarm of tasks and services.
func (s *luaType) resumeWaits(c host.Context) host.Status { return s.node(c).resumeWaits() }

// dropWaits makes no node for an agent that has none.
func (s *luaType) dropWaits(c host.Context) {
	if n := s.site(c).own(c); n != nil {
		n.dropWaits()
	}
}

var resultNames = [...]lua.LValue{
	host.Running: lua.LString(host.Failed.String()), host.Succeeded: lua.LString(host.Succeeded.String()),
	host.Failed: lua.LString(host.Failed.String()), host.Aborted: lua.LString(host.Aborted.String()),
}

func (s *luaType) task(*host.Args) host.Hooks {
	hooks := s.common()
	hooks.Alarm = s.resumeWaits
	hooks.Await = func(c host.Context) host.Status { return s.node(c).resumeMoves() }
	if s.has[receiveExecute] || s.has[receiveTick] {
		hooks.Execute = func(c host.Context) host.Status {
			n := s.node(c)
			if n.class.plain[receiveExecute] == nil && !n.can(receiveExecute) && !n.can(receiveTick) {
				n.warnOfNoPawn(receiveExecute)
				n.warnOfNoPawn(receiveTick)
				return host.Failed
			}
			return n.status(receiveExecute, n.run(receiveExecute))
		}
	}
	if s.has[receiveAbort] {
		hooks.Abort = func(c host.Context) host.Status {
			n := s.node(c)
			if n.dropWaits(); !n.can(receiveAbort) {
				return host.Aborted
			}
			return n.status(receiveAbort, n.run(receiveAbort))
		}
	}
	hooks.Finished = func(c host.Context, result host.Status) {
		if s.dropWaits(c); s.has[receiveFinished] {
			s.node(c).run(receiveFinished, resultNames[result])
		}
	}
	return hooks
}

func (s *luaType) service(*host.Args) host.Hooks {
	hooks := s.common()
	hooks.Alarm = s.resumeWaits
	hooks.Activate, hooks.SearchStart = s.notice(receiveActivation), s.notice(receiveSearchStart)
	hooks.Deactivate = func(c host.Context) {
		if s.dropWaits(c); s.has[receiveDeactivation] {
			s.node(c).run(receiveDeactivation)
		}
	}
	return hooks
}

func (s *luaType) decorator(args *host.Args) host.Hooks {
	hooks := s.common()
	hooks.Enter = s.notice(receiveExecutionStart)
	hooks.Activate, hooks.Deactivate = s.notice(receiveObserverActivated), s.notice(receiveObserverDeactivated)
	if s.has[receiveExecutionFinish] {
		hooks.Leave = func(c host.Context, result host.Status) { s.node(c).run(receiveExecutionFinish, resultNames[result]) }
	}
	if s.has[calculateScore] {
		hooks.Score = func(c host.Context) float64 { return s.node(c).score() }
	}
	if !s.has[performConditionCheck] {
		return hooks
	}
	hooks.Condition = s.condition
	backend.SetRecall(&hooks, s.recall)
	backend.SetChangedBy(&hooks, s.changedBy)
	backend.SetReads(&hooks, s.mentions)
	hooks.Watch = args.Node().Args
	hooks.KeyChanged = func(c host.Context) host.Status {
		c.Check()
		return host.Running
	}
	hooks.Checks = s.polled
	return hooks
}

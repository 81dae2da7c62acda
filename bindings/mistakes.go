package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// These are the mistakes with super, wraps and events that would otherwise be silent, or show
// only in another mod's file.

// calls yields those of every file.
func (s *Scripts) calls(yield func(*compile.Calls) bool) {
	for _, m := range s.mods {
		for _, u := range m.usage {
			if !yield(&u.Calls) {
				return
			}
		}
	}
}

func (s *Scripts) anyCalls(test func(*compile.Calls) bool) bool {
	for calls := range s.calls {
		if test(calls) {
			return true
		}
	}
	return false
}

// checkEventNames warns only of near misses, since the game may raise any other name.
func (s *Scripts) checkEventNames(faults *fault.List) {
	known := slices.Clone(builtinEvents)
	for calls := range s.calls {
		known = append(known, calls.Raised...)
	}
	slices.Sort(known)
	known, searches := slices.Compact(known), 0
	for calls := range s.calls {
		for _, heard := range calls.Heard {
			name := heard.Field
			if _, raised := slices.BinarySearch(known, name); raised || searches == 10*maxSuggestions {
				continue
			}
			searches++
			if hint := fault.Suggest(name, known); hint != "" && !s.anyCalls(func(c *compile.Calls) bool { return c.MayRaise(name) }) {
				faults.Warnf("unknown-name", heard.Pos, "no mod raises the event %q%s", name, hint)
			}
		}
	}
}

// superCalls returns the calls of super that are written within the class's own functions.
func (c *class) superCalls(byFile map[string][]compile.SuperCall) (calls []compile.SuperCall) {
	for _, value := range Entries(c.table) {
		fn, _ := value.(*lua.LFunction)
		if ch := c.rt.entries[fn]; ch != nil {
			fn, _ = ch.own[max(slices.Index(ch.entries[:], fn), 0)].(*lua.LFunction)
		}
		if fn == nil || fn.Proto == nil {
			continue
		}
		for _, call := range byFile[fn.Proto.SourceName] {
			namesOther := call.Global != c.name && len(c.rt.namesakes[call.Global]) > 0
			if fn.Proto.LineDefined <= call.Pos.Line && call.Pos.Line <= fn.Proto.LastLineDefined && !namesOther {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// checkSuperCalls warns of the calls that cannot work, and notes for later those whose result is dropped.
func (rt *runtime) checkSuperCalls(faults *fault.List) {
	s, byFile := rt.scripts, map[string][]compile.SuperCall{}
	for calls := range s.calls {
		for _, call := range calls.Supers {
			byFile[call.Pos.File] = append(byFile[call.Pos.File], call)
		}
	}
	s.droppedSupers = map[classCallback]compile.SuperCall{}
	warned := map[compile.SuperCall]bool{}
	warn := func(call compile.SuperCall, format string, args ...any) {
		if !warned[call] {
			warned[call] = true
			faults.Warnf("bad-call", call.Pos, format, args...)
		}
	}
	for _, c := range rt.classes {
		if c.parent == nil {
			continue
		}
		inherited := func(name string) *lua.LFunction {
			value, _ := rt.field(c.parent, name, faults)
			fn, _ := value.(*lua.LFunction)
			return fn
		}
		for _, call := range c.superCalls(byFile) {
			cb, fn := callbackNamed(call.Field), inherited(call.Field)
			switch {
			case call.Colon && (cb < callbackCount || fn != nil && firstParameter(fn) == "self"):
				warn(call, "%s.super:%s passes the parent class as self; write %s.super.%s(self, ...)", call.Global, call.Field, call.Global, call.Field)
			case cb == callbackCount:
			case fn != nil:
				if call.Statement && c.finishesBy(cb) && !returnsValue(c.unwrapped(cb)) && returnsValue(c.parent.unwrapped(cb)) {
					s.droppedSupers[classCallback{c.index, cb}] = call
				}
			case c.parent.withPawn[cb] != nil:
				warn(call, "%s has no %s, only %s; override that, and call %s.super.%s(self, agent, pawn)", c.parent.name, cb, cb.withPawn(), call.Global, cb.withPawn())
			case c.parent.plain[cb] != nil:
				warn(call, "%s has no %s, only %s; call %s.super.%s without the pawn", c.parent.name, call.Field, cb, call.Global, cb)
			default:
				warn(call, "%s has no %s, so %s.super.%s is nil; leave the call out", c.parent.name, call.Field, call.Global, call.Field)
			}
		}
	}
}

// classCallback is a callback of the class with that index.
type classCallback struct {
	class    int
	callback callback
}

// returnsValue tells whether a function has any return with a value.
func returnsValue(fn *lua.LFunction) bool {
	if fn == nil || fn.Proto == nil {
		return false
	}
	code := compile.Code(fn.Proto)
	for pc := 0; pc < len(code); pc += compile.Instruction(code[pc]).Width(fn.Proto) {
		if i := compile.Instruction(code[pc]); i.Op() == lua.OP_TAILCALL || i.Op() == lua.OP_RETURN && i.B() != 1 {
			return true
		}
	}
	return false
}

// warnOfLostResult comes when a callback has returned nothing. It warns if a wrap or an override
// has dropped the task's result, and nothing else seems able to finish the task.
func (n *node) warnOfLostResult(ended call) {
	c, cb, w := n.class, ended.callback, ended.droppedBy
	if !c.finishesBy(cb) || n.finishing || len(n.waits) > 0 || n.context.Aborting() || n.can(receiveMessage) || cb == receiveExecute && n.can(receiveTick) {
		return
	}
	var failure *host.Failure
	fn := c.unwrapped(cb)
	if w != nil && (cb == receiveExecute || !returnsValue(w.fn)) { // a wrap of ReceiveTick may hold a result back for a while
		fn, failure = w.fn, failureAt("bad-result", w.pos, "%s drops the result of inner, so the task never finishes; write return inner(...)", w)
	} else if call, drops := n.rt.scripts.droppedSupers[classCallback{c.index, cb}]; drops && cb == receiveExecute {
		failure = failureAt("bad-result", call.Pos, "%s drops the result of its parent's %s, so the task never finishes; write return %s.super.%s(...)", c.name, call.Field, call.Global, call.Field)
	}
	if failure == nil || fn.Proto != nil && slices.Contains(stringsOf(nil, fn.Proto), "FinishExecute") ||
		n.rt.scripts.anyCalls(func(c *compile.Calls) bool { return c.FinishesOthers }) {
		return
	}
	n.context.Warn(failure)
}

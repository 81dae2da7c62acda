package bindings

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// A wrapped callback's field in its class holds a function of wrap.lua, which runs the wraps and
// then the callback. So subclasses and super reach it as they would the callback.

// Bounds on the wraps of all mods, and of one callback of one class.
const (
	maxWraps      = 20000
	maxWrapsOfOne = 100
)

//go:embed wrap.lua
var wrapSource string

var wrapCode = sync.OnceValue(func() sandbox.Builtin { return sandbox.CompileBuiltin(wrapSource) })

// wrapEnv stands for a mod in the names of what wrap.lua makes. No mod can have this name.
const wrapEnv = ":wraps"

// wrap is one call of bt.wrap.
type wrap struct {
	mod             *modState
	class, callback string // as they were given
	fn              *lua.LFunction
	pos             diag.Pos

	// name is the same in every load, whatever other mods there are. It is the wrap's name as a payer.
	name  string
	chain *chain
	// overruns counts the agents on which it has overrun its budget.
	overruns int
	// allocated counts the bytes that it has made or written since the last audit, lastly in the node last.
	allocated int64
	last      *node
}

// chain is the wraps of one callback of one class.
type chain struct {
	class    *class
	callback callback
	wraps    []*wrap // outermost first
	// Each pair is for the callback and its AI twin: what is wrapped, what the class's own fields
	// held, and what they hold now.
	wrapped, entries [2]*lua.LFunction
	own              [2]lua.LValue
	// table is the chain as wrap.lua reads it. A call keeps the one with which it began, so one that
	// waits across an edit or a change of mods runs no wrap twice.
	table *lua.LTable
}

// wrapping is a runtime's wraps.
type wrapping struct {
	wraps       []*wrap
	wrapsByName map[string]*wrap
	chains      map[string]*chain
	// entries finds a chain by a function that stands in a class for it.
	entries map[*lua.LFunction]*chain
	env     *sandbox.Env
}

// wrapper makes bt.wrap(class, callback, function).
func (rt *runtime) wrapper(m *modState) lua.LGFunction {
	return func(L *lua.LState) int {
		args := rt.args(L, "bt.wrap")
		w := &wrap{mod: m, class: args.Text(1), callback: args.Text(2)}
		w.fn, _ = L.Get(3).(*lua.LFunction)
		switch {
		case w.fn == nil:
			args.Wrong(3, "function")
		case !rt.loading:
			rt.vm.Fail(L, "bad-call", "bt.wrap works only while the mod loads: call it at the top of a file in nodes/")
		case len(rt.wraps) >= maxWraps:
			rt.vm.Fail(L, "limit", "there are more than %d wraps, which is the limit", maxWraps)
		}
		rt.vm.Charge(L, 100, 1000)
		w.pos.File, w.pos.Line = rt.vm.Where(L)
		rt.wraps = append(rt.wraps, w)
		return 0
	}
}

// finishWraps comes when a mod's files have run, since a class may be in a later file.
func (rt *runtime) finishWraps(wraps []*wrap, faults *fault.List) {
	lists := map[string]*lua.LTable{}
	for _, w := range wraps {
		if err := rt.addWrap(w); err != nil {
			rt.classFault(faults, w.mod, w.pos, w.class, err)
			continue
		}
		// As an item of a list, the function is known by its code when another is added before it.
		of := "the wraps of " + w.chain.key()
		if lists[of] == nil {
			lists[of] = rt.vm.Table(1, 0)
			rt.loaded.Add(w.mod.name, of, lists[of])
		}
		lists[of].Append(w.fn)
		w.name = fmt.Sprintf("wrap %d by %s of %s", lists[of].Len(), w.mod.name, w.chain.key())
		rt.wrapsByName[w.name] = w
	}
}

func (rt *runtime) addWrap(w *wrap) error {
	cb := callbackNamed(w.callback)
	has := func(c *class) bool { return cb < callbackCount && callbacks[cb].of.has(c.kind) }
	c, err := rt.findClass(w.mod, w.class, nil, has)
	if err != nil {
		return err
	}
	if !has(c) {
		own := callbackNames(func(k kinds) bool { return k.has(c.kind) })
		return fault.New("bad-class", "cannot wrap %.60q of %s: a %s has no such callback%s", w.callback, w.class, kindName(c.kind), fault.Suggest(w.callback, own))
	}
	if rt.chains == nil {
		rt.chains, rt.wrapsByName, rt.entries = map[string]*chain{}, map[string]*wrap{}, map[*lua.LFunction]*chain{}
	}
	ch := &chain{class: c, callback: cb}
	if known := rt.chains[ch.key()]; known != nil {
		ch = known
	} else {
		rt.chains[ch.key()], c.chains = ch, append(c.chains, ch)
	}
	if len(ch.wraps) == maxWrapsOfOne {
		return fault.New("limit", "%s:%s has more than %d wraps, which is the limit", c.name, cb, maxWrapsOfOne)
	}
	w.chain, ch.wraps = ch, slices.Insert(ch.wraps, 0, w)
	return nil
}

// callbackNamed takes either spelling, and returns callbackCount for any other name.
func callbackNamed(name string) (cb callback) {
	for cb < callbackCount && !slices.Contains(cb.spellings(), name) {
		cb++
	}
	return cb
}

// spellings returns the callback's name, and then its twin's if it has one.
func (cb callback) spellings() []string {
	if twin := cb.withPawn(); twin != "" {
		return []string{cb.String(), twin}
	}
	return []string{cb.String()}
}

func (ch *chain) key() string { return ch.class.fullName() + "." + ch.callback.String() }

func (w *wrap) takesPawn() bool { return w.callback != w.chain.callback.String() }

func (w *wrap) String() string {
	return fmt.Sprintf("the wrap of %s:%s", w.chain.class.name, w.callback)
}

// link puts a chain in the place of its callback.
func (rt *runtime) link(ch *chain, faults *fault.List) {
	c := ch.class
	ch.wrapped[0], ch.wrapped[1] = rt.twins(c, ch.callback, faults)
	if rt.env == nil {
		rt.env = rt.loaded.RunBuiltin(wrapEnv, wrapCode(), rt.wrapGlobals())
	}
	made, _ := rt.vm.Call(rt.env.Get("entries").(*lua.LFunction), lua.LString(ch.key()))
	for i, name := range ch.callback.spellings() {
		ch.own[i] = c.table.RawGetString(name)
		wraps := slices.ContainsFunc(ch.wraps, func(w *wrap) bool { return w.callback == name })
		if made == lua.LNil || ch.wrapped[i] == nil && !wraps {
			continue
		}
		entry := made.(*lua.LTable).RawGetInt(i + 1).(*lua.LFunction)
		ch.entries[i], rt.entries[entry] = entry, ch
		rt.loaded.AddStandIn(wrapEnv, c.fullName()+"."+name, entry, ch.own[i])
	}
	ch.install(true)
}

// install puts the chain in its class's fields, or else what those held before.
func (ch *chain) install(on bool) {
	for i, name := range ch.callback.spellings() {
		switch {
		case ch.entries[i] == nil:
		case on:
			sandbox.FillField(ch.class.table, name, ch.entries[i])
		default:
			sandbox.FillField(ch.class.table, name, ch.own[i])
		}
	}
}

// useKeptWraps is the part of useKeptObjects for wraps.
func (rt *runtime) useKeptWraps() {
	clear(rt.entries)
	for _, ch := range rt.chains {
		for i := range ch.entries {
			ch.wrapped[i], ch.entries[i] = sandbox.Current(rt.loaded, ch.wrapped[i]), sandbox.Current(rt.loaded, ch.entries[i])
			if ch.entries[i] != nil {
				rt.entries[ch.entries[i]] = ch
			}
		}
		for _, w := range ch.wraps {
			w.fn = sandbox.Current(rt.loaded, w.fn)
		}
		ch.table = nil
	}
}

// chainsBehind lists the chains that a function of a class stands for, the outermost first, and
// returns the function within them all, or nil.
func (rt *runtime) chainsBehind(fn *lua.LFunction, twin int) (chains []*chain, within *lua.LFunction) {
	for ch := rt.entries[fn]; ch != nil && !slices.Contains(chains, ch); ch = rt.entries[fn] {
		chains, fn = append(chains, ch), cmp.Or(ch.wrapped[twin], ch.wrapped[1-twin])
	}
	return chains, fn
}

// unwrapped returns the function that a mod wrote for a callback, or else its innermost wrap.
func (c *class) unwrapped(cb callback) *lua.LFunction {
	chains, fn := c.rt.chainsBehind(cmp.Or(c.plain[cb], c.withPawn[cb]), 0)
	if fn == nil && len(chains) > 0 {
		wraps := chains[len(chains)-1].wraps
		return wraps[len(wraps)-1].fn
	}
	return fn
}

// wraps lists the wraps of a callback, with those that the class inherits.
func (c *class) wraps(cb callback) (wraps []*wrap) {
	for twin, fn := range [...]*lua.LFunction{c.plain[cb], c.withPawn[cb]} {
		chains, _ := c.rt.chainsBehind(fn, twin)
		for _, ch := range chains {
			if !slices.Contains(wraps, ch.wraps[0]) {
				wraps = append(wraps, ch.wraps...)
			}
		}
	}
	return wraps
}

// functions lists what a callback may run: its twins and its wraps, and those of the class's ancestors.
func (c *class) functions(cb callback) (all []*lua.LFunction) {
	for ; c != nil; c = c.parent {
		for twin, fn := range [...]*lua.LFunction{c.plain[cb], c.withPawn[cb]} {
			if _, fn = c.rt.chainsBehind(fn, twin); fn != nil {
				all = append(all, fn)
			}
		}
		for _, w := range c.wraps(cb) {
			all = append(all, w.fn)
		}
	}
	return all
}

// chainTable returns a chain as wrap.lua has it.
func (rt *runtime) chainTable(ch *chain) *lua.LTable {
	if ch.table != nil {
		return ch.table
	}
	t := rt.vm.Table(len(ch.wraps), 8)
	for _, w := range ch.wraps {
		item := rt.vm.Table(0, 3)
		sandbox.FillField(item, "name", lua.LString(w.name))
		sandbox.FillField(item, "fn", w.fn)
		sandbox.FillField(item, "ai", lua.LBool(w.takesPawn()))
		t.Append(item)
	}
	for i, name := range [...]string{"plain", "ai"} {
		if ch.wrapped[i] != nil {
			sandbox.FillField(t, name, ch.wrapped[i])
		}
	}
	sandbox.FillField(t, "mark", lua.LString("within "+ch.key()))
	sandbox.FillField(t, "needs_pawn", lua.LBool(slices.ContainsFunc(ch.wraps, (*wrap).takesPawn) || ch.wrapped[0] == nil && ch.wrapped[1] != nil))
	sandbox.FillField(t, "is_condition", lua.LBool(ch.callback == performConditionCheck))
	sandbox.FillField(t, "finishes", lua.LBool(ch.class.finishesBy(ch.callback)))
	switch ch.callback { // so that a wrap which only passes the call on changes nothing
	case performConditionCheck, receiveAbort:
		sandbox.FillField(t, "default", lua.LTrue)
	case calculateScore:
		sandbox.FillField(t, "default", lua.LNumber(0))
	}
	if types := ch.resultTypes(); types != nil {
		wants := rt.vm.Table(0, len(types))
		for _, name := range types {
			sandbox.FillField(wants, name, lua.LTrue)
		}
		sandbox.FillField(t, "wants", wants)
	}
	ch.table = t
	return t
}

// resultTypes lists the types that a wrap may return. It is nil if any will do.
func (ch *chain) resultTypes() []string {
	switch cb := ch.callback; {
	case ch.class.finishesBy(cb):
		return []string{"boolean", "nil"}
	case cb == calculateScore:
		return []string{"number"}
	case cb == testItem:
		return []string{"number", "boolean", "nil"}
	case cb == provideItems:
		return []string{"table", "nil"}
	}
	return nil
}

// wrapGlobals gives wrap.lua its functions. Those that are not pure keep a condition from being cached.
func (rt *runtime) wrapGlobals() map[string]lua.LValue {
	// A call that has waited across a reload may name a wrap that is gone.
	about := func(f func(L *lua.LState, w *wrap)) lua.LValue {
		return rt.vm.Function(func(L *lua.LState) int {
			if w := rt.wrapsByName[L.ToString(1)]; w != nil {
				f(L, w)
			}
			return 0
		})
	}
	return map[string]lua.LValue{
		"chain_of": rt.vm.Pure(func(L *lua.LState) int {
			ch := rt.chains[L.ToString(1)]
			if ch == nil {
				rt.vm.Fail(L, "code-changed", "this function stood for the wraps of the %s, which are gone", L.ToString(1))
			}
			return give(L, rt.chainTable(ch))
		}),
		"barred": rt.vm.Pure(func(L *lua.LState) int {
			w, n := rt.wrapsByName[L.ToString(1)], rt.call.node
			return give(L, lua.LBool(w == nil || w.quarantined() || n != nil && slices.Contains(n.barredWraps, w.name)))
		}),
		"skipped": rt.vm.Function(func(*lua.LState) int { return 0 }),
		"misuse": rt.vm.Function(func(L *lua.LState) int {
			rt.vm.Fail(L, "bad-argument", "inner needs self and the agent; pass them on, as in inner(self, agent)")
			return 0
		}),
		"changed": about(func(_ *lua.LState, w *wrap) {
			if n := rt.call.node; n != nil && rt.call.callback == performConditionCheck {
				n.adopt()
				n.changedBy = w.mod.name
			}
		}),
		"dropped": about(func(_ *lua.LState, w *wrap) { rt.call.droppedBy = cmp.Or(rt.call.droppedBy, w) }),
		"blame":   about(func(L *lua.LState, w *wrap) { rt.blame(L, w, *rt.vm.Caught()) }),
		"wrong_result": about(func(L *lua.LState, w *wrap) {
			rt.blame(L, w, sandbox.Error{
				Code:    "bad-result",
				Message: fmt.Sprintf("%s must return a %s, not a %s", w, strings.Join(w.chain.resultTypes(), " or "), typeName(L.Get(2))),
			})
		}),
	}
}

// blame reports the failure of a wrap. The call goes on without it.
func (rt *runtime) blame(L *lua.LState, w *wrap, err sandbox.Error) {
	if err.File == "" {
		err.File, err.Line, err.Mod = w.pos.File, w.pos.Line, w.mod.name
	}
	n, failure := rt.call.node, failureIn(rt.call.node, &err)
	switch {
	case n == nil: // it was a script that called the callback
		rt.vm.Rethrow(L, &err)
	case err.Overrun:
		failure.Message = fmt.Sprintf("%s %s", w, err.Message)
		n.quarantineWrap(w, ofNode, failure)
	default:
		n.context.Error(failure)
	}
}

func (w *wrap) quarantined() bool {
	return w.overruns >= quarantineAfter || w.mod.quarantined || w.mod.off
}

// quarantineWrap is quarantine for a wrap, which is left out from now on.
func (n *node) quarantineWrap(w *wrap, r scope, failure *host.Failure) {
	n.adopt()
	n.barredWraps = append(n.barredWraps, w.name)
	w.overruns++
	consequence := "it is left out for this agent"
	switch {
	case r == ofMod:
		w.mod.quarantined, consequence = true, fmt.Sprintf("the wraps of the mod %q are left out, and its script nodes fail at once", w.mod.name)
	case r == ofClass || w.quarantined():
		w.overruns, consequence = quarantineAfter, "it is left out for every agent"
	}
	failure.Mod = w.mod.name
	n.reportQuarantine(w.mod, w.String(), failure, consequence)
}

// chargeWraps counts what the wraps in a callback have cost against the limits of their own mods.
func (n *node) chargeWraps(bills []sandbox.Bill) {
	rt := n.rt
	for _, bill := range bills {
		w := rt.wrapsByName[bill.Payer]
		if w == nil {
			continue
		}
		n.context.Spend(bill.Instructions)
		w.allocated, w.last = w.allocated+bill.Bytes, n
		rt.headroom -= bill.Bytes
		if failure := rt.chargeMod(w.mod, bill.Cost); failure != nil {
			failure.Pos = w.pos
			n.quarantineWrap(w, ofMod, failure)
		}
	}
}

// hoardingWrap returns the wrap to blame for an account that is over its limit, in place of a
// node, which may be nil: one that has allocated more than the node's class, or any of the
// account's mod if the node is another's.
func (rt *runtime) hoardingWrap(a *account, culprit *node) (worst *wrap) {
	var ofClass int64
	for _, n := range rt.all {
		if culprit != nil && n.class == culprit.class {
			ofClass += n.allocated + n.written
		}
	}
	for _, w := range rt.wraps {
		if w.last == nil || w.last.removed || w.quarantined() || worst != nil && w.allocated <= worst.allocated {
			continue
		}
		own, more := a == &w.mod.account, w.allocated > ofClass
		if own && (more || culprit != nil && culprit.class.mod != w.mod) || more && (a == &rt.boards || culprit != nil && w.last.class == culprit.class) {
			worst = w
		}
	}
	return worst
}

// changedBy is a decorator's hook that names the mod whose wrap changed its last answer.
func (s *luaType) changedBy(c host.Context) string {
	if site, _ := (*c.Cache()).(*site); site != nil && site.own(c) != nil {
		return site.own(c).changedBy
	}
	return ""
}

// wrappedBy lists the mods that wrap any callback, each once.
func (l Lineage) wrappedBy() (mods []string) {
	for _, w := range l.Wraps {
		if !slices.Contains(mods, w.Mod) {
			mods = append(mods, w.Mod)
		}
	}
	return mods
}

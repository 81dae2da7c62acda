package bindings

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// inspector writes values much as a script would, on one line. It runs no script, and makes no
// Lua values, so it leaves the run as it was.
type inspector struct {
	maxBytes, maxDepth int
	// rt, if set, knows selves. at is the node whose names for keys are used, or nil.
	rt *runtime
	at *node
	// payer, if set, is charged for the work.
	payer *lua.LState

	host *host.Host // of the keys that are being written
	out  []byte
	open []any // the tables that are being written, outermost first
}

// inspectCost is how many instructions a script is charged for each value that is written.
const inspectCost = 30

// inspect is bt.inspect(value).
func (rt *runtime) inspect(L *lua.LState) int {
	in := inspector{maxBytes: 8000, maxDepth: 16, rt: rt, at: rt.call.node, payer: L}
	text := in.text(L.Get(1))
	rt.vm.Charge(L, int64(len(text)/4), int64(16+len(text)))
	return give(L, lua.LString(text))
}

// maxShownBytes bounds the bytes of a value that is shown.
const maxShownBytes = 600

// Show is bt.inspect in short, for messages.
func Show(v lua.LValue) string { return (&inspector{maxBytes: maxShownBytes, maxDepth: 5}).text(v) }

// maxLocals bounds the locals of one error. Those that were declared last are kept.
const maxLocals = 24

// LocalsOf returns an error's locals, with their values in short.
func LocalsOf(err *sandbox.Error) []trace.Local { return localsAt(nil, err) }

// localsAt takes the node whose callback failed, or nil.
func localsAt(n *node, err *sandbox.Error) (locals []trace.Local) {
	in := inspector{maxBytes: 120, maxDepth: 2, at: n}
	for _, v := range err.Locals[max(0, len(err.Locals)-maxLocals):] {
		locals = append(locals, trace.Local{Name: fault.Clip(v.Name, in.maxBytes), Value: in.text(v.Value)})
	}
	return locals
}

func (in *inspector) text(v lua.LValue) string {
	in.out = in.out[:0]
	in.write(v)
	return fault.Clip(string(in.out), in.maxBytes)
}

func (in *inspector) add(text string) { in.out = append(in.out, text...) }

func (in *inspector) charge() {
	if in.payer != nil {
		in.rt.vm.Charge(in.payer, inspectCost, 0)
	}
}

// write takes a lua.LValue or a blackboard.Value.
func (in *inspector) write(v any) {
	in.charge()
	switch v := v.(type) {
	case blackboard.Value:
		in.writeStored(v)
	case lua.LString:
		in.out = strconv.AppendQuote(in.out, string(v[:min(len(v), in.maxBytes)]))
	case lua.LNumber:
		n := float64(v)
		text := sandbox.FormatNumber(n)
		if back, _ := strconv.ParseFloat(text, 64); back != n && !math.IsNaN(n) { // or two that differ could look alike
			text = strconv.FormatFloat(n, 'g', -1, 64)
		}
		in.add(text)
	case lua.LBool:
		in.add(v.String())
	case *lua.LTable:
		owner := in.ownerOf(v)
		if owner != nil {
			in.add(owner.class.name + " ")
		}
		in.writeTable(v, in.fields(ContentOf(v), owner))
	case lua.LValue:
		in.writeObject(v)
	}
}

func (in *inspector) writeObject(v lua.LValue) {
	value, _ := userValue[any](v)
	switch value := value.(type) {
	case *vector:
		in.writeStored(blackboard.VectorValue(value.Vec))
	case *actor:
		in.add("actor " + value.name)
	case *agent:
		in.add("agent " + strconv.Itoa(value.ID()))
	case *componentRef:
		in.add("component " + value.name)
	case *board:
		in.host = value.Host()
		in.writeTable(value, func(yield func(key, item any) bool) {
			for name, ref := range keysAfter(value.Agent, in.at, lua.LNil) {
				if in.charge(); !isNil(ref.Get()) && !yield(lua.LString(name), ref.Get()) {
					return
				}
			}
		})
	default:
		in.add(typeName(v))
	}
}

// writeStored writes the value of a key or a parameter as a script would see it.
func (in *inspector) writeStored(v blackboard.Value) {
	switch v.Type() {
	case blackboard.Bool:
		in.write(lua.LBool(v.Bool()))
	case blackboard.Int, blackboard.Float:
		in.write(lua.LNumber(v.Number()))
	case blackboard.String, blackboard.Enum, blackboard.Class:
		in.write(lua.LString(v.Text()))
	case blackboard.Vector:
		in.add("vector " + v.String())
	case blackboard.Actor:
		in.add("actor " + in.host.ActorName(v.Actor()))
	case blackboard.Tags:
		in.writeTable(new(int), func(yield func(key, item any) bool) {
			for i, tag := range v.Tags() {
				if !yield(lua.LNumber(i+1), lua.LString(tag)) {
					return
				}
			}
		})
	case blackboard.Table:
		in.writeTable(v.Data(), storedItems(v.Data()))
	case blackboard.Object:
		switch object := v.Object().(type) {
		case lua.LValue:
			in.write(object)
		case *host.Agent:
			in.add("agent " + strconv.Itoa(object.ID()))
		default:
			in.add("object")
		}
	default:
		in.add("nil")
	}
}

func storedItems(data *blackboard.Data) iter.Seq2[any, any] {
	return func(yield func(key, item any) bool) {
		for i, item := range data.List {
			if !isNil(item) && !yield(lua.LNumber(i+1), item) {
				return
			}
		}
		for _, e := range data.Entries {
			var key any = e.Key
			if e.Key.Type() == blackboard.String {
				key = lua.LString(e.Key.Text())
			}
			if !yield(key, e.Value) {
				return
			}
		}
	}
}

// ownerOf returns the node whose self a table is, or nil.
func (in *inspector) ownerOf(table *lua.LTable) *node {
	switch {
	case in.at != nil && table == &in.at.self:
		return in.at
	case in.rt != nil:
		return in.rt.nodes[table]
	}
	return nil
}

// fields yields a table's entries and then, if it is the self of owner, the parameters that they do not hide.
func (in *inspector) fields(table *lua.LTable, owner *node) iter.Seq2[any, any] {
	entries := sandbox.Entries(table)
	if in.payer != nil {
		entries = sandbox.Pairs(in.payer, table)
	}
	return func(yield func(key, item any) bool) {
		for key, item := range entries {
			if !yield(key, item) {
				return
			}
		}
		if owner == nil || owner.fixed == nil {
			return
		}
		for _, p := range owner.class.params {
			name := lua.LString(p.Name)
			var item any = owner.fixed.RawGetString(p.Name)
			if arg := owner.keyed[name]; arg != nil {
				in.host, item = owner.context.Host(), arg.Value(owner.context)
			}
			if item != lua.LNil && table.RawGetString(p.Name) == lua.LNil && !yield(name, item) {
				return
			}
		}
	}
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z_]\w{0,80}$`)
	keywords  = strings.Fields("and break do else elseif end false for function if in local nil not or repeat return then true until while")
)

// writeTable knows a table that contains itself by id.
func (in *inspector) writeTable(id any, entries iter.Seq2[any, any]) {
	switch {
	case slices.Contains(in.open, id):
		in.add("<cycle>")
		return
	case len(in.open) == in.maxDepth:
		in.add("{ ... }")
		return
	}
	in.open = append(in.open, id)
	defer func() { in.open = in.open[:len(in.open)-1] }()
	before, next := "{ ", lua.LNumber(1)
	for key, item := range entries {
		if len(in.out) > in.maxBytes {
			return
		}
		in.add(before)
		before = ", "
		switch name, _ := key.(lua.LString); {
		case key == next:
			next++
		case plainName.MatchString(string(name)) && !slices.Contains(keywords, string(name)):
			in.add(string(name) + " = ")
		default:
			in.add("[")
			in.write(key)
			in.add("] = ")
		}
		in.write(item)
	}
	if before == "{ " {
		in.add("{}")
	} else {
		in.add(" }")
	}
}

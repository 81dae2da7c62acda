package bindings

import (
	"errors"
	"iter"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// Bounds on a table that goes into a key or a message.
const (
	maxTableDepth = 32
	maxTableBytes = 16 << 20 // as blackboard.Value.Size counts them
)

var (
	errTableTooDeep = fault.New("limit", "the table contains itself, or is nested more than %d deep", maxTableDepth)
	errTableTooBig  = fault.New("limit", "the table takes more than %d MiB, which is the limit", maxTableBytes>>20)
)

const readOnly = "this table is read-only, since it is a copy of a key, a prop, a parameter, a message or a value of the game's; " +
	"change a bt.copy of it, and assign that"

// object is a game's value. Scripts see only what the game has exposed of it.
type object struct{ value any }

func (object) LuaType() string { return "object" }

func (rt *runtime) toLua(v blackboard.Value) lua.LValue {
	switch v.Type() {
	case blackboard.Bool:
		return lua.LBool(v.Bool())
	case blackboard.Int, blackboard.Float:
		return rt.vm.Number(v.Number())
	case blackboard.String, blackboard.Enum, blackboard.Class:
		return lua.LString(v.Text())
	case blackboard.Vector:
		return rt.newVector(v.Vec())
	case blackboard.Actor:
		return rt.actorOf(v.Actor())
	case blackboard.Tags:
		return rt.vm.View(rt.listOfTags(v), readOnly, v)
	case blackboard.Table:
		return rt.view(v)
	case blackboard.Object:
		return rt.objectToLua(v.Object())
	}
	return lua.LNil
}

func (rt *runtime) objectToLua(value any) lua.LValue {
	switch value := value.(type) {
	case lua.LValue:
		return value
	case *host.Agent:
		return rt.agentValue(value)
	}
	return rt.vm.UserData(object{value}, rt.objectMeta)
}

// read is toLua for a running script, which pays for the copy.
func (rt *runtime) read(L *lua.LState, v blackboard.Value) lua.LValue {
	switch v.Type() {
	case blackboard.Tags:
		rt.chargeFor(L, v)
	case blackboard.Table:
		if rt.views.recent[v.Data()] == nil {
			rt.chargeFor(L, v)
		}
	case blackboard.Vector:
		rt.vm.Charge(L, 0, vectorBytes)
	}
	return rt.toLua(v)
}

func (rt *runtime) chargeFor(L *lua.LState, v blackboard.Value) {
	rt.vm.Charge(L, int64(v.Size()/32), int64(v.Size()))
}

// ContentOf returns a table, or the table that a read-only view shows, or nil.
func ContentOf(v lua.LValue) *lua.LTable {
	if content, _, isView := sandbox.ViewOf(v); isView {
		return content
	}
	table, _ := v.(*lua.LTable)
	return table
}

// Entries yields a table's entries in the order of pairs.
func Entries(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	if table == nil {
		return func(func(key, value lua.LValue) bool) {}
	}
	return sandbox.Entries(table)
}

// fromLua copies a script's value. If it is wanted as an object, a table or a
// function is kept by identity.
func (rt *runtime) fromLua(L *lua.LState, v lua.LValue, wanted blackboard.Type) (blackboard.Value, error) {
	switch v := v.(type) {
	case lua.LNumber:
		return blackboard.FloatValue(float64(v)), nil
	case *lua.LTable, *lua.LFunction:
		if wanted == blackboard.Object {
			return blackboard.ObjectValue(v), nil
		}
	case *lua.LUserData:
		if _, isComponent := v.Value.(*componentRef); isComponent && wanted == blackboard.Object {
			return blackboard.ObjectValue(v), nil
		}
	}
	c := copier{rt: rt, L: L}
	return c.value(v, 0)
}

// copier turns Lua values into plain data, within the bounds on tables.
type copier struct {
	rt    *runtime
	L     *lua.LState
	bytes int
	// stripped is set once it has warned of a metatable.
	stripped bool
}

func (c *copier) value(v lua.LValue, depth int) (value blackboard.Value, err error) {
	switch v := v.(type) {
	case *lua.LNilType:
	case lua.LBool:
		value = blackboard.BoolValue(bool(v))
	case lua.LNumber:
		value = blackboard.FloatValue(float64(v))
	case lua.LString:
		value = blackboard.StringValue(string(v))
	case *lua.LTable:
		_, tag, _ := sandbox.ViewOf(v)
		var unchanged bool
		if value, unchanged = tag.(blackboard.Value); !unchanged {
			return c.table(ContentOf(v), depth+1)
		}
	case *lua.LUserData:
		value, err = userDataValue(v)
	default:
		err = fault.New("wrong-type", "a %s is not plain data; only an object key can hold one", typeName(v))
	}
	if err == nil && depth+value.Depth() > maxTableDepth {
		err = errTableTooDeep
	}
	return value, errors.Join(err, c.count(value.Size()))
}

// plainValueBytes is the size of a value that holds no text or items.
var plainValueBytes = blackboard.Value{}.Size()

// chargeCopy pays for copying, comparing and tracing a value.
func (rt *runtime) chargeCopy(L *lua.LState, bytes int) {
	rt.vm.Charge(L, int64(bytes/32), 0)
	rt.noteWritten(int64(bytes))
}

func (c *copier) count(bytes int) error {
	c.rt.chargeCopy(c.L, bytes)
	if c.bytes += bytes; c.bytes > maxTableBytes {
		return errTableTooBig
	}
	return nil
}

func userDataValue(v *lua.LUserData) (blackboard.Value, error) {
	switch value := v.Value.(type) {
	case *vector:
		return blackboard.VectorValue(value.Vec), nil
	case *actor:
		return blackboard.ActorValue(value.id), nil
	case *agent:
		return blackboard.ObjectValue(value.Agent), nil
	case object:
		return blackboard.ObjectValue(value.value), nil
	}
	return blackboard.Value{}, fault.New("wrong-type", "a %s is not plain data", typeName(v))
}

func (c *copier) table(t *lua.LTable, depth int) (blackboard.Value, error) {
	if depth > maxTableDepth {
		return blackboard.Value{}, errTableTooDeep
	}
	if n := c.rt.call.node; n != nil && t.Metatable.Type() == lua.LTTable && !c.stripped && !c.rt.replaysVersion1() {
		c.stripped = true
		var at diag.Pos
		at.File, at.Line = c.rt.vm.Where(c.L)
		n.context.Warn(failureAt("state-lost", at, "the table is copied as plain data, so it loses its metatable and the methods that it has from there; "+
			"keep an instance in self or in an object key, or assign a bt.copy of it if the data is all that you need"))
	}
	var list []blackboard.Value
	var rest []blackboard.Entry
	for key, item := range sandbox.Pairs(c.L, t) {
		c.rt.vm.Charge(c.L, 8, 96)
		value, err := c.value(item, depth)
		if err != nil {
			return blackboard.Value{}, err
		}
		if key == lua.LNumber(len(list)+1) {
			list = append(list, value)
			continue
		}
		name, err := c.value(key, maxTableDepth)
		const keyTypes = blackboard.Bool | blackboard.Number | blackboard.String | blackboard.Actor
		if name.Type()&keyTypes == 0 {
			err = fault.New("wrong-type", "plain data cannot have a %s as a table's key", typeName(key))
		}
		if err != nil {
			return blackboard.Value{}, err
		}
		rest = append(rest, blackboard.Entry{Key: name, Value: value})
	}
	return blackboard.TableValue(list, rest), c.count(plainValueBytes)
}

// member serves the rest of an __index: it returns the method that was asked
// for, or raises an error that suggests one of the methods or fields.
func (rt *runtime) member(L *lua.LState, owner string, methods *lua.LTable, fields ...string) lua.LValue {
	method := methods.RawGet(L.Get(2))
	if method == lua.LNil {
		rt.refuseMember(L, owner, methods, slices.Clone(fields))
	}
	return method
}

func (rt *runtime) refuseMember(L *lua.LState, owner string, methods *lua.LTable, known []string) {
	name := ShowKey(L.Get(2))
	for method := range Entries(methods) {
		known = append(known, method.String())
	}
	rt.vm.Fail(L, rt.fieldErrorCode(L, "unknown-field"), "%s has no field %.80q%s", owner, name, fault.Suggest(name, known))
}

// ShowKey gives a table's key for an error, without an address.
func ShowKey(key lua.LValue) string {
	switch key.(type) {
	case lua.LString, lua.LNumber, lua.LBool:
		return key.String()
	}
	return typeName(key)
}

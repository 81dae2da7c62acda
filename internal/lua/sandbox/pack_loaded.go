package sandbox

import (
	"cmp"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

// AddLoaded has Flush write the load-time objects that have state, or that tostring has numbered.
func (p *Packer) AddLoaded() error {
	discard := p.scratch.Sibling()
	for _, x := range p.loaded.list {
		if x.written == nil && x.madeBy == 0 && p.loaded.vm.serials.known(x.object) == 0 && !x.state {
			continue
		}
		if _, met := p.numbers[x.object]; !met && (!x.state || p.Check(x.object) == nil) {
			if err := p.object(discard, x.object, -1, lua.LString(x.path())); err != nil {
				return err
			}
		}
	}
	return nil
}

// writtenObject leaves out a field that cannot be saved, unless it is in bt.shared. That field then
// comes from the files again, and a cache fills anew.
func (p *Packer) writtenObject(x *loadObject) error {
	k, leftOut := x.keep(), map[lua.LValue]bool{}
	for f := range fieldsOf(x.object) {
		for _, v := range [...]lua.LValue{f.key, f.value} {
			if x.state || !isObject(v) {
				continue
			}
			if err := p.Check(v); err != nil {
				if len(leftOut) == 0 {
					p.LeftOut = append(p.LeftOut, fmt.Errorf("the mod %q: %s%s is left out of the save: %w", x.mod, x.path(), pathStep(f.key), err))
				}
				leftOut[v] = true
			}
		}
	}
	err := p.fields(x.object, getField(x.object, lua.LNil), leftOut)
	for _, keys := range [][]lua.LValue{k.fromFiles, k.removed} {
		keys = slices.DeleteFunc(keys, func(key lua.LValue) bool { return p.Check(key) != nil })
		wire.WriteList(p.bodies, keys, func(key lua.LValue) { err = cmp.Or(err, p.value(p.bodies, key, p.written, nil)) })
	}
	wire.WriteList(p.bodies, k.list, func(item lua.LValue) {
		if p.Check(item) != nil {
			item = lua.LNil
		}
		err = cmp.Or(err, p.value(p.bodies, item, p.written, nil))
	})
	p.bodies.Count(k.length + 1)
	p.bodies.Bool(k.state)
	p.bodies.Hash(k.madeBy)
	p.bodies.Text(k.lost.Mod)
	p.bodies.Text(k.lost.Path)
	return err
}

// Check tells why a value cannot be saved, or returns nil. It looks at each object once in a save.
func (p *Packer) Check(v any) error {
	if _, known := p.faults[v]; known || !isObject(v) {
		return p.faults[v]
	}
	var faulty []any
	holders := map[any][]any{}
	p.faults[v] = nil
	for pending := []any{v}; len(pending) > 0; {
		object := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		kind, err := p.classify(object)
		if err != nil {
			p.faults[object], faulty = err, append(faulty, object)
			continue
		}
		for _, part := range p.partsOf(object, kind) {
			if fault, known := p.faults[part]; !known {
				p.faults[part], pending = nil, append(pending, part)
			} else if fault != nil {
				faulty = append(faulty, part)
			}
			holders[part] = append(holders[part], object)
		}
	}
	for ; len(faulty) > 0; faulty = faulty[1:] {
		for _, holder := range holders[faulty[0]] {
			if p.faults[holder] == nil {
				p.faults[holder], faulty = p.faults[faulty[0]], append(faulty, holder)
			}
		}
		delete(holders, faulty[0])
	}
	return p.faults[v]
}

// partsOf lists the objects that must be saved for this one to be.
func (p *Packer) partsOf(object any, kind int) (parts []any) {
	switch {
	case kind == objectClosure, kind == objectMatcher:
		for _, u := range object.(*lua.LFunction).Upvalues {
			parts = append(parts, u)
		}
	case kind == objectTable, kind == objectUpvalue, kind == objectWritten && p.loaded.objects[object].state:
		for f := range fieldsOf(object) {
			parts = append(parts, f.key, f.value)
		}
	}
	return slices.DeleteFunc(parts, func(part any) bool { return !isObject(part) })
}

package bindings

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// dataFile is one of a mod's data files. name is "mod:name".
type dataFile struct {
	name  string
	table blackboard.Value
}

// indexData makes what bt.data and bt.mods show.
func (s *Scripts) indexData(mods []Mod) {
	depends := map[string][]string{}
	var versions []blackboard.Entry
	for _, mod := range mods {
		depends[mod.Name] = mod.Depends
		versions = append(versions, blackboard.Entry{Key: blackboard.StringValue(mod.Name), Value: blackboard.StringValue(mod.Version)})
	}
	s.versions, s.data, s.dataFiles = blackboard.TableValue(nil, versions), ast.NewIndex[dataFile]("data file", depends), map[string]blackboard.Value{}
	for _, mod := range mods {
		for _, name := range slices.Sorted(maps.Keys(mod.Data)) {
			s.data.Add(mod.Name, name, dataFile{mod.Name + ":" + name, mod.Data[name]})
			s.dataFiles[mod.Name+":"+name] = mod.Data[name]
		}
	}
}

// data makes a mod's bt.data.
func (rt *runtime) data(m *modState) lua.LGFunction {
	return func(L *lua.LState) int {
		file, err := rt.scripts.data.Find(m.name, rt.args(L, "bt.data").Text(1))
		if err != nil {
			rt.vm.Charge(L, missCost, 0)
			rt.check(L, err)
		}
		// Its view is made once and costs nothing, or the first to ask after each restore would pay.
		if rt.dataRead[file.name] == nil {
			rt.dataRead[file.name] = rt.view(file.table)
		}
		return give(L, rt.dataRead[file.name])
	}
}

// dataInUse returns the data files that scripts have asked for, and so may hold parts of.
func (rt *runtime) dataInUse() map[string]blackboard.Value {
	files := map[string]blackboard.Value{}
	for name := range rt.dataRead {
		files[name] = rt.scripts.dataFiles[name]
	}
	return files
}

// keepData gives the data files the views that they had before. It must come before the files run.
func (rt *runtime) keepData(before map[string]blackboard.Value) {
	rt.dataRead = map[string]lua.LValue{}
	taken := map[lua.LValue]bool{}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if now, exists := rt.scripts.dataFiles[name]; exists {
			rt.keepView(before[name], now, taken)
			rt.dataRead[name] = rt.view(now)
		}
	}
}

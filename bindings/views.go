package bindings

import (
	"iter"
	"maps"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// viewCache gives each table value one read-only view, so that it can be compared and can be a
// table's key, and so that reading a route in every frame does not copy it in every frame.
type viewCache struct {
	recent map[*blackboard.Data]lua.LValue
	bytes  int
	// older has the views that were once recent, for as long as scripts hold them.
	older map[*blackboard.Data]weak.Pointer[lua.LTable]
	// edited is set during a restore. It has the views whose tables an edit has replaced, by the old tables.
	edited map[*blackboard.Data]lua.LValue
}

const (
	viewBytes      = 600
	viewCacheBytes = 16 << 20
)

func (c *viewCache) find(data *blackboard.Data) lua.LValue {
	if view := c.recent[data]; view != nil {
		return view
	}
	if view := c.older[data].Value(); view != nil {
		return view
	}
	return nil
}

func (c *viewCache) add(v blackboard.Value, view lua.LValue) {
	if c.recent == nil {
		c.recent, c.older = map[*blackboard.Data]lua.LValue{}, map[*blackboard.Data]weak.Pointer[lua.LTable]{}
	}
	if c.bytes += v.Size() + viewBytes; c.bytes > viewCacheBytes {
		maps.DeleteFunc(c.older, func(_ *blackboard.Data, view weak.Pointer[lua.LTable]) bool { return view.Value() == nil })
		for data, view := range c.recent {
			c.older[data] = weak.Make(view.(*lua.LTable))
		}
		c.recent, c.bytes = map[*blackboard.Data]lua.LValue{}, 0
	}
	c.recent[v.Data()] = view
}

func (rt *runtime) view(v blackboard.Value) lua.LValue {
	if view := rt.views.recent[v.Data()]; view != nil {
		return view
	}
	// The content is made even for an older view, so that the cache does not depend on the collector.
	content, view := rt.viewContent(v.Data()), rt.views.find(v.Data())
	if view == nil {
		view = rt.vm.View(content, readOnly, v)
	}
	rt.views.add(v, view)
	return view
}

func (rt *runtime) viewContent(data *blackboard.Data) *lua.LTable {
	content := rt.vm.Table(len(data.List), len(data.Entries))
	for i, item := range data.List {
		sandbox.Fill(content, rt.vm.Number(float64(i+1)), rt.toLua(item))
	}
	for _, e := range data.Entries {
		sandbox.Fill(content, rt.toLua(e.Key), rt.toLua(e.Value))
	}
	return content
}

// shown returns the table that a value's view shows. It is equal to the value, and the same for all
// values that have that view.
func (rt *runtime) shown(v blackboard.Value) blackboard.Value {
	if view := rt.views.find(v.Data()); view != nil {
		_, tag, _ := sandbox.ViewOf(view)
		return tag.(blackboard.Value)
	}
	return v
}

// literals yields the tables that are written in trees, as arguments and as defaults, each with a
// name that says where. Each load makes them anew.
func literals(library *host.Library) iter.Seq2[string, blackboard.Value] {
	return func(yield func(string, blackboard.Value) bool) {
		more := true
		var each func(n *host.Node, prefix string, args []*host.Arg)
		each = func(n *host.Node, prefix string, args []*host.Arg) {
			for _, arg := range args {
				if each(n, prefix+arg.Name+".", arg.Fields); more && arg.Literal().Data() != nil {
					more = yield(n.Tree.String()+"/"+n.Path()+" "+prefix+arg.Name, arg.Literal())
				}
			}
		}
		for _, tree := range library.Trees() {
			for _, key := range tree.Keys {
				more = more && (key.Default.Data() == nil || yield(tree.String()+" "+key.Name, key.Default))
			}
			for _, n := range tree.Nodes {
				each(n, "", n.Args)
			}
		}
	}
}

// keepLiterals gives a library's literals the views that those of the same names had before.
func (rt *runtime) keepLiterals(before map[string]blackboard.Value, library *host.Library) {
	taken := map[lua.LValue]bool{}
	for _, edited := range [...]bool{false, true} { // a default that several nodes had stays with those that still do
		for name, now := range literals(library) {
			if was, existed := before[name]; existed && was.Data() != nil && was.Equal(now) != edited {
				rt.keepView(was, now, taken)
			}
		}
	}
}

func (rt *runtime) keepView(was, now blackboard.Value, taken map[lua.LValue]bool) {
	if was.Data() == nil || now.Data() == nil {
		return
	}
	view, edited := rt.view(was), !was.Equal(now)
	if has := rt.views.find(now.Data()); has != nil || taken[view] && edited {
		taken[has] = true
		return
	}
	taken[view] = true
	for from, to := range pairItems(was.Data(), now.Data()) {
		rt.keepView(from, to, taken)
	}
	if edited {
		for _, data := range [...]*blackboard.Data{rt.shown(was).Data(), was.Data()} {
			delete(rt.views.recent, data)
			delete(rt.views.older, data)
		}
		if rt.views.edited != nil {
			rt.views.edited[was.Data()] = view
		}
		sandbox.Redirect(view, rt.viewContent(now.Data()), now)
	}
	rt.views.add(now, view)
}

// pairItems pairs the parts of a table with those of its edited form: entries by their keys, and
// items by their content or, failing that, by their position.
func pairItems(was, now *blackboard.Data) iter.Seq2[blackboard.Value, blackboard.Value] {
	return func(yield func(was, now blackboard.Value) bool) {
		var from, to []blackboard.Value
		places, paired := map[string][]int{}, map[int]bool{}
		for i, item := range was.List {
			if item.Data() != nil {
				places[item.String()] = append(places[item.String()], i)
			}
		}
		var edited []int
		for i, item := range now.List {
			if alike := places[item.String()]; len(alike) > 0 && was.List[alike[0]].Equal(item) {
				from, to = append(from, was.List[alike[0]]), append(to, item)
				paired[alike[0]], places[item.String()] = true, alike[1:]
			} else {
				edited = append(edited, i)
			}
		}
		for _, i := range edited {
			if i < len(was.List) && !paired[i] {
				from, to = append(from, was.List[i]), append(to, now.List[i])
			}
		}
		for _, e := range now.Entries {
			from, to = append(from, was.Get(e.Key.Text())), append(to, e.Value)
		}
		for i := range from {
			if !yield(from[i], to[i]) {
				return
			}
		}
	}
}

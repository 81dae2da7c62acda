package bindings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/tomldoc"
)

// The test of an If becomes the PerformConditionCheck of a class of its own, in the mod that wrote
// it, with agent.bb.name in place of each key. From there on it is a Lua condition like any other.

const (
	testParam = "test"
	// maxShownTest bounds the bytes of a test, or of a value, in a name or a description.
	maxShownTest = 60
	// maxTestFaults bounds the faults of one kind in one test.
	maxTestFaults = 5
)

// ifTest is the test at one place in a file.
type ifTest struct {
	mod        *compiledMod
	name       string // of its class; it stays the same when lines move
	expression *compile.Expression
	syntax     *compile.ExpressionError // if there is no expression
	place      func(offset int) diag.Pos
	chunk      *sandbox.Chunk
	luaType    *luaType
}

// ifTests holds the tests of one library.
type ifTests struct {
	scripts *Scripts
	modAt   func(diag.Pos) string
	list    []*ifTest
	ofNode  map[*host.Node]*ifTest
	// A named node, or one of a tree that others extend, is built many times.
	parsed   map[diag.Pos]*ifTest
	compiled map[testVariant]*ifTest
	repeats  map[[2]string]int // of a name in a mod
}

// testVariant tells apart the meanings of a test, since a tree that extends another has more keys.
type testVariant struct {
	at   diag.Pos
	keys string
}

// IfType returns the decorator If, for one compilation of trees. modAt tells whose file a place is
// in. Hosts run the library of the first compilation; later ones serve only to find faults.
func (s *Scripts) IfType(modAt func(diag.Pos) string) *host.Type {
	tests := &ifTests{
		scripts: s, modAt: modAt, ofNode: map[*host.Node]*ifTest{},
		parsed: map[diag.Pos]*ifTest{}, compiled: map[testVariant]*ifTest{}, repeats: map[[2]string]int{},
	}
	if s.tests.scripts == nil {
		s.tests = tests
	}
	t := &host.Type{
		Kind: host.Decorator, Name: "If", Build: tests.build,
		Doc: "Passes if a Lua expression is neither false nor nil.",
		Params: []host.Param{{
			Name: testParam, Type: blackboard.String, Form: host.LiteralOnly,
			Doc: "The expression, such as \"hunger > 60 and not night\". Its bare names are keys, or else pawn, world, bt, math and the game's modules.",
		}},
	}
	backend.TakesCode(t, testParam)
	return t
}

// KeysOfTest lists the keys that the test of an If names. It is empty for any other node.
func KeysOfTest(n *host.Node) []string {
	if !backend.HasCode(n.Type) {
		return nil
	}
	return backend.Reads(n)
}

// TestOf returns the test of an If, or nil for any other node. Its Rename gives the test's text
// for a key that has another name.
func TestOf(n *host.Node) *compile.Expression {
	if !backend.HasCode(n.Type) {
		return nil
	}
	expression, _ := compile.ParseExpression(n.Arg(testParam).Literal().Text())
	return expression
}

// luaTypeOf returns nil for a node that no script serves.
func (s *Scripts) luaTypeOf(n *host.Node) *luaType {
	if test := s.tests.ofNode[n]; test != nil {
		return test.luaType
	}
	return s.luaTypes[n.Type]
}

func (ts *ifTests) build(args *host.Args) host.Hooks {
	// With a faulty test it is still a condition, so that invert is not blamed as well.
	faulty := host.Hooks{Condition: func(host.Context) (bool, error) { return false, nil }}
	test := ts.parse(args)
	if test == nil {
		return faulty
	}
	keys, sound := ts.findKeys(test, args)
	if !sound {
		return faulty
	}
	if test = ts.compile(test, keys, backend.Faults(args)); test == nil {
		return faulty
	}
	ts.ofNode[args.Node()] = test
	hooks := test.luaType.decorator(args)
	hooks.Describe = func(c host.Context) string { return describeKeys(c, keys) }
	return hooks
}

// parse returns a test that is yet to be compiled, or nil once it has reported a fault.
func (ts *ifTests) parse(args *host.Args) *ifTest {
	code := backend.Code(args)
	test := ts.parsed[code.Pos]
	if test == nil {
		text := args.Arg(testParam).Literal().Text()
		mod := cmp.Or(ts.modAt(code.Pos), args.Node().Mod)
		test = &ifTest{name: fmt.Sprintf("If %q", fault.Clip(strings.Join(strings.Fields(text), " "), maxShownTest))}
		test.mod = ts.scripts.mods[slices.IndexFunc(ts.scripts.mods, func(m *compiledMod) bool { return m.name == mod })]
		code.Data = text[:min(len(text), compile.MaxExpressionBytes)]
		test.place = tomldoc.Places(code)
		test.expression, test.syntax = compile.ParseExpression(text)
		ts.parsed[code.Pos] = test
	}
	if test.syntax != nil {
		backend.Faults(args).Errorf("", test.place(test.syntax.Offset), "%w", test.syntax.Cause)
		return nil
	}
	return test
}

// globals lists what a name can be if it is no key.
func (s *Scripts) globals() []string {
	names := []string{"pawn", "world", "bt", "math"}
	for _, m := range s.modules {
		names = append(names, m.Name)
	}
	return names
}

// findKeys lists the keys that a test names, and reports the names that are nothing.
func (ts *ifTests) findKeys(test *ifTest, args *host.Args) (keys []string, sound bool) {
	faults, globals, seen := backend.Faults(args), ts.scripts.globals(), map[string]bool{}
	unknown, doubtful := 0, 0
	for _, name := range test.expression.Names {
		key := backend.UseKey(args, name.Text)
		if key != nil && doubtful < maxTestFaults && test.warnOfUse(name, key, faults) {
			doubtful++
		}
		switch {
		case seen[name.Text]:
		case key != nil:
			keys = append(keys, name.Text)
		case !slices.Contains(globals, name.Text) && unknown < maxTestFaults:
			unknown++
			faults.Errorf("unknown-key", test.place(name.Offset), "unknown name %.60q in the test of If: the tree has no such key%s",
				name.Text, adviseOnName(name.Text, args, keys, globals))
		}
		seen[name.Text] = true
	}
	return keys, unknown == 0
}

// warnOfUse tells whether it has warned of a use of a key that always comes out the same.
func (t *ifTest) warnOfUse(name compile.Name, key *blackboard.Key, faults *fault.List) bool {
	const neverText = blackboard.Bool | blackboard.Number | blackboard.Vector | blackboard.Actor | blackboard.Table | blackboard.Tags
	switch {
	case key.Type == blackboard.Any:
		return false
	case name.Compared && (key.Type&neverText != 0 || key.Type == blackboard.Enum && !slices.Contains(key.Values, name.With)):
		faults.Warnf("wrong-type", t.place(name.WithOffset), "the key %q is never %.60q%s", key.Name, name.With,
			cmp.Or(fault.Suggest(name.With, key.Values), "; it is "+key.Describe()))
	case name.Tested && key.Type&(blackboard.Number|blackboard.String|blackboard.Enum) != 0:
		faults.Warnf("wrong-type", t.place(name.Offset), "the key %q is %s, which in Lua is always true; compare it, as in %[1]s ~= %[3]s",
			key.Name, key.Type.Article(), key.Empty())
	default:
		return false
	}
	return true
}

// adviseOnName gives the hint for an unknown name. earlier are the keys that come before it.
func adviseOnName(name string, args *host.Args, earlier, globals []string) string {
	if len(earlier) > 0 && slices.Contains(backend.UseKey(args, earlier[len(earlier)-1]).Values, name) {
		return fmt.Sprintf("; a value of an enum goes in quotes: '%s'", name)
	}
	switch name {
	case "agent", "self", "bb", "blackboard":
		return "; write a key by its bare name, as in hunger > 60"
	case "null", "None":
		return "; write nil"
	}
	return cmp.Or(backend.SuggestKey(args, name, slices.Concat(globals, []string{"true", "false", "nil"})),
		"; declare it under [blackboard], or put it in quotes if it is text. Besides keys, a test has "+strings.Join(globals, ", "))
}

// compile returns the test as it is with those keys, or nil once it has reported a fault.
func (ts *ifTests) compile(parsed *ifTest, keys []string, faults *fault.List) *ifTest {
	s, variant := ts.scripts, testVariant{parsed.place(0), strings.Join(keys, " ")}
	if test := ts.compiled[variant]; test != nil {
		return test
	}
	test := new(*parsed)
	spell := func(name string) string {
		if slices.Contains(keys, name) {
			return "agent.bb." + name
		}
		return name
	}
	var err *sandbox.Error
	if test.chunk, err = sandbox.CompileExpression(test.expression, "self, agent, pawn", spell, test.place); err != nil {
		addFault(faults, err)
		return nil
	}
	test.checkFields(s, keys, faults)
	repeat := [2]string{test.mod.name, test.name}
	if ts.repeats[repeat]++; ts.repeats[repeat] > 1 {
		test.name += fmt.Sprintf(" #%d", ts.repeats[repeat])
	}
	test.luaType = &luaType{scripts: s, index: s.classes + len(ts.list), polled: true, stateless: true, mentions: keys}
	test.luaType.has[performConditionCheck] = true
	ts.list, ts.compiled[variant] = append(ts.list, test), test
	return test
}

// checkFields warns of what the world, the pawn, a module or a library does not have.
func (t *ifTest) checkFields(s *Scripts, keys []string, faults *fault.List) {
	isGlobal := func(name string) bool { return !slices.Contains(keys, name) }
	for _, name := range t.expression.Names {
		fields := t.mod.libraryFields[name.Text]
		if m := s.module(name.Text); m != nil {
			fields = m.Names()
		}
		if fields != nil && name.Field != "" && isGlobal(name.Text) && !slices.Contains(fields, name.Field) {
			faults.Warnf("unknown-name", t.place(name.FieldOffset), "%s has no field %.60q, so this is nil%s", name.Text, name.Field, fault.Suggest(name.Field, fields))
		}
	}
	if members := t.expression.Members(isGlobal, t.place); len(members) > 0 {
		s.checkMembers([]*compile.Usage{{Members: members}}, faults)
	}
}

// noteLibraryFields keeps what a mod's files have left in the libraries that its tests can use.
func (m *modState) noteLibraryFields() {
	m.libraryFields = map[string][]string{}
	for _, library := range []string{"bt", "math"} {
		for key := range Entries(ContentOf(m.env.Get(library))) {
			m.libraryFields[library] = append(m.libraryFields[library], ShowKey(key))
		}
	}
}

// addTests gives each test its class, after those of the files.
func (rt *runtime) addTests() {
	for _, test := range rt.scripts.tests.list {
		m := rt.mods[test.mod.name]
		c := &class{index: len(rt.classes), rt: rt, mod: m, kind: host.Decorator, name: test.name, table: rt.vm.Table(0, 0), isTest: true}
		fn := m.env.Function(test.chunk)
		c.plain[performConditionCheck], c.withPawn[performConditionCheck], c.pos = fn, fn, c.definedAt(fn)
		rt.classes = append(rt.classes, c)
	}
}

// describeKeys gives the present values of a test's keys.
func describeKeys(c host.Context, keys []string) string {
	var values []string
	for _, name := range keys[:min(len(keys), maxDescribed)] {
		if ref, err := c.Key(name); err == nil {
			values = append(values, name+" = "+fault.Clip(showValue(c.Host(), ref.Get()), maxShownTest))
		}
	}
	return strings.Join(values, ", ")
}

func showValue(h *host.Host, v blackboard.Value) string {
	switch {
	case v.Type() == blackboard.Actor && v.IsSet():
		return h.ActorName(v.Actor())
	case v.Type() == 0, v.Type() == blackboard.Actor:
		return lua.LNil.String()
	}
	return v.String()
}

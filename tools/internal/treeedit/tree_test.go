package treeedit

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

var (
	sequenceType = &host.Type{Name: "Sequence", Kind: host.Composite}
	testTypes    = []*host.Type{
		sequenceType, {Name: "Selector", Kind: host.Composite},
		{Name: "Wait", Kind: host.Task}, {Name: "Log", Kind: host.Task}, {Name: "RunBehavior", Kind: host.Task}, {Name: "Bark", Kind: host.Task, Mod: "base"},
		{Name: "Or", Kind: host.Decorator}, {Name: "Chance", Kind: host.Decorator}, {Name: "Loop", Kind: host.Decorator},
		{Name: "Sight", Kind: host.Service}, {Name: "Hearing", Kind: host.Service},
	}
)

// workspace has files by "mod/path". addon and other depend on base, and not on each other.
func workspace(mod string, files map[string]string) Workspace {
	work := Workspace{Types: testTypes, Mod: mod, NewPatch: modfiles.File{Path: "patches/new.toml", Shown: mod + "/patches/new.toml"}}
	for _, name := range []string{"base", "other", "addon"} {
		m := modfiles.ModFiles{Name: name}
		if name != "base" {
			m.Depends = []string{"base"}
		}
		for _, shown := range slices.Sorted(maps.Keys(files)) {
			if path, inside := strings.CutPrefix(shown, name+"/"); inside {
				m.Files = append(m.Files, modfiles.File{Path: path, Shown: shown, Data: []byte(files[shown])})
			}
		}
		work.Mods = append(work.Mods, m)
	}
	return work
}

func open(t *testing.T, mod, id string, files map[string]string) *Tree {
	t.Helper()
	tree, err := Open(workspace(mod, files), id)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// asLoaded gives a tree and the errors of its patches as the loader has them, with no editor's help.
func asLoaded(tree *Tree) (text string, errs diag.List) {
	var defs modfiles.Definitions
	var faults fault.List
	depends := map[string][]string{}
	for _, mod := range tree.work.Mods {
		depends[mod.Name] = mod.Depends
		defs.Read(&modfiles.Mod{Files: mod.Files}, &modfiles.Manifest{Name: mod.Name, Depends: mod.Depends}, &faults)
	}
	trees := modfiles.NewPatchPlan(&defs, depends, &faults).Apply(&faults).Trees(func(name string) bool { return name == "Bark" })
	for _, loaded := range trees.All {
		if loaded.Mod+":"+loaded.Name == tree.ID {
			text = spell(loaded.Root)
		}
	}
	return text, diag.List(append(faults, trees.Faults...))
}

const baseTree = `root = "top"

[nodes.top]
type = "Selector"
children = [
  # about a
  "a",
  { type = "Wait", seconds = 1 }, # first
  { type = "Wait", seconds = 2, note = "n" },
  { type = "Sequence", children = [{ type = "Bark", name = "woof" }, { type = "Log", text = "$k" }] },
]
services = [{ type = "Sight" }, { type = "Sight", range = 2 }]

# the table of a
[nodes.a]
type = "Sequence"
decorators = [{ type = "Or", of = [{ type = "Chance", p = 1 }, { type = "Chance", name = "luck" }] }, { type = "Loop" }]
children = [{ type = "Wait", name = "w", seconds = 3 }]

[blackboard]
k = { type = "int", default = 2 }
`

// randomTreeEdit picks an edit by places, so that it can be made on each of several like trees.
func randomTreeEdit(like *Tree, random *rand.Rand) (what string, edit func(*Tree) (*Tree, error)) {
	var all []*Node
	like.Root.walk(func(n *Node) { all = append(all, n) })
	n, to := all[random.IntN(len(all))], all[random.IntN(len(all))]
	of, field := testTypes[random.IntN(len(testTypes))], []string{"seconds", "p", "name", "note"}[random.IntN(4)]
	value := new(fmt.Sprintf(`"v%d"`, random.IntN(3)))
	op := []string{"add", "add", "move", "move", "delete", "set", "set", "set", "clear", "duplicate", "paste", "retype", "extract", "wrap"}[random.IntN(14)]
	list := ListOf(of.Kind)
	if op == "move" {
		list = map[List]List{Children: Children, Services: Services, Decorators: Decorators, Operands: Decorators}[n.In]
	}
	if list == Decorators && to.Takes(Operands) {
		list = Operands
	}
	index := random.IntN(len(to.Lists[list]) + 1)
	if (op == "add" || op == "move") && list == Children && !like.IsComposite(to) || op == "retype" && like.names.types[n.In] != like.names.types[ListOf(of.Kind)] {
		return randomTreeEdit(like, random)
	}
	return fmt.Sprint(op, placeOf(n), placeOf(to), list, index, " ", of.Name, " ", field), func(t *Tree) (*Tree, error) {
		n, to := t.full.at(placeOf(n)), t.full.at(placeOf(to))
		switch op {
		case "add":
			return t.Add(to, list, index, of, map[string]string{"p": "{ a = 1,\n}"})
		case "move":
			return t.Move(n, to, list, index)
		case "delete":
			return t.Delete(n)
		case "set":
			return t.Set(n, map[string]*string{field: value})
		case "clear":
			return t.Set(n, map[string]*string{strings.Replace(field, "name", "p", 1): nil})
		case "duplicate":
			return t.Duplicate(n)
		case "retype":
			return t.Retype(n, of, func(name string) bool { return name == field })
		case "extract":
			next, _, err := t.Extract(n, "sub", nil)
			return next, err
		case "wrap":
			return t.WrapRoot(sequenceType, nil)
		}
		text, err := t.Copy(n)
		if err != nil {
			return nil, err
		}
		return t.Paste(to, text)
	}
}

func TestAnEditAsAPatchRunsLikeTheSameEditInTheFile(t *testing.T) {
	const handWritten = "tree = 't'\n\n[[edit]]\nnode = 'a'\ninsert_after = 'b'\n\n[[edit]]\nnode = 'b'\ninsert_before = { type = 'Wait' }\n\n" +
		"[[edit]]\nnode = 'b/Log'\nset.p = 1\n\n[nodes.b]\ntype = 'Sequence'\nchildren = [{ type = 'Log' }]\n"
	made := 0
	for seed := range uint64(10) {
		files := map[string]string{"base/trees/t.toml": baseTree, "addon/trees/heir.toml": "# mine\nextends = 't'\n"}
		trees := []*Tree{open(t, "base", "base:t", files), open(t, "addon", "base:t", files), open(t, "addon", "addon:heir", files)}
		if seed%2 == 1 {
			files["addon/patches/t.toml"] = handWritten
			patched := open(t, "addon", "base:t", files)
			flat, _ := patched.Copy(patched.Root)
			trees = []*Tree{
				open(t, "base", "base:t", map[string]string{"base/trees/t.toml": strings.ReplaceAll(flat, "base:", "")}),
				patched, open(t, "addon", "addon:heir", files),
				open(t, "base", "base:t", map[string]string{"base/trees/t.toml": baseTree, "base/patches/t.toml": handWritten}),
			}
		}
		random := rand.New(rand.NewPCG(seed, 2))
		for range 12 {
			what, edit := randomTreeEdit(trees[0], random)
			inFile, err := edit(trees[0])
			if err != nil {
				continue
			}
			made++
			want, _ := asLoaded(inFile)
			for i, tree := range trees {
				if trees[i], err = edit(tree); err != nil {
					t.Fatalf("seed %d, tree %d: %s: %v\n%s", seed, i, what, err, tree.Changes)
				}
				if got, faults := asLoaded(trees[i]); got != want || len(faults) > 0 {
					t.Fatalf("seed %d, tree %d: %s: %v\ngot  %s\nwant %s\nbefore %s\nafter %s", seed, i, what, faults, got, want, tree.Changes, trees[i].Changes)
				}
				for name, data := range trees[i].Changes {
					if !strings.HasPrefix(name, tree.work.Mod+"/") || !parse(t, string(data)).doc.isTOML10() {
						t.Fatalf("seed %d: %s wrote %s:\n%s", seed, what, name, data)
					}
				}
			}
		}
	}
	if made < 60 {
		t.Errorf("only %d edits could be made", made)
	}
}

func named(tree *Tree, label string) *Node { return labelled(&File{Root: tree.Root}, label) }

// session makes edits one after another.
type session struct {
	t *testing.T
	*Tree
}

func (s *session) then(next *Tree, err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	s.Tree = next
}

func (s *session) set(label, field, text string) {
	s.t.Helper()
	s.then(s.Set(named(s.Tree, label), map[string]*string{field: &text}))
}

func (s *session) wrote(name, want string) {
	s.t.Helper()
	if got := string(s.Changes[name]); got != want {
		s.t.Errorf("%s has\n%s\nwant\n%s", name, got, want)
	}
}

func TestAPatchIsAsAPersonWouldWriteIt(t *testing.T) {
	const patch = "addon/patches/new.toml"
	s := &session{t, open(t, "addon", "base:t", map[string]string{"base/trees/t.toml": baseTree})}
	s.set("w", "seconds", "4")
	s.set("w", "seconds", "5")
	s.set("w", "deviation", "1")
	s.set("Loop", "count", "2")
	s.then(s.Add(s.Root, Children, 1, sequenceType, nil))
	s.then(s.Add(s.Selected, Children, 0, testTypes[2], nil))
	s.then(s.Set(s.Selected, map[string]*string{"name": new(`"nap"`)}))
	s.wrote(patch, `tree = "base:t"

[[edit]]
node = "w"
set = { seconds = 5, deviation = 1 }

[[edit]]
node = "a"
decorator = "Loop"
set = { count = 2 }

[[edit]]
node = "a"
insert_after = { type = "Sequence", children = [{ type = "Wait", name = "nap" }] }
`)
	s.then(s.Delete(s.Selected.Parent))
	s.set("w", "seconds", "3")
	s.then(s.Set(named(s.Tree, "w"), map[string]*string{"deviation": nil}))
	s.wrote(patch, "tree = \"base:t\"\n\n[[edit]]\nnode = \"a\"\ndecorator = \"Loop\"\nset = { count = 2 }\n")
	s.then(s.Delete(named(s.Tree, "a")))
	s.wrote(patch, "tree = \"base:t\"\n\n[[edit]]\nnode = \"a\"\nremove = true\n")
	if lost := s.Root.Displaced; len(lost) != 1 || lost[0].Node.Name != "a" || !lost[0].Removed || lost[0].Mod != "addon" {
		t.Errorf("the root has lost %+v", lost)
	}
}

func TestAPatchThatSaysNothingGoes(t *testing.T) {
	s := &session{t, open(t, "addon", "base:t", map[string]string{"base/trees/t.toml": baseTree})}
	s.set("w", "seconds", "4")
	s.set("w", "seconds", "3")
	if data := s.Changes["addon/patches/new.toml"]; data != nil {
		t.Errorf("it has %s", data)
	}
}

func TestEditsFollowTheirNodesAndKeepTheirComments(t *testing.T) {
	const name, text = "addon/patches/t.toml", `tree = "t"

# one
[[edit]]
node = "a"
insert_after = { type = "Wait", name = "mine" }

# two
[[edit]]
node = "mine" # beside
insert_before = { type = "Wait" }

# three
[[edit]]
node = "top/Wait#3"
set = { seconds = 7 } # long
`
	s := &session{t, open(t, "addon", "base:t", map[string]string{"base/trees/t.toml": baseTree, name: text})}
	s.set("mine", "name", `"ours"`)
	s.wrote(name, strings.ReplaceAll(text, "mine", "ours"))
	s.set("Wait", "name", `"first"`)
	s.then(s.Delete(named(s.Tree, "ours")))
	s.then(s.Set(s.Root.Lists[Children][3], map[string]*string{"seconds": new("8")}))
	s.wrote(name, `tree = "t"

# two
[[edit]]
node = "a" # beside
insert_after = { type = "Wait", name = "first" }

# three
[[edit]]
node = "top/Wait#2"
set = { seconds = 8 } # long
`)
}

func TestAPatchReliesOnNoOtherAddOn(t *testing.T) {
	files := map[string]string{
		"base/trees/t.toml":    baseTree,
		"other/trees/own.toml": "root = { type = 'Wait' }",
		"other/patches/t.toml": "tree = 't'\nedit = [{ node = 'a', insert_after = { type = 'Wait' } }, { node = 'w', set.seconds = 9 }]",
	}
	s := &session{t, open(t, "addon", "base:t", files)}
	theirs := s.Root.Lists[Children][1]
	for cause, try := range map[string]func() (*Tree, error){
		`written by the mod "other"`: func() (*Tree, error) { return s.Delete(theirs) },
		"give the nodes around it":   func() (*Tree, error) { return s.Delete(s.Root.Lists[Children][2]) },
		`"addon" does not depend on "other"`: func() (*Tree, error) {
			return open(t, "addon", "other:own", files).WrapRoot(sequenceType, nil)
		},
	} {
		if _, err := try(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
	s.then(s.Add(s.Root, Children, 1, sequenceType, nil))
	s.wrote("addon/patches/new.toml", "tree = \"base:t\"\n\n[[edit]]\nnode = \"a\"\ninsert_after = { type = \"Sequence\" }\n")

	s.Tree = open(t, "base", "base:t", files)
	if s.set("w", "seconds", "4"); !strings.Contains(s.Notice, `"other" sets seconds`) || s.OwnFields(s.Selected)["seconds"] != "4" {
		t.Errorf("under a patch the notice is %q, and the fields are %v", s.Notice, s.OwnFields(s.Selected))
	}
}

func TestCopyAndPasteAcrossMods(t *testing.T) {
	files := map[string]string{
		"base/trees/t.toml":     baseTree,
		"addon/trees/mine.toml": "root = { type = 'Sequence', name = 'woof' }\n",
	}
	from := open(t, "base", "base:t", files)
	text, _ := from.Copy(named(from, "woof").Parent)
	if want := `root = { type = "Sequence", children = [
  { type = "base:Bark", name = "woof" },
  { type = "Log", text = "$k" },
] }

[blackboard]
k = { type = "int", default = 2 }
`; text != want {
		t.Errorf("the copy is\n%s", text)
	}
	s := &session{t, open(t, "addon", "addon:mine", files)}
	s.then(s.Paste(s.Root, text))
	s.wrote("addon/trees/mine.toml", `root = { type = 'Sequence', name = 'woof', children = [
  { type = "Sequence", children = [
    { type = "Bark", name = "woof_2" },
    { type = "Log", text = "$k" },
  ] },
] }

[blackboard]
k = { type = "int", default = 2 }
`)
	if text, _ = from.Copy(named(from, "a")); !strings.HasPrefix(text, "# about a\n# the table of a\n{ type = \"Sequence\", name = \"a\"") {
		t.Errorf("a named table is copied as\n%s", text)
	}
}

func TestPasteTakesAnyPartOfAFile(t *testing.T) {
	tree := open(t, "base", "base:t", map[string]string{"base/trees/t.toml": "root = { type = 'Sequence' }"})
	for text, want := range map[string]string{
		"  # c\r\n  { type = 'Wait' },\r\n  { type = 'Log' }, # d":               "Wait Log",
		"{ type = 'Sight' }, { type = 'Chance' }":                                "Chance Sight",
		"services = ['s']\n[nodes.s]\ntype = 'Sight'":                            "s",
		"type = 'Sequence'\nchildren = ['x']\n[nodes.x]\ntype = 'Wait'":          "Sequence x",
		"[nodes.x]\ntype = 'Wait'\n[nodes.y]\ntype = 'Sequence'\nchildren=['x']": "y x",
		"[root]\ntype = 'Wait'":                                                  "Wait",
		"":                                                                       "line 1: it holds no node",
		"dear sir,\n":                                                            "line 1:",
		"{ type = 'Wait' },\n{ type = Log }":                                     "line 2:",
		"{ type = 'Wait' },\n\n{ seconds = 1 }":                                  "line 3: this node has no type",
		"type = 'Sequence'\nchildren = ['gone']":                                 `line 2: there is no node named "gone"`,
		"root = 'a'\n[nodes.a]\ntype = 'Sequence'\nchildren = ['a']":             "line 4: node \"a\" contains itself",
		"tree = 't'\n[[edit]]\nnode = 'a'\nremove = true":                        "holds no node",
		strings.Repeat("{ type = 'Wait' },", maxPasted+1):                        "from 1 to 50",
		strings.Repeat(" ", maxCopySize+1):                                       "the limit",
		"root = { type = 'Sequence', children = [" + strings.Repeat("'a',", 2000) + "] }\nnodes.a = { type = 'Log', text = '" + strings.Repeat("x", 1000) + "' }": "the limit",
	} {
		next, err := tree.Paste(tree.Root, text)
		var labels []string
		if err == nil {
			next.Root.walk(func(n *Node) { labels = append(labels, n.Label()) })
		}
		if err == nil && strings.Join(labels[1:], " ") != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v and %v, want %s", text, labels, err, want)
		}
	}
}

func FuzzPaste(f *testing.F) {
	for _, seed := range []string{baseTree, "{ type = 'Or', of = [{ type = 'Chance' }] },", "decorators = [{ type = 'Loop' }]", "type = 'Wait'\na.b = 1", "[nodes.x]\ntype = 'Log'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := open(t, "addon", "base:t", map[string]string{"base/trees/t.toml": baseTree})
		if next, err := tree.Paste(named(tree, "w"), text); err == nil && next.Selected == nil {
			t.Error("nothing was pasted, and no error says so")
		}
	})
}

func TestNewLinesStayShort(t *testing.T) {
	s := &session{t, open(t, "base", "base:t", map[string]string{"base/trees/t.toml": "[blackboard]\nk = 'int'\n\n[root]\ntype = 'Wait'\n"})}
	s.then(s.WrapRoot(sequenceType, nil))
	for i := range 4 {
		s.then(s.Add(s.Selected, Children, 0, sequenceType, nil))
		s.then(s.Set(s.Selected, map[string]*string{"name": new(fmt.Sprintf(`"a_name_of_some_length_%d"`, i))}))
	}
	for line := range strings.Lines(string(s.Changes["base/trees/t.toml"])) {
		if len(line) > maxLineWidth+1 {
			t.Errorf("a line has %d columns: %s", len(line), line)
		}
	}
}

func TestACopyHasEveryCommentOfItsBranch(t *testing.T) {
	const text = "root = 'a'\n# 1\n[nodes.a] # 2\ntype = 'Sequence' # 3\nchildren = [ # 4\n  # 5\n\n  # 6\n  { type = 'Wait' }, # 7\n  'b', 'b', # 8\n  # 9\n] # 0\n\n[nodes.b]\ntype = 'Log'\n"
	tree := open(t, "base", "base:t", map[string]string{"base/trees/t.toml": text})
	copied, _ := tree.Copy(tree.Root)
	for i := range 10 {
		if strings.Count(copied, fmt.Sprint("# ", i)) != 1 {
			t.Errorf("comment %d is not once in\n%s", i, copied)
		}
	}
}

func TestTreesOfAnyLayoutOrWithFaultsCanBeEdited(t *testing.T) {
	const faulty = "blackboards = ['gone']\nroot = 'a'\n[nodes.a]\ntype = 'Sequence'\ndecorators = [{ type = 'Nope', children = ['a'] }]\n" +
		"children = ['a', 'gone', 1, { seconds = 1 }, { type = 'Or', children = [{ type = 'Wait' }] }]\nservices = { type = 'Sight' }\n"
	const patch = "tree = 't'\nedit = [1, { node = 'gone', remove = true }, { node = 'a', append_child = { type = 'Or', children = ['x'] } }]"
	texts := map[string]string{"faulty": faulty}
	for _, name := range []string{"dotted", "headers", "inline"} {
		data, err := os.ReadFile("testdata/" + name + ".toml")
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(data)
	}
	for name, text := range texts {
		for i, mod := range []string{"base", "addon"} {
			files := map[string]string{"base/trees/t.toml": text}
			if name == "faulty" && mod == "addon" {
				files["addon/patches/t.toml"] = patch
			}
			tree, random, made := open(t, mod, "base:t", files), rand.New(rand.NewPCG(uint64(i), 3)), 0
			for range 25 {
				what, edit := randomTreeEdit(tree, random)
				next, err := edit(tree)
				if err == nil {
					tree, made = next, made+1
				} else if name != "faulty" && (errors.Is(err, errNoWay) || strings.Contains(err.Error(), "this edit would")) {
					t.Errorf("%s in %s: %s: %v", name, mod, what, err)
				}
			}
			if made < 5 {
				t.Errorf("%s in %s: only %d edits could be made", name, mod, made)
			}
		}
	}
}

func TestACopyHasTheKeysThatOnlyAScriptNames(t *testing.T) {
	tree := open(t, "base", "base:t", map[string]string{
		"base/trees/t.toml":    "root = { type = 'Bark' }\nblackboard = { a = 'int', b = 'int', c = 'int' }",
		"base/nodes/dog.lua":   "local Bark = bt.task('Bark')\nfunction Bark:Run(agent) agent.bb.a = agent.bb['b'] end",
		"base/nodes/other.lua": "return agent.bb.c",
	})
	if text, _ := tree.Copy(tree.Root); !strings.HasSuffix(text, "[blackboard]\na = \"int\"\nb = \"int\"\n") {
		t.Errorf("the copy is\n%s", text)
	}
}

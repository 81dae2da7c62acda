package refactor

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/drafts"
)

// change marks what an edit should do to a file: «before→after».
var change = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// rig has mods on disk, whose files are given with their changes. A file that is empty does not exist.
type rig struct {
	t     *testing.T
	texts map[string]string
	mods  *btlua.Mods
	files *drafts.Files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRig zips the mod called "zipped".
func newRig(t *testing.T, texts map[string]string) *rig {
	t.Helper()
	dir, dirs := t.TempDir(), map[string]bool{}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range texts {
		data := []byte(change.ReplaceAllString(text, "$1"))
		switch mod, inside, _ := strings.Cut(name, "/"); {
		case len(data) == 0:
		case mod == "zipped":
			w, err := archive.Create(inside)
			must(t, err)
			_, err = w.Write(data)
			must(t, err)
			dirs[filepath.Join(dir, "zipped.zip")] = true
		default:
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			must(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
			dirs[filepath.Join(dir, mod)] = true
		}
	}
	must(t, archive.Close())
	must(t, os.WriteFile(filepath.Join(dir, "zipped.zip"), packed.Bytes(), 0o644))
	mods, err := btlua.LoadDirs(slices.Sorted(maps.Keys(dirs)))
	must(t, err)
	return &rig{t, texts, mods, drafts.NewFiles(mods, nil)}
}

func (r *rig) in(mod string) *Project { return Open(r.files, r.mods, mod) }

// changed checks that all files are just as marked.
func (r *rig) changed() {
	r.t.Helper()
	got := map[string]string{}
	for _, file := range r.files.All() {
		got[file.Mod+"/"+file.Path] = string(file.Data)
	}
	for name, text := range r.texts {
		if want := change.ReplaceAllString(text, "$2"); got[name] != want {
			r.t.Errorf("%s is\n%s\nwant\n%s", name, got[name], want)
		}
		delete(got, name)
	}
	if len(got) > 0 {
		r.t.Errorf("there are also %q", got)
	}
}

func (r *rig) changedAndLoads() {
	r.t.Helper()
	r.changed()
	_, err := r.files.Load()
	must(r.t, err)
}

// told returns a check that an edit works, with a notice that has some texts.
func (r *rig) told(texts ...string) func(string, error) {
	return func(notice string, err error) {
		r.t.Helper()
		must(r.t, err)
		for _, text := range texts {
			if !strings.Contains(notice, text) {
				r.t.Errorf("the notice %q lacks %q", notice, text)
			}
		}
	}
}

func (r *rig) refused(cause string) func(string, error) {
	return func(_ string, err error) {
		r.t.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			r.t.Errorf("got %v, want a refusal with %q", err, cause)
		}
		r.files = drafts.NewFiles(r.mods, nil)
	}
}

func withoutID(_, notice string, err error) (string, error) { return notice, err }

func fields(pairs ...string) map[string]*string {
	texts := map[string]*string{}
	for pair := range slices.Chunk(pairs, 2) {
		if texts[pair[0]] = nil; pair[1] != "" {
			texts[pair[0]] = &pair[1]
		}
	}
	return texts
}

const (
	onA  = "depends = [\"a\"]\n"
	idle = "root = { type = \"Wait\" }\n"
)

var inMain = Place{Tree: "a:main"}

func TestRenamingAKeyChangesItsUsesAndNothingElse(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/blackboards/base.toml":  "[blackboard]\n«hp = \"int\"→life = { type = \"int\", renamed_from = \"hp\" }» # hp\n",
		"a/blackboards/child.toml": "parent = \"base\"\n[blackboard.«hp→life»]\ndefault = 3\n",
		"a/trees/main.toml": `blackboards = ["child"]
root = "hp"
[blackboard]
other = "int"
plan = { type = "string", shared = "«hp→life»", default = "hp", note = "$hp" }
[nodes.hp]
type = "Sequence"
note = "$hp"
decorators = [{ type = "Not", of = ["low"] }]
children = [
  { type = "Log", name = "say", text = "hp" },
  { type = "Log", text = "$$hp" },
  { type = "Log", text = "my $hp" },
  { type = "Log", text = '$«hp→life»' },
  { type = "Increment", name = "count", key = "«hp→life»", by = "$«hp→life»" },
  { type = "Heal", into = "«hp→life»", word = "hp" },
  { type = "RunBehavior", tree = "same" },
  { type = "RunBehavior", name = "bound", tree = "bound", with = { hp = "$«hp→life»" } },
  { type = "RunBehavior", tree = "private" },
]
[nodes.low]
type = "If"
test = '''«hp→life» < 3 and plan ~= "hp"
  and pawn.hp > «hp→life»'''
[nodes.unused]
type = "Increment"
key = "«hp→life»"
`,
		"a/nodes/heal.lua":      "local Heal = bt.task('Heal', { into = bt.key(), word = 'x' })\nfunction Heal:ReceiveExecute(agent) return agent.bb.hp > 0 end\n",
		"a/trees/same.toml":     "blackboard.«hp→life».type = \"int\"\n«→blackboard.life.renamed_from = \"hp\"\n»root = { type = \"Increment\", key = \"«hp→life»\" }\n",
		"a/trees/caller.toml":   "root = { type = \"RunBehavior\", tree = \"same\", with = { «hp→life» = 1 } }\n",
		"a/trees/bound.toml":    "blackboard.hp = \"int\"\nroot = { type = \"Increment\", key = \"hp\" }\n",
		"a/trees/private.toml":  "blackboard.hp = { type = \"int\", private = true }\nroot = { type = \"Increment\", key = \"hp\" }\n",
		"a/trees/stranger.toml": "blackboard.hp = \"int\"\nroot = { type = \"Increment\", key = \"hp\" }\n",
		"a/scenes/s.toml": `rows = ["....."]
actors = [
  { name = "x", at = [0, 0], tree = "main", blackboard = { «hp→life» = 1 }, props = { hp = 1 } },
  { name = "y", at = [1, 0], tree = "stranger", blackboard = { hp = 1 } },
]
`,
		"b/mod.toml":        onA,
		"b/trees/heir.toml": "extends = \"main\"\n[blackboard]\n«hp→life» = { default = 9 }\n[[edit]]\nnode = \"count\"\nset = { key = \"«hp→life»\" }\n",
		"b/patches/m.toml":  "tree = \"main\"\n[[edit]]\nnode = \"say\"\nset = { text = \"hp\" }\n[[edit]]\nnode = \"bound\"\nset.with.hp = \"$«hp→life»\"\n[[edit]]\nnode = \"say\"\nadd_decorator = { type = \"Blackboard\", key = \"«hp→life»\", op = \">\", value = 1 }\n",
		"b/patches/bb.toml": "file = \"blackboards/base\"\n[[edit]]\npath = \"blackboard.«hp→life»\"\nreplace = \"int\"\n",
		"b/patches/s.toml":  "file = \"a:scenes/s\"\n[[edit]]\npath = \"actors.x.blackboard\"\nset = { «hp→life» = 2 }\n[[edit]]\npath = \"actors.2.blackboard\"\nset = { hp = 2 }\n[[edit]]\npath = \"actors\"\nappend = { at = [2, 0], tree = \"heir\", blackboard.«hp→life» = 4 }\n",
	})
	r.told("a/trees/same.toml", "still in a/nodes/heal.lua")(r.in("a").RenameKey(inMain, "hp", "life"))
	r.changedAndLoads()
}

func TestASharedKeyIsRenamedInRelatedModsOnly(t *testing.T) {
	renamed := idle + "blackboard.«alert→alarm» = { type = \"bool\", shared = true, renamed_from = «[\"alarm\", \"old\"]→[\"alert\", \"old\"]» }\n"
	same := idle + "blackboard.alert = { type = \"bool\", shared = true }\n"
	r := newRig(t, map[string]string{
		"a/trees/main.toml": renamed, "a/trees/far.toml": renamed, "b/mod.toml": onA, "b/trees/t.toml": renamed,
		"c/trees/t.toml": same, "zipped/mod.toml": onA, "zipped/trees/t.toml": same,
	})
	r.told("read-only mods still use the old name: zipped (trees/t.toml)")(r.in("a").RenameKey(inMain, "alert", "alarm"))
	r.changedAndLoads()
}

func TestABadNameForAKeyIsRefused(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml": `blackboard = { k = "int", j = "int" }
root = { type = "RunBehavior", tree = "sub", decorators = [{ type = "If", test = "k > math.pi" }] }`,
		"a/trees/sub.toml":    idle + "blackboard.deep = \"int\"",
		"zipped/trees/t.toml": idle + "blackboard.k = \"int\"",
	})
	for to, cause := range map[string]string{
		"j": "already a key", "deep": "sub.toml:2", "": "cannot name", "$k": "cannot name", "a:b": "cannot name",
		"at-home": "no name in Lua", "end": "no name in Lua", "math": "already means something else",
	} {
		r.refused(cause)(r.in("a").RenameKey(inMain, "k", to))
	}
	r.refused("read-only")(r.in("a").RenameKey(Place{Tree: "zipped:t"}, "k", "j"))
	r.refused("already a key")("", r.in("a").AddKey(inMain, "k", fields("type", `"int"`)))
	r.refused("wrong default")("", r.in("a").AddKey(inMain, "n", fields("type", `"int"`, "default", `"x"`)))
	r.refused("needs values")("", r.in("a").AddKey(inMain, "n", fields("type", `"enum"`)))
	r.refused("one value")("", r.in("a").AddKey(inMain, "n", fields("type", "\"int\"\nx = 1")))
}

func TestKeysOfAnotherModsTreeGoToAPatch(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml": idle + "[blackboard]\nk = \"int\"\n", "a/trees/two.toml": idle, "b/mod.toml": onA, "c/trees/t.toml": idle,
		"b/patches/main.toml": "«→tree = \"a:main\"\n\n[blackboard]\nn = { type = \"enum\", values = [\"x\"], note = \"hm\" }\nk = { default = 2 }\n»",
		"b/trees/top.toml":    "root = { type = \"RunBehavior\", tree = \"main\" }\nblackboard.k = \"int\"",
		"b/patches/old.toml":  "tree = \"two\"\n\n«→[blackboard]\nn = \"bool\"\n\n»[[edit]]\nnode = \"Wait\"\nset = { seconds = 2 }\n",
	})
	r.refused("does not depend")("", r.in("c").AddKey(inMain, "n", fields("type", `"int"`)))
	r.refused(`work in the mod "a"`)(r.in("b").SetKey(inMain, "k", fields("type", `"float"`)))
	r.refused(`work in the mod "a"`)(r.in("b").SetKey(Place{Tree: "b:top"}, "k", fields("type", `"float"`)))
	r.refused(`to rename it, work in the mod "a"`)(r.in("b").RenameKey(inMain, "k", "j"))
	r.refused(`to rename it, work in the mod "a"`)(r.in("b").RenameKey(Place{Tree: "b:top"}, "k", "j"))
	r.refused(`to rename it, work in the mod "a"`)(r.in("c").RenameKey(inMain, "k", "j"))
	r.refused("only be deleted there")(r.in("b").DeleteKey(inMain, "k"))
	must(t, r.in("b").AddKey(inMain, "n", fields("note", `'hm'`, "values", `["x"]`, "type", `"enum"`)))
	must(t, r.in("b").AddKey(Place{Tree: "a:two"}, "n", fields("type", `"bool"`)))
	r.told()(r.in("b").SetKey(inMain, "k", fields("type", `"int"`, "default", "2")))
	r.changedAndLoads()
}

func TestRetypingAKeyChangesAllItsDeclarations(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml": "root = { type = \"RunBehavior\", tree = \"sub\" }\n[blackboard]\n" +
			"k = { type = «\"enum\", values = [\"x\"], default = \"x\"→\"int\", note = \"n\"» } # stays\nj = «\"int\"→{ type = \"int\", private = true }»\n",
		"a/trees/sub.toml":  idle + "[blackboard.k]\ntype = «\"enum\"\nvalues = [\"x\"]→\"int\"»\n",
		"a/trees/heir.toml": "extends = \"main\"\n[blackboard]\n«k = { default = \"x\" }\n→»",
	})
	r.told("sub.toml", `dropped: "x" at`)(r.in("a").SetKey(inMain, "k", fields("type", `"int"`, "note", `"n"`)))
	r.told()(r.in("a").SetKey(inMain, "j", fields("private", "true", "default", "")))
	r.changedAndLoads()
}

func TestDeletingAKeyTellsWhoUsesItAndKeysAreStillListed(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml":    "blackboards = [\"b\"]\nroot = { type = \"Log\", text = \"$k\" }\n[blackboard]\n«k = \"int\"\n→»j = { default = 2 }\n",
		"a/blackboards/b.toml": "[blackboard]\nj = \"int\"\n",
	})
	r.told("still used at trees/main.toml:2")(r.in("a").DeleteKey(inMain, "k"))
	r.changed()
	fault := diag.Fault{Pos: diag.Pos{File: "blackboards/b.toml", Line: 2, Column: 5}}
	keys, files := r.in("a").Keys("a:main", diag.List{fault, {}})
	if len(keys) != 1 || keys[0].Type != "int" || keys[0].File != "blackboards/b.toml" || keys[0].Fields["default"] != "2" || len(keys[0].Faults) != 1 {
		t.Errorf("the keys are %+v", keys)
	}
	if len(files) != 1 || !files[0].Used || len(files[0].Keys[0].Fields) != 0 {
		t.Errorf("the blackboards are %+v", files)
	}
}

func TestBlackboardFilesAreMadeUsedRenamedAndDeleted(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml":        "blackboards = [«\"gone\", \"old\"→\"new\", \"wolf\"»]\n" + idle,
		"a/trees/two.toml":         "«blackboards = [\"old\"]\n→»" + idle,
		"a/blackboards/gone.toml":  "«[blackboard]→»",
		"a/blackboards/x/old.toml": "«[blackboard]→»", "a/blackboards/x/new.toml": "«→[blackboard]»",
		"a/blackboards/wolf.toml": "«→parent = \"new\"\n\n[blackboard]\nprey = \"actor\"\n»",
		"b/mod.toml":              onA, "b/patches/p.toml": "file = \"a:blackboards/«x/old→new»\"\n[[edit]]\npath = \"blackboard\"\nset = { k = \"int\" }\n",
	})
	r.refused("belongs to the mod")(r.in("b").RenameBlackboard("a:old", "new"))
	r.told()(withoutID(r.in("a").NewBlackboard("wolf", "a:old")))
	must(t, r.in("a").AddKey(Place{Blackboard: "a:wolf"}, "prey", fields("type", `"actor"`)))
	must(t, r.in("a").UseBlackboard(Place{"a:main", "a:wolf"}, true))
	must(t, r.in("a").UseBlackboard(Place{"a:two", "a:old"}, false))
	r.told("b/patches/p.toml")(r.in("a").RenameBlackboard("a:old", "new"))
	r.told()(r.in("a").DeleteBlackboard(Place{"a:main", "a:gone"}))
	r.changedAndLoads()
}

func TestRenamingATreeChangesItsUses(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml": "«" + idle + "→»", "a/trees/boss.toml": "«→" + idle + "»",
		"a/trees/heir.toml": "extends = '«main→boss»'\n",
		"a/trees/top.toml": `root = { type = "Sequence", name = "main", children = [
  { type = "RunBehavior", name = "run", tree = "«main→boss»" },
  { type = "RunBehaviorDynamic", tag = "main", tree = "a:«main→boss»" },
] }`,
		"a/scenes/s.toml":   "rows = [\"..\"]\n[[actors]]\nname = \"main\"\nat = [0, 0]\ntree = \"«main→boss»\"\n",
		"b/mod.toml":        onA,
		"b/trees/boss.toml": idle,
		"b/patches/p.toml":  "tree = \"«main→a:boss»\"\n",
		"b/patches/q.toml":  "tree = \"top\"\n[[edit]]\nnode = \"run\"\nset = { tree = \"«main→a:boss»\" }\n",
		"b/lib/l.lua":       "return 'a:main'",
		"c/trees/main.toml": idle, "c/trees/t.toml": "extends = \"main\"\n",
	})
	r.told("still in b/lib/l.lua", "restart the run")(withoutID(r.in("a").RenameTree("a:main", "boss")))
	r.changedAndLoads()
}

func TestANewTreeTakesNoOthersPlace(t *testing.T) {
	r := newRig(t, map[string]string{
		"a/trees/main.toml": idle, "b/mod.toml": onA, "b/patches/p.toml": "tree = \"«main→a:main»\"\n",
		"b/trees/main.toml": "«→extends = \"a:main\"\n»", "b/trees/fresh.toml": "«→" + newTree + "»",
	})
	for name, cause := range map[string]string{"MAIN": "already", "../x": "cannot name", "a:b": "cannot name", "": "cannot name", "nul": "Windows"} {
		r.refused(cause)(withoutID(r.in("a").NewTree(name, "")))
	}
	r.refused("only tree")(withoutID(r.in("a").DeleteTree("a:main")))
	r.told("b/patches/p.toml")(withoutID(r.in("b").NewTree("main", "a:main")))
	r.told()(withoutID(r.in("b").NewTree("fresh", "")))
	r.changedAndLoads()
	r.told("still used at b/patches/p.toml:1, b/trees/main.toml:1")(withoutID(r.in("a").DeleteTree("a:main")))
}

func TestEveryKeyAndTreeOfTheShippedModsCanBeRenamed(t *testing.T) {
	mods, err := btlua.LoadDirs([]string{"../../../scripts/heist", "../../../scripts/bribery"})
	must(t, err)
	files := drafts.NewFiles(mods, nil)
	p := Open(files, mods, "")
	for _, tree := range mods.Library().Trees() {
		for _, key := range tree.Keys {
			at := Place{Tree: tree.String()}
			if _, declared, err := p.findKey(at, key.Name); err == nil { // or else it has gone with another tree's
				_, err := Open(files, mods, p.modAt(declared.Pos)).RenameKey(at, key.Name, key.Name+"_2")
				must(t, err)
				p = Open(files, mods, "")
			}
		}
	}
	for _, tree := range mods.Library().Trees() {
		_, _, err := Open(files, mods, tree.Mod).RenameTree(tree.String(), tree.Name+"_2")
		must(t, err)
	}
	renamed, err := files.Load()
	must(t, err)
	for _, tree := range mods.Library().Trees() {
		now, err := renamed.Tree(tree.String() + "_2")
		must(t, err)
		for i, key := range tree.Keys {
			if now.Keys[i].Name != key.Name+"_2" {
				t.Errorf("in %s the key %q is now %q", tree, key.Name, now.Keys[i].Name)
			}
		}
	}
}

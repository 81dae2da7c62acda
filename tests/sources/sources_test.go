// Package sources_test tests mods from several sources, and what an operator sees of them.
package sources_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func (f files) zip() []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	ok(w.AddFS(f.fs()))
	ok(w.Close())
	return b.Bytes()
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

const needsBase = `depends = ["base"]`

var base = files{
	"nodes/count.lua": `local Count = bt.task("Count")
function Count:ReceiveExecute(agent) bt.wait(0.05); agent.bb.n = agent.bb.n + 1; return true end`,
	"trees/guard.toml": `root = { type = "Sequence", children = [{ type = "Count", name = "count" }, { type = "SetKey", key = "n", value = 0 }] }
[blackboard]
n = "int"`,
}

func required(name string, f files) btlua.Source { return btlua.Source{Name: name, FS: f.fs()} }

func upload(name string, f files) btlua.Source {
	return btlua.Source{Name: name, Zip: f.zip(), Optional: true}
}

func script(text string) files { return files{"nodes/a.lua": text} }

func tree(name, root string) files { return files{"trees/" + name + ".toml": "root = " + root} }

var quick = btlua.WithLimits(btlua.Limits{Instructions: 20_000, LoadInstructions: 200_000})

func withBase(others ...btlua.Source) *btlua.Mods {
	return must(btlua.LoadSources(append(others, required("base", base)), quick))
}

// leftOut gives "source:code" for each.
func leftOut(list []btlua.LeftOut) string {
	var all []string
	for _, l := range list {
		all = append(all, l.Source+":"+l.Faults[0].Code)
	}
	return strings.Join(all, " ")
}

func loaded(m *btlua.Mods) (names []string) {
	for _, mod := range m.List() {
		names = append(names, mod.Name)
	}
	return names
}

func step(h *btlua.Host, frames int) {
	for range frames {
		h.Step()
	}
}

func statsOf(h *btlua.Host, mod string) btlua.ModStats {
	mods := h.Stats().Mods
	return mods[slices.IndexFunc(mods, func(s btlua.ModStats) bool { return s.Name == mod })]
}

func TestARoomOutlivesItsUploads(t *testing.T) {
	run := func(m *btlua.Mods, others ...string) (*btlua.Host, []string) {
		var events []string
		h := must(m.NewHost(btlua.Options{Trace: func(e *trace.Event) {
			if e.Agent == 1 || len(others) == 0 {
				events = append(events, string(must(json.Marshal(e))))
			}
		}}))
		for _, name := range append([]string{"guard"}, others...) {
			must(h.Spawn(name, nil, nil))
		}
		step(h, 30)
		return h, events
	}
	uploads := []btlua.Source{
		upload("broken", script("local = 1")),
		upload("endless", script("while true do end")),
		upload("twin", tree("guard", `{ type = "Wait" }`).with(files{"mod.toml": `name = "base"`})),
	}
	_, alone := run(withBase())
	h, got := run(withBase(uploads...))
	if len(alone) < 20 || !slices.Equal(got, alone) {
		t.Errorf("the trace is\n%s\nand alone it is\n%s", got, alone)
	}
	same(t, "left out", leftOut(h.Stats().LeftOut), "broken:syntax endless:overrun twin:duplicate")

	spinner := script(`bt.task("Spin").ReceiveExecute = function() while true do end end`).with(tree("guard", `{ type = "Spin" }`))
	h, got = run(withBase(append(uploads, upload("spinner", spinner))...), "spinner:guard")
	same(t, "the guard's trace", got, slices.DeleteFunc(alone, func(e string) bool { return !strings.Contains(e, `"agent":1,`) }))
	s, b := statsOf(h, "spinner"), statsOf(h, "base")
	same(t, "the spinner", []any{s.Errors, s.Quarantines, s.Quarantined, s.Work >= 20_000}, []any{1, 1, []string{"Spin"}, true})
	same(t, "the base", []any{b.Errors, b.Quarantines, b.Work > 0 && b.Work < 2000, b.Memory > 0}, []any{0, 0, true, true})
}

func patch(edit string) files {
	return files{"mod.toml": needsBase, "patches/p.toml": "tree = 'base:guard'\n[[edit]]\n" + edit}
}

func TestFaultyOptionalSourcesAreLeftOut(t *testing.T) {
	good := tree("idle", `{ type = "Wait" }`)
	manifest := func(text string) files { return good.with(files{"mod.toml": text}) }
	classes := func(n int) files { return script(fmt.Sprintf(`for i = 1, %d do bt.on("e" .. i, print) end`, n)) }
	for name, c := range map[string]struct {
		sources []btlua.Source
		want    string
	}{
		"no zip":     {[]btlua.Source{{Name: "x", Zip: []byte("PK?"), Optional: true}}, "x:unreadable-file"},
		"no folder":  {[]btlua.Source{{Path: filepath.Join(t.TempDir(), "x"), Optional: true}}, "x:unreadable-file"},
		"nothing":    {[]btlua.Source{{Name: "x", Optional: true}}, "x:bad-option"},
		"no mod":     {[]btlua.Source{upload("x", files{"readme.md": ""})}, "x:misplaced-file"},
		"its name":   {[]btlua.Source{upload("base", good)}, "base#2:duplicate"},
		"dependency": {[]btlua.Source{upload("x", manifest(`depends = ["absent"]`))}, "x:unknown-mod"},
		"version":    {[]btlua.Source{upload("x", manifest(`depends = ["base >= 2"]`))}, "x:mod-version"},
		"conflict":   {[]btlua.Source{upload("x", manifest(`conflicts = ["base"]`))}, "x:mod-conflict"},
		"patch":      {[]btlua.Source{upload("x", patch(`node = "count"`+"\nreplace = { type = 'Nope' }"))}, "x:unknown-type"},
		"cycle":      {[]btlua.Source{upload("x", manifest(`depends = ["y"]`)), upload("y", manifest(`depends = ["x"]`))}, "x:cycle y:unknown-mod"},
		"dependents": {[]btlua.Source{
			upload("z", manifest(`depends = ["y"]`)), upload("y", manifest(`depends = ["x"]`)), upload("x", script("(")),
			upload("lenient", manifest(`optional_depends = ["x"]`)),
		}, "z:unknown-mod y:unknown-mod x:syntax"},
		"a namesake of one that is left out": {[]btlua.Source{upload("x", script("(")), upload("x", good)}, "x:syntax"},
		"broken by one that is left out": {[]btlua.Source{
			upload("x", patch(`node = "count"`+"\nremove = true").with(script("("))),
			upload("y", patch(`node = "count"`+"\ninsert_before = { type = 'Wait' }")),
		}, "x:syntax"},
		"a conflict that the required one declares": {[]btlua.Source{
			upload("x", good), required("strict", manifest(`conflicts = ["x"]`)), upload("y", good),
		}, "x:mod-conflict"},
		"a limit over all mods": {[]btlua.Source{upload("a", classes(20000)), upload("y", good)}, "a:limit"},
	} {
		t.Run(name, func(t *testing.T) {
			m := must(btlua.LoadSources(append(c.sources, upload("good", good), required("base", base))))
			same(t, "left out", leftOut(m.LeftOut()), c.want)
			same(t, "mods", len(m.List()), len(c.sources)+2-len(m.LeftOut()))
			same(t, "warned", strings.Contains(m.Warnings().Error(), "is left out") && !m.Warnings().HasErrors(), true)
		})
	}
}

func TestARequiredSourceFailsWithItsOwnFaults(t *testing.T) {
	_, err := btlua.LoadSources([]btlua.Source{required("base", script("(")), upload("x", script(")")), upload("y", base)})
	if err == nil || !strings.HasPrefix(err.Error(), "base/nodes/a.lua:1") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
}

func TestManyFaultySourcesTakeTwoCompilations(t *testing.T) {
	sources := []btlua.Source{required("base", tree("t", `{ type = "Counted" }`))}
	for i := range 30 {
		faulty := []files{script("("), script("while true do end"), tree("t", `{ type = "Nope" }`), {"mod.toml": `depends = ["u0"]`}, base}
		sources = append(sources, upload(fmt.Sprint("u", i), faulty[i%len(faulty)]))
	}
	compilations := 0
	m := must(btlua.LoadSources(sources, quick, btlua.Types(&host.Type{Kind: host.Task, Name: "Counted", Build: func(*host.Args) host.Hooks {
		compilations++
		return host.Hooks{Execute: func(host.Context) host.Status { return host.Succeeded }}
	}})))
	same(t, "left out, and compilations", []int{len(m.LeftOut()), compilations}, []int{24, 2})
}

func TestWhatModsKeepAsTheyLoadIsBoundedTogether(t *testing.T) {
	hoard := func(mib int) string {
		return fmt.Sprintf(`local kept = {} for i = 1, %d do kept[i] = ("x"):rep(2^20 - i) end bt.shared.kept = kept`, mib)
	}
	hogs := files{}
	for i := range 8 {
		hogs[fmt.Sprintf("hog%d/nodes/a.lua", i)] = hoard(60)
	}
	_, err := btlua.Load(hogs.fs())
	if err == nil || !strings.Contains(err.Error(), "the mods together keep more than 256 MiB") {
		t.Errorf("got %v", err)
	}
	m := must(btlua.LoadSources([]btlua.Source{required("base", script(hoard(70))), upload("a", script(hoard(65))), upload("hogs", hogs)}))
	same(t, "left out", leftOut(m.LeftOut()), "hogs:limit")
}

func TestEachSourceHasItsOwnLimits(t *testing.T) {
	const loop = "for i = 1, 30000 do end"
	work := script(`bt.task("Work").ReceiveExecute = function() ` + loop + ` return true end`).with(tree("t", `{ type = "Work" }`))
	wrap := script(`bt.wrap("free:Work", "ReceiveExecute", function(inner, ...) ` + loop + ` return inner(...) end)`).with(files{"mod.toml": `depends = ["free"]`})
	sources := []btlua.Source{upload("tight", work), upload("wrap", wrap), upload("slow", script(loop)), required("free", work.with(files{"nodes/b.lua": loop}))}
	for i := range 3 {
		sources[i].Limits = btlua.Limits{Instructions: 1000, LoadInstructions: 1000}
	}
	var told []string
	h := must(must(btlua.LoadSources(sources)).NewHost(btlua.Options{Trace: func(e *trace.Event) {
		if e.Kind == trace.Quarantine {
			told = append(told, e.Mod+": "+e.Text)
		}
	}}))
	must(h.Spawn("tight:t", nil, nil))
	must(h.Spawn("free:t", nil, nil))
	step(h, 3)
	same(t, "left out", leftOut(h.Stats().LeftOut), "slow:overrun")
	same(t, "quarantines", told, []string{
		"tight: Work is quarantined: it fails at once for this agent",
		"wrap: the wrap of Work:ReceiveExecute is quarantined: it is left out for this agent",
	})
	same(t, "errors of free", statsOf(h, "free").Errors, 0)
}

func TestASourceComesAndGoesWithReloads(t *testing.T) {
	dir := t.TempDir()
	write := func(f files) { ok(os.WriteFile(filepath.Join(dir, "x.zip"), f.zip(), 0o600)) }
	write(script("("))
	first := withBase(btlua.Source{Path: filepath.Join(dir, "x.zip"), Optional: true})
	h := must(first.Record(btlua.Beginning{}))
	must(h.Spawn("guard", nil, nil))
	step(h, 5)

	same(t, "mended in memory", loaded(must(first.With(files{"x/nodes/a.lua": ""}))), []string{"base", "x"})
	write(patch(`node = "count"` + "\ninsert_before = { type = 'Log', text = 'x' }"))
	must(h.Reload(h.Mods().Reread()))
	mended := h.Mods()
	same(t, "mended on disk", loaded(mended), []string{"base", "x"})
	step(h, 10)
	var save bytes.Buffer
	ok(h.Save(&save))
	must(h.Reload(h.Mods().With(files{"x/mod.toml": "="})))
	same(t, "broken again", leftOut(h.Stats().LeftOut), "x:syntax")
	step(h, 10)

	same(t, "agents restored without it", must(first.Restore(&save, btlua.Options{})).Len(), 1)
	for _, m := range []*btlua.Mods{first, mended, h.Mods()} {
		replays(t, h, m)
	}
}

func replays(t *testing.T, h *btlua.Host, m *btlua.Mods) *btlua.Host {
	t.Helper()
	var file bytes.Buffer
	ok(h.WriteRecording(&file))
	r := must(m.Replay(must(btlua.ReadRecording(&file)), btlua.Options{}))
	for !r.Done() {
		r.Step()
	}
	if r.Err() != nil {
		t.Error(r.Err())
	}
	return r.Host
}

func TestAddingAModKeepsTheMeaningOfBareNames(t *testing.T) {
	own := tree("guard", `{ type = "Wait" }`).with(files{"scenes/yard.toml": `map = "yard.map"`, "scenes/yard.map": "type octile\nheight 1\nwidth 2\nmap\n..\n"})
	addOn := own.with(files{"mod.toml": needsBase})
	folder := files{}
	for name, text := range addOn {
		folder["addon/"+name] = text
	}
	for name, text := range own {
		folder["base/"+name] = text
	}
	for name, m := range map[string]*btlua.Mods{
		"one folder":           must(btlua.Load(folder.fs())),
		"a dependent first":    must(btlua.LoadSources([]btlua.Source{required("addon", addOn), required("base", own)})),
		"an optional first":    must(btlua.LoadSources([]btlua.Source{upload("a", own), required("base", own)})),
		"a later stranger":     must(btlua.LoadSources([]btlua.Source{required("base", own), required("a", own)})),
		"a later optional one": must(btlua.LoadSources([]btlua.Source{upload("base", own), upload("a", own)})),
	} {
		same(t, name, []any{must(m.Tree("guard")), must(m.Scene("yard"))}, []string{"base:guard", "base:yard"})
	}
	m := must(btlua.Load(own.fs(), btlua.GameScene("yard", func(*btlua.Stage) error { return nil })))
	same(t, "the game's own scene", must(m.Scene("yard")), "yard")
}

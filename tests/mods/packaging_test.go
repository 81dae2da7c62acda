package mods_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
)

const waitingTree = "root = { type = \"Wait\" }\n"

type zipEntry struct {
	zip.FileHeader
	text string
}

func entryOf(name, text string) zipEntry {
	return zipEntry{zip.FileHeader{Name: name, Method: zip.Deflate}, text}
}

func zipOf(t testing.TB, entries ...zipEntry) []byte {
	t.Helper()
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, e := range entries {
		create := w.CreateHeader
		if e.UncompressedSize64 > 0 { // it claims that size
			create = w.CreateRaw
		}
		file, err := create(&e.FileHeader)
		if err == nil {
			_, err = file.Write([]byte(e.text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func folderOf(texts map[string]string) fstest.MapFS {
	folder := fstest.MapFS{}
	for name, text := range texts {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

// faultsIn returns the errors and warnings of a load.
func faultsIn(mods *btlua.Mods, err error) diag.List {
	if faults, ok := errors.AsType[diag.List](err); ok {
		return faults
	}
	return mods.Warnings()
}

func TestConstraintsAndConflicts(t *testing.T) {
	for _, c := range []struct{ version, manifest, want string }{
		{"1.2.0", `depends = ["base >= 1.2"]`, ""},
		{"1.10", `depends = ["base>=1.9, <2"]`, ""},
		{"v1.2.7", `depends = ["base == 1.2", "base ~1.2.3", "base ^1 || ^3", "base != 1.2.6"]`, ""},
		{"1.3.0-beta", `depends = ["base >= 1.2"]`, ""},
		{"spring", `depends = ["base"]`, ""},
		{"1.0.0", `optional_depends = ["absent >= 9"]`, ""},
		{"2.0.0", `conflicts = ["base < 2", "absent"]`, ""},
		{"1.0.0", `depends = ["a=b"]`, ""},
		{"1.1.9", `depends = ["base >= 1.2"]`, `needs "base >= 1.2", but version 1.1.9`},
		{"1.3.0-beta", `depends = ["base >= 1.3.0"]`, "but version 1.3.0-beta"},
		{"2.0.0", `depends = ["base >= 1", "base < 2"]`, `needs "base < 2"`},
		{"2.0.0", `optional_depends = ["base ^1.2"]`, "but version 2.0.0"},
		{"spring", `depends = ["base >= 1"]`, `"spring" at base/mod.toml:1:11, is not a semantic version`},
		{"", `conflicts = ["base < 1"]`, "has no version"},
		{"1.0.0", `depends = ["base >= one"]`, "is not a constraint"},
		{"1.0.0", `depends = ["absent >= 1"]`, `"absent", which is not loaded`},
		{"1.0.0", `conflicts = ["base"]`, `conflicts with the mod "base"`},
		{"1.0.0", `conflicts = ["base < 2"]`, "version 1.0.0 is loaded"},
		{"1.0.0", `conflicts = ["base 1.0"]`, "has no effect"},
		{"1.0.0", `conflicts = ["addon"]`, "itself"},
		{"1.0.0", `depends = ["addon >= 1"]`, "itself"},
	} {
		faults := faultsIn(btlua.Load(folderOf(map[string]string{
			"base/mod.toml": fmt.Sprintf("version = %q", c.version), "a=b/mod.toml": "", "addon/mod.toml": "\n" + c.manifest,
		})))
		if c.want == "" && len(faults) == 0 {
			continue
		}
		if c.want == "" || len(faults) != 1 || faults[0].File != "addon/mod.toml" || faults[0].Line != 2 || !strings.Contains(faults[0].Message, c.want) {
			t.Errorf("%s with %q: got %v, want %q", c.manifest, c.version, faults, c.want)
		}
	}
}

func TestAManifestDescribesItsMod(t *testing.T) {
	mods, err := btlua.Load(folderOf(map[string]string{"mod.toml": "author = 'a'\nlicense = 'l'\nhomepage = 'h'"}))
	if err != nil {
		t.Fatal(err)
	}
	if m := mods.List()[0]; m.Author != "a" || m.License != "l" || m.Homepage != "h" {
		t.Errorf("got %+v", m)
	}
}

func TestAFolderCalledDataMayHoldMods(t *testing.T) {
	for want, names := range map[string][]string{
		"main":   {"data/species.toml"},
		"wolves": {"data/mods/wolves/mod.toml"},
		"data":   {"data/trees/notes.md"},
		"bears":  {"data/settings.toml", "bears/mod.toml"},
	} {
		folder := fstest.MapFS{}
		for _, name := range names {
			folder[name] = &fstest.MapFile{}
		}
		if mods, err := btlua.Load(folder); err != nil || mods.List()[0].Name != want {
			t.Errorf("%q did not load as %q: %v", names, want, err)
		}
	}
}

// withoutSeeking is a file system whose files can only be read from start to end.
type withoutSeeking struct{ fs.FS }

func (w withoutSeeking) Open(name string) (fs.File, error) {
	file, err := w.FS.Open(name)
	if err == nil && strings.Contains(strings.ToLower(name), ".zip") {
		file = struct{ fs.File }{file}
	}
	return file, err
}

func TestAZipEqualsItsFolder(t *testing.T) {
	texts := map[string]string{"trees/deep/w\u00e4chter.toml": waitingTree, "nodes/n.lua": "function f() return missing end", "data/d.toml": "a = 1"}
	describe := func(mods *btlua.Mods, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		m := mods.List()[1]
		return fmt.Sprintf("%s %s %v", m.Name, m.Files, mods.Warnings())
	}
	folder := folderOf(map[string]string{"base/mod.toml": ""})
	for name, text := range texts {
		folder["wolves/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	want := describe(btlua.Load(folder))
	for _, c := range []struct {
		zip, prefix string
		rename      *strings.Replacer
		strays      []string
	}{
		{"wolves.zip", "", strings.NewReplacer(), nil},
		{"wolves.zip", "./", strings.NewReplacer(), []string{"./", "./trees/", "./trees/"}},
		{"wolves.ZIP", "", strings.NewReplacer("/", `\`, "\u00e4", "\x84"), []string{`trees\`, `trees\Thumbs.db`, "desktop.ini"}},
		{"wolves (1).zip", "wolves/", strings.NewReplacer("/", `\`), []string{"Thumbs.db", "readme.txt"}},
		{"Archive.zip", "wolves/", strings.NewReplacer("\u00e4", "a\u0308"), []string{"wolves/", ".DS_Store", "wolves/trees/._a.toml", "__MACOSX/wolves/._nodes"}},
	} {
		var entries []zipEntry
		for _, name := range c.strays {
			entries = append(entries, entryOf(name, ""))
		}
		for name, text := range texts {
			entries = append(entries, entryOf(c.rename.Replace(c.prefix+name), text))
		}
		zipped := folderOf(map[string]string{"mods/base/mod.toml": "", "mods/" + c.zip: string(zipOf(t, entries...))})
		dir := t.TempDir()
		if err := os.CopyFS(dir, zipped); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(dir, "mods", c.zip)
		for way, got := range map[string]string{
			"in an fs.FS":     describe(btlua.Load(zipped)),
			"without seeking": describe(btlua.Load(withoutSeeking{zipped})),
			"given":           describe(btlua.LoadDirs([]string{path, filepath.Join(dir, "mods", "base")})),
			"given twice":     describe(btlua.LoadDirs([]string{dir, path})),
		} {
			if got != want {
				t.Errorf("%s, %s:\ngot  %s\nwant %s", c.zip, way, got, want)
			}
		}
	}
}

func TestAZipIsRereadAndChangedInMemory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wolves.zip")
	write := func(tree string) {
		if err := os.WriteFile(path, zipOf(t, entryOf("trees/"+tree+".toml", waitingTree)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("old")
	mods, err := btlua.LoadDirs([]string{path})
	if write("new"); err == nil {
		mods, err = mods.Reread()
	}
	if err == nil {
		mods, err = mods.With(map[string]string{"trees/more.toml": waitingTree})
	}
	if err != nil {
		t.Fatal(err)
	}
	if m := mods.List()[0]; m.Zip != path || m.Dir != "" || len(m.Files) != 2 || m.Files[1].Path != "trees/new.toml" {
		t.Errorf("got %+v", m)
	}
}

// refusal loads files that must be refused with one fault and little memory.
func refusal(t *testing.T, folder fs.FS) diag.Fault {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := btlua.Load(folder)
	runtime.ReadMemStats(&after)
	if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; taken > 100 {
		t.Errorf("it took %d MiB", taken)
	}
	faults, _ := errors.AsType[diag.List](err)
	if len(faults) != 1 {
		t.Fatalf("got %.500v", err)
	}
	return faults[0]
}

func TestBadZipsAreRefused(t *testing.T) {
	tree := entryOf("trees/a.toml", waitingTree)
	changed := func(change func(*zipEntry)) []byte {
		e := tree
		change(&e)
		return zipOf(t, e)
	}
	var large []zipEntry
	for i := range 9 {
		large = append(large, entryOf(fmt.Sprintf("trees/%d.toml", i), "x"))
		large[i].UncompressedSize64 = 8 << 20
	}
	for _, c := range []struct {
		want string
		zip  []byte
	}{
		{"not a zip", nil},
		{"cut short", zipOf(t, tree)[:60]},
		{"checksum", bytes.Replace(changed(func(e *zipEntry) { e.Method = zip.Store }), []byte("Wait"), []byte("Wail"), 1)},
		{"damaged", changed(func(e *zipEntry) { e.Method, e.UncompressedSize64, e.CompressedSize64 = zip.Store, 1, 20 })},
		{"another method", changed(func(e *zipEntry) { e.Method, e.UncompressedSize64 = 9, 1 })},
		{"encrypted", changed(func(e *zipEntry) { e.Flags = 1 })},
		{"symbolic link", changed(func(e *zipEntry) { e.SetMode(fs.ModeSymlink) })},
		{"twice", zipOf(t, tree, entryOf(`trees\a.toml`, ""))},
		{"twice", zipOf(t, tree, entryOf("trees", ""))},
		{"outside", zipOf(t, tree, entryOf("../a.lua", ""))},
		{"outside", zipOf(t, tree, entryOf(`trees\..\..\a.lua`, ""))},
		{"outside", zipOf(t, tree, entryOf("/a.lua", ""))},
		{"outside", zipOf(t, tree, entryOf(`C:\a.lua`, ""))},
		{"nested", zipOf(t, tree, entryOf(strings.Repeat("a/", 30000), ""))},
		{"256 MiB", changed(func(e *zipEntry) { e.UncompressedSize64 = 1 << 40 })},
		{"64 MiB", zipOf(t, large...)},
	} {
		f := refusal(t, fstest.MapFS{"mods/bad.zip": {Data: c.zip}})
		if f.File != "mods/bad.zip" || !strings.Contains(f.Message, c.want) {
			t.Errorf("got %v, want %q", f, c.want)
		}
	}
}

func TestLoadingIsBoundedOverAllMods(t *testing.T) {
	doubling := "root = 'n0'\nnodes.n14.type = 'Wait'\n"
	for i := range 14 {
		doubling += fmt.Sprintf("nodes.n%d = { type = 'Sequence', children = ['n%d', \"\\u006e%[2]d\"] }\n", i, i+1)
	}
	for _, c := range []struct {
		file, text string
		once       map[string]string
	}{
		{file: "maps/a.map", text: strings.Repeat(".", 8<<20)},
		{file: "data/a.toml", text: "a = [" + strings.Repeat("1,", 100_000) + "]"},
		{file: "data/a.toml", text: `s = """\""""" # '` + "\na = [" + strings.Repeat("{1.1.1=1},", 10_000) + "]"},
		{file: "lib/a.lua", text: strings.Repeat("f()", 150_000)},
		{file: "lib/a.lua", text: strings.Repeat("f=function()end ", 4000)},
		{file: "trees/a.toml", text: doubling},
		{file: "scenes/a.toml", text: "map = 'a.map'", once: map[string]string{"0/scenes/a.map": strings.Repeat(".", 1<<20)}},
	} {
		folder, file := folderOf(c.once), &fstest.MapFile{Data: []byte(c.text)}
		for i := range 50 {
			folder[fmt.Sprintf("%d/%s", i, c.file)] = file
		}
		if f := refusal(t, folder); f.Code != "too-large" || !strings.HasSuffix(f.File, c.file) {
			t.Errorf("%.40s: got %v", c.text, f)
		}
	}
}

func FuzzZip(f *testing.F) {
	f.Add(zipOf(f, entryOf("trees/a.toml", waitingTree), entryOf("mod.toml", `depends = ["a >= 1"]`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := btlua.Load(fstest.MapFS{"a.zip": {Data: data}})
		if faults, _ := errors.AsType[diag.List](err); err != nil && !faults.HasErrors() {
			t.Errorf("got %v", err)
		}
	})
}

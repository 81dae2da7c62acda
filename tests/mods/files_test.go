package mods_test

import (
	"encoding/binary"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := rig.Files{
		"forêt/trees/страж.toml": "[root]\n\ttype = 'Log'\n\tname = '休む'\n\ttext = 'été'\n",
		"forêt/lib/mots/é.lua":   "return\n'ça va'\n",
		"追加/mod.toml":            "name = 'добавка'\ndepends = ['forêt']\n",
		"追加/nodes/ü.lua":         "local mot = require('forêt:mots.é')\nbt.task('Grüß').ReceiveExecute = function(self) print(mot) return true end\n",
		"追加/patches/ü.toml":      "tree = 'forêt:страж'\n[[edit]]\nnode = '休む'\nreplace = { type = 'Grüß' }\n",
	}
	for name, save := range map[string]func(string) string{
		"BOM":      func(text string) string { return "\uFEFF" + text },
		"CRLF":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16LE": inUTF16(binary.LittleEndian), "UTF-16BE": inUTF16(binary.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			files := rig.Files{"__MACOSX/trees/x.toml": "\x00", ".DS_Store": "\x00"}
			shout := strings.NewReplacer(".toml", ".TOML", ".lua", ".LUA", "trees/", "Trees/", "lib/", "LIB/")
			for file, text := range clean {
				files[shout.Replace(file)] = save(text)
				folder, base := path.Split(shout.Replace(file))
				for _, stray := range []string{"._" + base, ".#" + base, base + "~", "#" + base + "#", base + ".bak"} {
					files[folder+stray] = "\x00"
				}
			}
			onDisk(t, files)
			mods := must(btlua.LoadDirs([]string{"."}))
			expectFaults(t, mods.Warnings())
			expect(t, names(mods)+": "+spoken(run(t, mods, "страж")), "forêt добавка: ça va")
		})
	}
}

func unplayed(*btlua.Stage) error { return nil }

func TestListRereadAndWith(t *testing.T) {
	onDisk(t, rig.Files{
		"a/trees/t.toml": says("first"), "a/tests/t_test.lua": "", "a/tests/x/t.snap": "kept", "a/notes.md": "",
		"b/mod.toml": "version = '2'\ndescription = 'Bee'\noptional_depends = ['a', 'c']", "b/trees/t.toml": says("b"), "b/trees/u.toml": says("u"),
	})
	mods := must(btlua.LoadDirs([]string{"b", "a"}, btlua.GameScene("one", unplayed)))
	a, b := mods.List()[0], mods.List()[1]
	expect(t, a.Dir, must(filepath.Abs("a")))
	expect(t, len(a.Files), 3)
	expect(t, a.Files[1].Path+" "+a.Files[1].Shown+" "+string(a.Files[1].Data), "tests/x/t.snap a/tests/x/t.snap kept")
	expect(t, b.Version+" "+b.Description+" "+strings.Join(b.Depends, " "), "2 Bee a")

	if err := os.WriteFile("a/trees/t.toml", []byte(says("saved")), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	edited := must(mods.With(map[string]string{"trees/u.toml": says("edited"), "a/trees/new.toml": says("new")}, btlua.GameScene("two", unplayed)))
	expect(t, spoken(run(t, edited, "a:t"))+spoken(run(t, edited, "u"))+spoken(run(t, edited, "new")), "firsteditednew")
	expect(t, spoken(run(t, must(mods.With(nil)), "u")), "u")
	reread := must(edited.Reread())
	expect(t, spoken(run(t, reread, "a:t"))+spoken(run(t, reread, "u")), "savedu")
	expect(t, len(reread.Scenes()), 2)

	for name, want := range map[string]string{
		"trees/t.toml":      `error: "trees/t.toml" is in several mods: write "a/trees/t.toml" or "b/trees/t.toml"`,
		"trees/v.toml":      `error: "trees/v.toml" is new, so say which mod it is for, as in "a/trees/v.toml"`,
		"a/trees/../x.toml": `error: "a/trees/../x.toml" cannot be a file of a mod, ...`,
		"b/trees/t.toml":    `b/trees/t.toml:1:1: error: the tree has no root; ...`,
	} {
		expectFaults(t, faultsOf(mods.With(map[string]string{name: ""})), want)
	}
}

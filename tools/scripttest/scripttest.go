// Package scripttest runs the scripted tests of mods as subtests of a game's own
// go test, with that game's nodes, types and scenes.
//
//	func TestMods(t *testing.T) {
//		scripttest.Run(t, "mods", btlua.Task[Graze]("Graze"))
//	}
//
// Each file is a subtest, and each of its tests a subtest of that, so -run chooses
// among them. With BTLUA_UPDATE=1 in the environment, snapshots are written anew.
package scripttest

import (
	"os"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/suite"
)

// Run loads a mod, or a folder of mods, with the game's options, and runs its tests.
func Run(t *testing.T, dir string, options ...btlua.Option) {
	t.Helper()
	mods, err := btlua.LoadDirs([]string{dir}, options...)
	if err != nil {
		t.Fatalf("%s does not load:\n%v", dir, err)
	}
	RunMods(t, mods)
}

// RunMods runs the tests of mods that are loaded already. It fails if there are none.
// Files run one after another, since a game's nodes may share state.
func RunMods(t *testing.T, mods *btlua.Mods) {
	t.Helper()
	files, empty := suite.Files(mods), 0
	options := suite.Options{Update: os.Getenv("BTLUA_UPDATE") == "1"}
	for _, file := range files {
		t.Run(file.Shown, func(t *testing.T) {
			found := false
			file.Run(options, func(title string, run func() suite.Result) {
				if found = true; title == file.Shown { // a fault of the file, which -run must not hide
					report(t, run())
				} else {
					t.Run(title, func(t *testing.T) { report(t, run()) })
				}
			})
			if !found {
				empty++
			}
		})
	}
	if empty == len(files) {
		t.Error("found no tests; they go in tests/**/*_test.lua")
	}
}

func report(t *testing.T, r suite.Result) {
	if r.Failure != "" {
		t.Error("\n" + strings.Join(r.Report(), "\n"))
	} else if r.Pending {
		t.Skip("pending")
	}
}

package worlds

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua/tests/internal/rig"
)

const solveAll = `
local problems = require("problems")
local Try = bt.task("Try")

function Try:ReceiveExecute()
  local right = 0
  for _, p in ipairs(problems) do
    local length = world:PathLength(bt.vec(p[1], p[2]), bt.vec(p[3], p[4]))
    if length and math.abs(length - p[5]) <= 0.001 then right = right + 1 end
  end
  print(right .. " of " .. #problems)
end`

// publishedMod makes a mod that solves all of a map's problems in one callback.
func publishedMod(t testing.TB, name string) rig.Files {
	folder := os.Getenv("BTLUA_MOVINGAI")
	if folder == "" {
		t.Skipf("set BTLUA_MOVINGAI to a folder that holds %s.map and its .scen from movingai.com/benchmarks", name)
	}
	read := func(suffix string) string {
		text, err := os.ReadFile(filepath.Join(folder, name+suffix))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var problems strings.Builder
	var first []string
	for line := range strings.Lines(read(".map.scen")) {
		if fields := strings.Fields(line); len(fields) == 9 {
			fmt.Fprintf(&problems, "{ %s },\n", strings.Join(fields[4:], ", "))
			if first == nil {
				first = fields[4:6]
			}
		}
	}
	return rig.Files{
		"scenes/yard.toml": "map = 'yard.map'\nactors = [{ tree = 'main', at = [" + strings.Join(first, ", ") + "] }]",
		"scenes/yard.map":  read(".map"),
		"lib/problems.lua": "return {\n" + problems.String() + "}",
		"nodes/try.lua":    solveAll,
	}
}

func TestPathLengthGivesThePublishedLengths(t *testing.T) {
	for name, want := range map[string]string{"arena": "160 of 160", "den312d": "320 of 320", "64room_000": "2030 of 2030"} {
		t.Run(name, func(t *testing.T) {
			start(t, publishedMod(t, name)).stepTo(1).expect("1 log Try "+want, "log")
		})
	}
}

// One operation loads the mod with its 512 by 512 map, and solves every problem.
func BenchmarkPublishedPathLengths(b *testing.B) {
	files := publishedMod(b, "64room_000")
	for b.Loop() {
		start(b, files).stepTo(1).expect("1 log Try 2030 of 2030", "log")
	}
}

package soak_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// folder is a copy of testdata/town on disk, which is edited as the game runs.
type folder struct {
	t   *testing.T
	dir string
	// side is the map's width and height.
	side int
}

func newFolder(t *testing.T, agents int) folder {
	f := folder{t, filepath.Join(t.TempDir(), "town"), 2 * int(math.Sqrt(float64(agents)))}
	check(t, os.CopyFS(f.dir, os.DirFS("testdata/town")))
	var rows strings.Builder
	for y := range f.side {
		row := []byte(strings.Repeat(".", f.side))
		for x := range row {
			if x%4 == 1 && y%6 > 2 { // so even columns are open
				row[x] = '@'
			}
		}
		fmt.Fprintf(&rows, "%q,\n", row)
	}
	check(t, os.Mkdir(filepath.Join(f.dir, "scenes"), 0o755))
	f.write("scenes/main.toml", "rows = [\n"+rows.String()+"]\n")
	f.edit(0)
	return f
}

func (f folder) write(name, text string) {
	check(f.t, os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o644))
}

// edit changes the script, a parameter, and the name of a task that many agents are in.
func (f folder) edit(edition int) {
	fill := strings.NewReplacer("EDITION", strconv.Itoa(edition), "PARITY", strconv.Itoa(edition%2))
	for _, name := range []string{"nodes/citizen.lua", "trees/citizen.toml"} {
		text, err := os.ReadFile(filepath.Join("testdata/town", name))
		check(f.t, err)
		f.write(name, fill.Replace(string(text)))
	}
}

// spoil makes an edit that does not load, of another kind each time.
func (f folder) spoil(n int) {
	switch n % 3 {
	case 0:
		f.write("nodes/citizen.lua", "function (")
	case 1:
		f.write("nodes/citizen.lua", `error("half written")`)
	default:
		f.write("trees/citizen.toml", `root = { type = "Rset" }`)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package grid_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
)

const (
	header     = "type octile\nheight 2\nwidth 3\nmap\n"
	characters = "; use . G or S for open ground, @ O or # for a wall, T for trees or W for water"
)

var faultyFiles = map[string]string{
	"":                           `m:1:1: error: the file ends before the header line "type octile"`,
	"...\n":                      `m:1:1: error: expected the header line "type octile", not "..."`,
	"type  hex\n":                `m:1:7: error: the map's type must be "octile", not "hex"`,
	"type octile\nwidth 3\n":     `m:2:1: error: expected the header line "height N", not "width 3"`,
	"type octile\nheight2\n":     `m:2:1: error: expected the header line "height N", not "height2"`,
	"type octile\nheight\n":      `m:2:7: error: the map's height must be a whole number, not ""`,
	"type octile\nheight 2.5\n":  `m:2:8: error: the map's height must be a whole number, not "2.5"`,
	"type octile\nheight 0\n":    `m:2:8: error: the map's height must be from 1 to 4096, not 0`,
	"type octile\nheight 4097\n": `m:2:8: error: the map's height must be from 1 to 4096, not 4097`,

	"type octile\nheight 1\nwidth 99999999999999999999\n": `m:3:7: error: the map's width must be from 1 to 4096, not 99999999999999999999`,
	"type octile\nheight 1\nwidth 1\n":                    `m:4:1: error: the file ends before the header line "map"`,
	"type octile\nheight 1\nwidth 1\nmap .\n":             `m:4:5: error: unexpected "." after "map"; the rows start on the next line`,

	header:                     `m:5:1: error: the map ends after 0 of the 2 rows that its header says`,
	header + "...\n":           `m:6:1: error: the map ends after 1 of the 2 rows that its header says`,
	header + "...\n...\n...\n": `m:7:1: error: the map has more rows than the 2 that its header says`,
	header + "...\n..":         `m:6:3: error: this row has a width of 2, but the header says 3`,
	header + "\n...\n":         `m:5:1: error: this row has a width of 0, but the header says 3`,
	header + ".é.\n.....\n": `m:5:2: error: unknown map character 'é'` + characters + "\n" +
		`m:6:4: error: this row has a width of 5, but the header says 3`,
}

func TestParseReadsAMap(t *testing.T) {
	for _, text := range []string{header + ".@T\nWG.", header + ".@T\nWG.\n\n", " type\toctile \nheight  2\nwidth 3\nmap \n.@T\nWG.\n"} {
		// Faults of other files do not count against this one.
		faults := fault.List{{Severity: diag.Error}}
		m := grid.Parse("m", []byte(text), &faults)
		if m == nil || len(faults) != 1 {
			t.Fatalf("%q: %v", text, faults)
		}
		if w, h := m.Size(); w != 3 || h != 2 || m.Char(cell(2, 0)) != 'T' || m.Char(cell(0, 1)) != 'W' {
			t.Errorf("%q was misread", text)
		}
	}
}

func TestParseFaults(t *testing.T) {
	for text, want := range faultyFiles {
		var faults fault.List
		if m := grid.Parse("m", []byte(text), &faults); m != nil || faults.String() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, faults, want)
		}
	}
}

func TestFromRowsFaults(t *testing.T) {
	for want, rows := range map[string][]string{
		`scene:1:1: error: the map has no rows`:                                nil,
		`scene:1:1: error: the first row of the map is empty`:                  {"", "."},
		`scene:2:2: error: this row has a width of 1, but the first row has 2`: {"..", "."},
		`scene:1:2: error: unknown map character '█'` + characters:             {".█", ".."},
		`scene:1:4097: error: the map is 4097 cells wide; the most is 4096`:    {strings.Repeat(".", 4097)},
		`scene:4097:1: error: the map has 4097 rows; the most is 4096`:         slices.Repeat([]string{"."}, 4097),
	} {
		var faults fault.List
		if m := grid.FromRows(rows, inScene, &faults); m != nil || faults.String() != want {
			t.Errorf("\n got %v\nwant %s", faults, want)
		}
	}
}

func TestManyFaultyRowsAreCutShort(t *testing.T) {
	var faults fault.List
	grid.FromRows(slices.Repeat([]string{"x"}, 500), inScene, &faults)
	const want = "scene:21:1: error: this row is faulty too; the rest of the map was not checked"
	if len(faults) != 21 || faults[20].String() != want {
		t.Errorf("got %v", faults)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(header + ".@.\n...\n")
	f.Add("type octile\nheight 4\nwidth 4\nmap\n..T.\n.W..\n..#.\n@...\n")
	for text := range faultyFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var faults fault.List
		m := grid.Parse("m", []byte(text), &faults)
		if (m == nil) != faults.HasErrors() {
			t.Fatalf("a map: %v; faults: %v", m != nil, faults)
		}
		for _, fault := range faults {
			if fault.Line < 1 || fault.Column < 1 || utf8.RuneCountInString(fault.Message) > 500 {
				t.Fatalf("unhelpful fault: %v", fault)
			}
		}
		if m == nil {
			return
		}
		w, h := m.Size()
		from := cell(0, 0)
		to := m.Nearest(cell(w, h), from)
		corners, length, ok := grid.NewFinder(m).Path(from, to, nil)
		if ok != m.Open(from) {
			t.Fatalf("a path to %v: %v", to, ok)
		}
		if ok {
			if err := checkWalk(m, from, to, corners, length); err != nil {
				t.Fatal(err)
			}
		}
	})
}

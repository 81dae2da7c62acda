package view

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/fault"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

func mapOf(rows ...string) *arena.Map {
	return arena.MapOfRows(rows, func(int, int) diag.Pos { return diag.Pos{} }, new(fault.List))
}

func at(x, y float64) world.Vec { return world.Vec{X: x, Y: y} }

func yard() Picture {
	return Picture{
		Title: "mod:yard", Time: 2.5, Speed: 1,
		Map: mapOf("@@@@@@@@@@@@", "@......T...@", "@......T.WW@", "@..........@", "@@@@@@@@@@@@"),
		Actors: []Actor{
			{Name: "anna", Agent: 1, Task: "patrol/MoveTo", Position: at(1, 1), Forward: at(1, 1), Path: []world.Vec{at(3, 3), at(8, 3)}},
			{Name: "小偷", Class: "Thief", Agent: 2, Task: "hide\x1b[2J", Position: at(9.4, 0.6), Forward: at(0, -1)},
			{Name: "Well", Position: at(5, 1)},
		},
		Notes: []Note{
			{Time: 1, Kind: trace.Log, Agent: 1, Name: "anna", Text: "two\nlines\x1b]0;title\a"},
			{Time: 2, Kind: trace.Error, Agent: 2, Name: "小偷", Text: "nodes/hide.lua:3: no cover"},
		},
	}
}

func crowd() Picture {
	rows := slices.Repeat([]string{strings.Repeat(strings.Repeat(".", 36)+"@@@@", 5)}, 60)
	p := Picture{Title: "mod:town", Speed: 4, Map: mapOf(rows...)}
	for i := range 100 {
		p.Actors = append(p.Actors, Actor{
			Name: fmt.Sprint("sheep", i), Agent: i + 1, Task: "graze", Position: at(float64(i*2), float64(i*7%60)), Forward: at(-1, 0),
		})
	}
	return p
}

func TestSnapshots(t *testing.T) {
	for name, c := range map[string]struct {
		Picture
		Size
	}{
		"beside":   {yard(), Size{80, 24}},
		"below":    {yard(), Size{40, 24}},
		"squeezed": {yard(), Size{20, 12}},
		"crowd":    {crowd(), Size{80, 24}},
	} {
		got, file := strings.Join(Render(c.Picture, c.Size, false), "\n")+"\n", filepath.Join("testdata", name+".txt")
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s (%v): got\n%swant\n%s", name, err, got, want)
		}
	}
}

func TestEverySizeIsKeptTo(t *testing.T) {
	for _, p := range []Picture{yard(), crowd()} {
		for _, width := range []int{0, 1, 2, 7, 29, 30, 31, 32, 55, 79, 300} {
			for _, height := range []int{0, 1, 2, 4, 5, 9, 24, 90} {
				lines := Render(p, Size{width, height}, false)
				tooWide := func(l string) bool { return text("", l).width() > width }
				if len(lines) > height || slices.ContainsFunc(lines, tooWide) {
					t.Errorf("this does not fit %d by %d:\n%s", width, height, strings.Join(lines, "\n"))
				}
			}
		}
	}
}

func TestAnAgentHasOneColour(t *testing.T) {
	got := strings.Join(Render(yard(), Size{80, 24}, true), "\n")
	for _, want := range []string{"\x1b[1;33mA\x1b[0m", "\x1b[33m·\x1b[0m", "\x1b[33manna\x1b[0m", "\x1b[33manna: \x1b[0m"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from %q", want, got)
		}
	}
}

func TestScreenWritesOnlyWhatChanged(t *testing.T) {
	var written strings.Builder
	screen := Screen{To: &written}
	for _, step := range []struct {
		lines []string
		size  Size
		want  string
	}{
		{[]string{"a", "b", "c"}, Size{9, 9}, enter + eraseScreen + "\x1b[1Ha\x1b[K\x1b[2Hb\x1b[K\x1b[3Hc\x1b[K"},
		{[]string{"a", "x"}, Size{9, 9}, "\x1b[2Hx\x1b[K\x1b[3H\x1b[K"},
		{[]string{"a", "x"}, Size{9, 9}, ""},
		{[]string{"a"}, Size{5, 9}, eraseScreen + "\x1b[1Ha\x1b[K"},
	} {
		if err := screen.Show(step.lines, step.size); err != nil || written.String() != step.want {
			t.Errorf("for %q it wrote %q (%v), want %q", step.lines, &written, err, step.want)
		}
		written.Reset()
	}
	if err := screen.Close(); err != nil || written.String() != leave {
		t.Errorf("closing wrote %q (%v), want %q", &written, err, leave)
	}
}

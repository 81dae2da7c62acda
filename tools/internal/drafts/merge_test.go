package drafts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/textfile"
)

// waits writes a Sequence of Waits, each given by its fields, in one of three layouts.
func waits(layout int, fields ...string) []byte {
	var items []string
	for _, f := range fields {
		if layout == 2 {
			items = append(items, "\n[[root.children]]\ntype = \"Wait\"\n"+strings.ReplaceAll(f, ", ", "\n")+"\n")
		} else {
			items = append(items, `{ type = "Wait", `+f+" }")
		}
	}
	return []byte("[root]\ntype = \"Sequence\"\n" + []string{
		"children = [" + strings.Join(items, ", ") + "]\n",
		"children = [\n  " + strings.Join(items, ",\n  ") + ",\n]\n",
		strings.Join(items, ""),
	}[layout])
}

func TestMergeKeepsEachChangeWithItsNode(t *testing.T) {
	const a, b, c = "seconds = 1", "seconds = 2", "seconds = 3"
	for name, test := range map[string]struct{ ours, theirs, want []string }{
		"neighbours":              {[]string{"seconds = 10", b, c}, []string{a, "seconds = 20", c}, []string{"seconds = 10", "seconds = 20", c}},
		"next to a deletion":      {[]string{b, c}, []string{a, "seconds = 20", c}, []string{"seconds = 20", c}},
		"a name after a deletion": {[]string{b, c}, []string{a, "name = 'x', " + b, c}, []string{"name = 'x', " + b, c}},
		"next to an addition":     {[]string{a, b, c, "seconds = 4"}, []string{a, b, "seconds = 30"}, []string{a, b, "seconds = 30", "seconds = 4"}},
		"the same change":         {[]string{"seconds = 5", b, c}, []string{"seconds = 5", b, "seconds = 6"}, []string{"seconds = 5", b, "seconds = 6"}},
		"one field":               {[]string{"seconds = 5", b, c}, []string{"seconds = 6", b, c}, nil},
		"one node":                {[]string{"seconds = 5", b, c}, []string{"name = 'x', " + a, b, c}, nil},
		"a deleted node is named": {[]string{b, c}, []string{"name = 'x', " + a, b, c}, nil},
		"two at one place":        {[]string{a, b, c, "seconds = 4"}, []string{a, b, c, "seconds = 5"}, nil},
	} {
		for layout := range 3 {
			base, ours, theirs := waits(layout, a, b, c), waits(layout, test.ours...), waits(layout, test.theirs...)
			for range 2 {
				got, ok := merge(base, ours, theirs)
				if ok != (test.want != nil) || ok && !same(got, waits(layout, test.want...)) {
					t.Errorf("%s, layout %d: merged %v:\n%s", name, layout, ok, got)
				}
				ours, theirs = theirs, ours
			}
		}
	}
}

func TestRandomChangesOfTwoNodesAreMergedRightOrNotAtAll(t *testing.T) {
	const rounds = 600
	random, merged := rand.New(rand.NewPCG(1, 2)), 0
	for range rounds {
		var base []string
		for i := range 6 {
			base = append(base, fmt.Sprint("seconds = ", i+1))
		}
		change := func(at int) func([]string) []string {
			with := [][]string{nil, {base[at] + "5"}, {"name = 'x', " + base[at]}, {base[at], fmt.Sprint("seconds = 9", at)}}[random.IntN(4)]
			return func(fields []string) []string { return slices.Concat(fields[:at], with, fields[at+1:]) }
		}
		places := random.Perm(len(base))[:2]
		early, late, layout := change(slices.Min(places)), change(slices.Max(places)), random.IntN(3)
		want := waits(layout, early(late(base))...)
		if got, ok := merge(waits(layout, base...), waits(layout, early(base)...), waits(layout, late(base)...)); ok {
			if merged++; !same(got, want) {
				t.Fatalf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
	if merged < rounds*99/100 {
		t.Errorf("only %d of %d were merged", merged, rounds)
	}
}

func TestMergeKeepsCommentsAndTakesTheEncodingOfTheDisk(t *testing.T) {
	const base = "# old\na = 1 # one\nb = 2\n"
	wide := func(text string) []byte {
		return textfile.EncodingOf([]byte("\xFF\xFE")).Encode([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
	}
	got, _ := merge([]byte(base), []byte("# old\na = 5 # one\nb = 2\nc = 3\n"), wide("# new\na = 1 # uno\nb = 2\nd = 4\n"))
	if want := wide("# new\na = 5 # uno\nb = 2\nc = 3\nd = 4\n"); !same(got, want) {
		t.Errorf("got %q", textfile.ToUTF8(got))
	}
	for _, theirs := range [][]byte{nil, []byte("a = 1\nb = ")} {
		if got, ok := merge([]byte(base), []byte(base+"c = 3\n"), theirs); ok {
			t.Errorf("%q was merged to %q", theirs, got)
		}
	}
}

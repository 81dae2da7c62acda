package host_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/blackboard"
)

// Agents share the indices that sites keep for long lists, so two take turns here.
func TestManyObserversGoOnAndOffAsFewDo(t *testing.T) {
	const branches = 150
	var children strings.Builder
	for i := range branches {
		fmt.Fprintf(&children, `{ type = "Selector", decorators = [{ type = "Blackboard", name = "d%d", key = "k", op = "<=", value = %[1]d, aborts = "both" }], children = [
			{ type = "Wait", name = "w%[1]d", seconds = 1e6, decorators = [{ type = "Blackboard", name = "inner", key = "k", op = ">=", value = 0, aborts = "both" }] }] },`, i)
	}
	r := newRig(t, `blackboard = { k = "int" }
		root = { type = "Selector", children = [`+children.String()+`] }`)
	r.spawn()
	r.spawn()
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		wanted := []int{random.IntN(branches), random.IntN(branches)}
		for i, k := range wanted {
			must(t, r.Agent(i+1).Set("k", blackboard.IntValue(k)))
		}
		r.Step()
		for i, k := range wanted {
			a, got, want := r.Agent(i+1), []string{}, []string{"inner"}
			for _, c := range a.Live() {
				got = append(got, c.Node().Name)
			}
			for n := range k + 1 {
				want = append(want, fmt.Sprint("d", n))
			}
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) || a.Tasks()[0].Node().Name != fmt.Sprint("w", k) {
				t.Fatalf("with k = %d, %s runs and these are live: %v", k, a.Tasks()[0].Node().Name, got)
			}
		}
	}
}

package host

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/btlua/btlua/host/internal/prefetch"
)

func TestAnAgentIsFetchedWhole(t *testing.T) {
	if size := unsafe.Sizeof(Agent{}); size > prefetch.Bytes {
		t.Errorf("an agent takes %d bytes; move what most never need to rareState", size)
	}
}

func TestAfterWalksASetInOrder(t *testing.T) {
	const agents = 3 * 4096
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 5, 300, agents} {
		var set agentSet
		for n := range agents {
			set.fit(n + 1)
		}
		var want, got []int32
		for _, i := range random.Perm(agents)[:size] {
			set.add(int32(i))
			want = append(want, int32(i))
		}
		for i := set.after(none); i != pastAll; i = set.after(i) {
			got = append(got, i)
		}
		if slices.Sort(want); !slices.Equal(got, want) || set.after(pastAll) != pastAll {
			t.Errorf("of %d members, %d were walked", size, len(got))
		}
	}
}

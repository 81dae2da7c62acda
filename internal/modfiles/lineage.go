package modfiles

import (
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

const (
	noParent = -1
	// maxAncestors bounds a chain of parents, or of trees that extend one another.
	maxAncestors = 64
)

// link ties a tree to the one that it extends, or a blackboard to its parent.
type link struct {
	name   string
	parent int
	pos    diag.Pos // of the parent's name
	// broken is set for one that cannot be built, for a cause that has been reported.
	broken    bool
	ancestors int
}

// parentsFirst returns the indexes of the sound links, each after its parent. It reports
// each cycle and each chain that is too long once, and marks all below them as broken.
func parentsFirst(links []link, what, relation string, faults *fault.List) (order []int) {
	seen := make([]bool, len(links))
	for start := range links {
		var chain []int
		i := start
		for ; i != noParent && !seen[i]; i = links[i].parent {
			seen[i], chain = true, append(chain, i)
		}
		if first := slices.Index(chain, i); first >= 0 {
			var loop []string
			for _, member := range chain[first:] {
				loop, links[member].broken = append(loop, links[member].name), true
			}
			hint := ""
			if len(loop) == 1 {
				hint = `; for another mod's of the same name, write "mod:name"`
			}
			faults.Errorf("cycle", links[i].pos, "the %s %q %s itself, in a cycle: %s%s", what, links[i].name, relation, describeLoop(loop), hint)
		}
		for _, i := range slices.Backward(chain) {
			l := &links[i]
			if l.parent != noParent {
				l.broken, l.ancestors = l.broken || links[l.parent].broken, links[l.parent].ancestors+1
			}
			if !l.broken && l.ancestors > maxAncestors {
				faults.Errorf("limit", l.pos, "the %s %q %s a chain of more than %d others, which is the limit", what, l.name, relation, maxAncestors)
				l.broken = true
			}
			if !l.broken {
				order = append(order, i)
			}
		}
	}
	return order
}

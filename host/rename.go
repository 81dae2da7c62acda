package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/ast"
)

// renamedFrom is the field that gives the former names of a key or a node.
const renamedFrom = "renamed_from"

func (c *compiler) formerNames(given ast.Literal) (names []string) {
	items, isList := given.Data.([]ast.Literal)
	if !isList {
		items = []ast.Literal{given}
	}
	if len(items) > ast.MaxFormerNames {
		c.faults.Errorf("limit", given.Pos, "%q has more than %d names, which is the limit", renamedFrom, ast.MaxFormerNames)
		return nil
	}
	for _, item := range items {
		if name, _ := item.Data.(string); name == "" {
			c.faults.Errorf("wrong-type", item.Pos, "%q takes a name or a list of names, not %s", renamedFrom, item.Value().Describe())
		} else {
			names = mergeNames(names, []string{name})
		}
	}
	return names
}

// takeFormerNames reads a node's renamed_from, and returns the definition without it. A type
// that has a parameter of that name keeps it.
func (c *treeCompiler) takeFormerNames(n *Node, def *ast.Node) *ast.Node {
	at := slices.IndexFunc(def.Fields, func(f ast.Field) bool { return f.Name == renamedFrom })
	if at < 0 || slices.ContainsFunc(n.Type.Params, func(p Param) bool { return p.Name == renamedFrom }) {
		return def
	}
	n.former, c.tree.renames = c.formerNames(def.Fields[at].Value), true
	rest := *def
	rest.Fields = slices.Concat(def.Fields[:at], def.Fields[at+1:])
	return &rest
}

// mergeNames adds the names that a list lacks, up to the limit. It changes neither list.
func mergeNames(names, more []string) []string {
	for _, name := range more {
		if len(names) < ast.MaxFormerNames && !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	return names
}

// A lineage is the name of a key or a node, with the names that it had before. A layout keeps
// those too, since only they tell whether a rename has been carried out already.
type lineage struct {
	name   string
	former []string
	// mod is the mod that a key belongs to. One mod's rename takes nothing from another's key.
	mod string
}

// inherit returns, for each thing in now, the index of the one in old that it succeeds, or none.
// find returns the old one of a name that may be succeeded by now[heir], or none.
//
// Two that have former names in common are the surest match, so a rename is not repeated. Then
// a former name goes before the present one, so two can swap and an old name can be used again.
func inherit(old, now []lineage, find func(heir int, name string) int) []int {
	type claim struct{ heir, from, common, rank int }
	claims, from := make([]claim, 0, len(now)), make([]int, len(now))
	for heir, n := range now {
		from[heir] = none
		for i := range len(n.former) + 1 {
			name := n.name
			if i < len(n.former) {
				name = n.former[i]
			}
			c := claim{heir: heir, from: find(heir, name), rank: i}
			if c.from == none {
				continue
			}
			for _, earlier := range old[c.from].former {
				c.common += int(boolWord(slices.Contains(n.former, earlier)))
			}
			switch {
			case name != n.name:
			case c.common > 0:
				c.rank = -1
			default:
				c.rank = ast.MaxFormerNames
			}
			claims = append(claims, c)
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Or(b.common-a.common, a.rank-b.rank) })
	type legacy struct {
		from int
		mod  string
	}
	taken := make(map[legacy]bool, len(now))
	for _, c := range claims {
		if l := (legacy{c.from, now[c.heir].mod}); from[c.heir] == none && !taken[l] {
			from[c.heir], taken[l] = c.from, true
		}
	}
	return from
}

// splitSegment parts a segment of a path from its number, such as "#2".
func splitSegment(segment string) (label, number string) {
	for i := 0; i < len(segment); i++ {
		switch segment[i] {
		case '\\':
			i++
		case '#':
			return segment[:i], segment[i:]
		}
	}
	return segment, ""
}

// formerSegments spells a node's former names as its path would. A name may be given with
// its number among its siblings. Otherwise it has the number that the node has now.
func (n *Node) formerSegments() (segments []string) {
	_, own := splitSegment(n.segment)
	for _, name := range n.former {
		number := own
		if at := strings.LastIndexByte(name, '#'); at > 0 && at < len(name)-1 && strings.Trim(name[at+1:], "0123456789") == "" {
			name, number = name[:at], name[at:]
		}
		segments = append(segments, pathSegment(name)+number)
	}
	return segments
}

// renameSiblings returns the segment that each of some old siblings has now, or "" if it is gone.
func renameSiblings(old []lineage, siblings []*site) []string {
	bySegment := map[string]int{}
	for i, was := range old {
		bySegment[was.name] = i + 1
	}
	var renamed []lineage
	for _, s := range siblings {
		if len(s.node.former) > 0 {
			renamed = append(renamed, lineage{name: s.node.segment, former: s.node.formerSegments()})
		}
	}
	segments, placed := make([]string, len(old)), map[string]bool{}
	for heir, from := range inherit(old, renamed, func(_ int, name string) int { return bySegment[name] - 1 }) {
		if from != none {
			segments[from], placed[renamed[heir].name] = renamed[heir].name, true
		}
	}
	// The others go by their order among those of one label, since a rename changes their numbers.
	rest := map[string][]string{}
	for _, s := range siblings {
		if label, _ := splitSegment(s.node.segment); !placed[s.node.segment] {
			rest[label] = append(rest[label], s.node.segment)
		}
	}
	for i, was := range old {
		if label, _ := splitSegment(was.name); segments[i] == "" && len(rest[label]) > 0 {
			segments[i], rest[label] = rest[label][0], rest[label][1:]
		}
	}
	return segments
}

// oldNames has the names that renamed keys and nodes have in a layout, so that a rename
// alone changes no signature.
type oldNames struct {
	keys  map[string]string
	nodes map[*Node]string
}

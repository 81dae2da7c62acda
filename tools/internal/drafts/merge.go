package drafts

// A merge is carried out twice: on the text, and on the values that the text stands for. It
// counts only if the two agree, since a diff of text cannot tell one node from its neighbour.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// merge joins two changes of a TOML file, if they touch different nodes.
func merge(base, ours, theirs []byte) ([]byte, bool) { return merger{}.files(base, ours, theirs) }

// mergeOver is merge in which ours wins where both have changed, or else as a whole.
func mergeOver(base, ours, theirs []byte) []byte {
	if merged, ok := (merger{oursWins: true}).files(base, ours, theirs); ok {
		return merged
	}
	return ours
}

type merger struct{ oursWins bool }

func (m merger) files(base, ours, theirs []byte) ([]byte, bool) {
	switch {
	case same(base, theirs), same(ours, theirs):
		return ours, true
	case same(base, ours):
		return theirs, true
	}
	b, o, t := parseValue(base), parseValue(ours), parseValue(theirs)
	if b == nil || o == nil || t == nil {
		return nil, false
	}
	want, ok := m.values(b, o, t)
	if !ok {
		return nil, false
	}
	// An editor may have changed all line ends, or the encoding. The result has theirs.
	newline := "\n"
	if text := string(textfile.ToUTF8(theirs)); 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		newline = "\r\n"
	}
	// Whole lines give the neater text, but two nodes can share a line.
	for _, split := range []func([]byte) []string{linesOf, tokensOf} {
		if parts, ok := m.texts(split(base), split(ours), split(theirs)); ok {
			merged := textfile.EncodingOf(theirs).Encode([]byte(strings.ReplaceAll(strings.Join(parts, ""), "\n", newline)))
			if got := parseValue(merged); got != nil && got.text == want.text {
				return merged, true
			}
		}
	}
	return nil, false
}

func textOf(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(textfile.ToUTF8(data)), "\uFEFF"), "\r\n", "\n")
}

func linesOf(data []byte) []string { return slices.Collect(strings.Lines(textOf(data))) }

var token = regexp.MustCompile(`(?s)"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*|[\w.+-]+|[ \t]+|.`)

func tokensOf(data []byte) []string { return token.FindAllString(textOf(data), -1) }

// hunk replaces base[from:to].
type hunk[T any] struct {
	from, to int
	with     []T
}

func hunks[T any](base, side []string, items []T) (all []hunk[T]) {
	for _, d := range lcs.DiffLines(base, side) {
		all = append(all, hunk[T]{d.Start, d.End, items[d.ReplStart:d.ReplEnd]})
	}
	return all
}

// weave carries out the hunks of both sides. both is asked about two that replace the same stretch.
func weave[T any](m merger, base []T, ours, theirs []hunk[T], both func(o, t hunk[T]) ([]T, bool)) (merged []T, ok bool) {
	at := 0
	take := func(h hunk[T]) { merged, at = append(append(merged, base[at:h.from]...), h.with...), h.to }
	for len(ours) > 0 && len(theirs) > 0 {
		o, t := ours[0], theirs[0]
		var joined []T
		sameStretch, agreed := o.from == t.from && o.to == t.to, false
		if sameStretch {
			joined, agreed = both(o, t)
		}
		switch {
		case agreed:
			take(hunk[T]{o.from, o.to, joined})
			ours, theirs = ours[1:], theirs[1:]
		case !sameStretch && o.to <= t.from:
			take(o)
			ours = ours[1:]
		case !sameStretch && t.to <= o.from:
			take(t)
			theirs = theirs[1:]
		case m.oursWins:
			theirs = theirs[1:]
		default:
			return nil, false
		}
	}
	for _, h := range slices.Concat(ours, theirs) {
		take(h)
	}
	return append(merged, base[at:]...), true
}

func (m merger) texts(base, ours, theirs []string) ([]string, bool) {
	return weave(m, base, hunks(base, ours, ours), hunks(base, theirs, theirs), func(o, t hunk[string]) ([]string, bool) {
		if slices.Equal(o.with, t.with) {
			return o.with, true
		}
		return slices.Concat(o.with, t.with), o.from == o.to
	})
}

// value is a TOML value without its layout. Equal values have the same text.
type value struct {
	text   string
	fields map[string]*value // of a table
	items  []*value          // of an array
}

func tableOf(fields map[string]*value) *value {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text.WriteString(strconv.Quote(name) + "=" + fields[name].text + ",")
	}
	return &value{text: "{" + text.String() + "}", fields: fields}
}

func arrayOf(items []*value) *value {
	return &value{text: "[" + strings.Join(textsOf(items), ",") + "]", items: append([]*value{}, items...)}
}

func textsOf(items []*value) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.text)
	}
	return texts
}

// parseValue gives nil for a file that is missing or not valid.
func parseValue(data []byte) *value {
	var faults fault.List
	if _, ok := tomldoc.Parse("", data, &faults); !ok || data == nil {
		return nil
	}
	text, _ := textfile.Decode("", data, &faults)
	top, ok := tomldoc.Scan("", string(text), &faults)
	if !ok {
		return nil
	}
	var read func(n *tomldoc.Node) *value
	read = func(n *tomldoc.Node) *value {
		switch n.Form {
		case tomldoc.Scalar:
			return &value{text: string(text[n.Value.Start:n.Value.End])}
		case tomldoc.Array, tomldoc.TableArray:
			var items []*value
			for _, child := range n.Children {
				items = append(items, read(child))
			}
			return arrayOf(items)
		default:
			fields := map[string]*value{}
			for _, child := range n.Children {
				fields[child.Name] = read(child)
			}
			return tableOf(fields)
		}
	}
	return read(top)
}

func equal(a, b *value) bool { return a == b || a != nil && b != nil && a.text == b.text }

// values merges three values, of which nil stands for none.
func (m merger) values(base, ours, theirs *value) (*value, bool) {
	switch {
	case equal(base, theirs), equal(ours, theirs):
		return ours, true
	case equal(base, ours):
		return theirs, true
	case ours == nil || theirs == nil:
	case ours.fields != nil && theirs.fields != nil && (base == nil || base.fields != nil):
		return m.tables(cmp.Or(base, tableOf(nil)), ours, theirs)
	case ours.items != nil && theirs.items != nil && base != nil && base.items != nil:
		return m.arrays(base.items, ours.items, theirs.items)
	}
	return ours, m.oursWins
}

// ownFields tells a node from others, whatever lies below it. It is empty for a table that is no node.
func (v *value) ownFields() string {
	if v.fields["type"] == nil {
		return ""
	}
	own := maps.Clone(v.fields)
	for _, list := range []string{"children", "decorators", "services", "of"} {
		delete(own, list)
	}
	return tableOf(own).text
}

func (m merger) tables(base, ours, theirs *value) (*value, bool) {
	// If both have changed a node, one may have put another in its place.
	b, o, t := base.ownFields(), ours.ownFields(), theirs.ownFields()
	if !m.oursWins && b != o && b != t && o != t {
		return nil, false
	}
	fields := map[string]*value{}
	maps.Copy(fields, ours.fields)
	maps.Copy(fields, theirs.fields)
	for name := range fields {
		merged, ok := m.values(base.fields[name], ours.fields[name], theirs.fields[name])
		if !ok {
			return nil, false
		}
		if fields[name] = merged; merged == nil {
			delete(fields, name)
		}
	}
	return tableOf(fields), true
}

func (m merger) arrays(base, ours, theirs []*value) (*value, bool) {
	items, ok := weave(m, base, itemHunks(base, ours), itemHunks(base, theirs), func(o, t hunk[*value]) ([]*value, bool) {
		if slices.EqualFunc(o.with, t.with, equal) {
			return o.with, true
		}
		if o.to-o.from != 1 || len(o.with) != 1 || len(t.with) != 1 {
			return nil, false
		}
		merged, ok := m.values(base[o.from], o.with[0], t.with[0])
		return []*value{merged}, ok
	})
	return arrayOf(items), ok
}

// itemHunks has a hunk of its own for each item that was changed in its place.
func itemHunks(base, side []*value) (all []hunk[*value]) {
	for _, h := range hunks(textsOf(base), textsOf(side), side) {
		if len(h.with) != h.to-h.from {
			all = append(all, h)
			continue
		}
		for i := range h.with {
			all = append(all, hunk[*value]{h.from + i, h.from + i + 1, h.with[i : i+1]})
		}
	}
	return all
}

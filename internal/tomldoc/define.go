package tomldoc

// This file grows the outline. It holds TOML's rule that nothing is defined
// twice, and the limits.

// Limits on a file, far above what any tree within host's limits needs.
const (
	// MaxDepth bounds the nesting of tables and arrays, whether by brackets or by
	// dotted keys. Each level of inline nodes takes two.
	MaxDepth = 1000
	// MaxValues bounds the values of a file, tables and arrays included.
	MaxValues = 1_000_000

	// The library spells out the full dotted name of each key that it meets, so
	// many keys below a long or deep name would take quadratic time. maxWeight
	// bounds the bytes of all those names, with segmentWeight more per segment.
	maxWeight     = 64 << 20
	segmentWeight = 16
)

func tooDeep(offset int) *mistake {
	return limitAt(offset, "tables and lists are nested more than %d deep", MaxDepth)
}

// admit counts a new value against the limits.
func (s *scanner) admit(n *Node, offset int) *mistake {
	if n.depth > MaxDepth {
		return tooDeep(offset)
	}
	if s.values++; s.values > MaxValues {
		return limitAt(offset, "the file has more than %d values; split it up", MaxValues)
	}
	return s.weigh(n, offset)
}

// weigh counts one mention of a value against maxWeight.
func (s *scanner) weigh(n *Node, offset int) *mistake {
	if s.weight += n.weight; s.weight > maxWeight {
		return limitAt(offset, "the file has too many values under deep nesting or long names; "+
			"move some into tables of their own, or split the file up")
	}
	return nil
}

func (s *scanner) newEntry(table *Node, key segment, form Form) (*Node, *mistake) {
	entry := &Node{
		Form: form, Name: key.name, Key: key.span, Value: key.span,
		depth: table.depth + 1, weight: table.weight + len(key.name) + segmentWeight,
	}
	table.addEntry(entry)
	return entry, s.admit(entry, key.span.Start)
}

func (s *scanner) newItem(array *Node) (*Node, *mistake) {
	item := &Node{depth: array.depth + 1, weight: array.weight}
	array.Children = append(array.Children, item)
	return item, s.admit(item, s.at)
}

// descend follows the leading segments of a key, making tables of the given form
// where there are none: ImpliedTable for a header, DottedTable for an entry.
func (s *scanner) descend(table *Node, path []segment, form Form) (*Node, *mistake) {
	for _, key := range path {
		next := table.Child(key.name)
		var m *mistake
		switch {
		case next == nil:
			next, m = s.newEntry(table, key, form)
		case form == DottedTable && (next.Form == DottedTable || next.Form == ImpliedTable):
			next.Form, m = DottedTable, s.weigh(next, key.span.Start)
		case form == DottedTable, next.Form == Scalar, next.Form == Array, next.Form == InlineTable:
			m = mistakeAt(key.span.Start, "%q is already defined on line %d, and cannot be added to from here",
				short(key.name), next.Key.Line)
		case next.Form == TableArray:
			next = next.Children[len(next.Children)-1]
		}
		if m != nil {
			return nil, m
		}
		table = next
	}
	return table, nil
}

// defineTable carries out a [header].
func (s *scanner) defineTable(parent *Node, key segment, header Span) (table *Node, m *mistake) {
	if table = parent.Child(key.name); table == nil {
		table, m = s.newEntry(parent, key, ImpliedTable)
	} else if table.Form != ImpliedTable {
		return nil, redefined(key, table)
	}
	table.Form, table.Key, table.Value = HeaderTable, key.span, header
	return table, m
}

// appendTable carries out a [[header]].
func (s *scanner) appendTable(parent *Node, key segment, header Span) (table *Node, m *mistake) {
	array := parent.Child(key.name)
	if array == nil {
		if array, m = s.newEntry(parent, key, TableArray); m != nil {
			return nil, m
		}
		array.Value = header
	} else if array.Form != TableArray {
		return nil, redefined(key, array)
	}
	table, m = s.newItem(array)
	table.Form, table.Value = HeaderTable, header
	return table, m
}

func redefined(key segment, earlier *Node) *mistake {
	return mistakeAt(key.span.Start, "%q is already defined on line %d", short(key.name), earlier.Key.Line)
}

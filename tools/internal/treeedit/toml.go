package treeedit

// This file edits the tables of any TOML file, such as the keys of a tree or a scene's actors.

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Address leads from the top of a file to a value, by names and indexes.
type Address = []any

// TOML is a file that is being edited. After an error its edits do nothing, and Bytes gives the error.
type TOML struct {
	name string
	data []byte
	r    rewrite
}

// EditTOML begins to edit a file.
func EditTOML(name string, data []byte) *TOML {
	t := &TOML{name: name, data: data}
	var faults fault.List
	if fields, ok := tomldoc.Parse(name, data, &faults); ok {
		t.r.want = plain(fields)
		t.r.doc, t.r.err = newDocument(string(textfile.ToUTF8(data)))
	} else {
		t.r.err = diag.List(faults)
	}
	return t
}

// Bytes returns the new file, if it reads as the edits meant it to.
func (t *TOML) Bytes() ([]byte, error) {
	if t.r.err != nil {
		return nil, fmt.Errorf("%s cannot be edited: %w", t.name, t.r.err)
	}
	var faults fault.List
	data := textfile.EncodingOf(t.data).Encode([]byte(t.r.doc.raw))
	if fields, ok := tomldoc.Parse(t.name, data, &faults); !ok || !sameValue(t.r.want, plain(fields)) {
		return nil, fmt.Errorf("this edit would change more of %s than it should, as the file is laid out; make it in a text editor", t.name)
	}
	return append([]byte{}, data...), nil // never nil, which would stand for no file
}

// Set gives an entry of a table a value. A table that is missing at the top gets a header.
func (t *TOML) Set(at Address, value ast.Literal) {
	r := &t.r
	if r.err != nil {
		return
	}
	table, name := address(at[:len(at)-1]), at[len(at)-1].(string)
	switch holder := r.doc.find(table); {
	case holder == nil && len(table) == 1:
		text := fmt.Sprintf("[%s]\n%s = %s\n", keyText(table[0].(string)), keyText(name), Format(value))
		r.apply(r.doc.addTopTable(text))
		r.wantedTable(nil)[table[0].(string)] = map[string]any{}
	case holder == nil:
		t.Set(table, ast.Literal{Data: []ast.Field{{Name: name, Value: value}}})
		return
	case !isTable(holder):
		r.err = fmt.Errorf("the value on line %d is not a table", holder.Value.Line)
		return
	case holder.Child(name) == nil && holder == r.doc.top:
		r.apply(r.doc.addTopEntry(keyText(name) + " = " + Format(value) + "\n"))
	case holder.Child(name) != nil && !isWhole(holder.Child(name)):
		t.Delete(at)
		t.Set(at, value)
		return
	default:
		r.put(table, name, Format(value))
	}
	if r.err == nil {
		r.wantedTable(table)[name] = plain(value.Data)
	}
}

// addTopEntry writes a line above the first that is not a comment.
func (d *document) addTopEntry(line string) cut {
	switch all := entries(d.top); {
	case len(all) > 0:
		return insertion(d.lineStart(all[0].Key.Start), line)
	case len(d.top.Children) > 0:
		return insertion(d.blockStart(d.skipBlank(0)), line+"\n")
	}
	return insertion(0, line)
}

// addTopTable writes a table with its header before all others.
func (d *document) addTopTable(text string) cut {
	at := 0
	if all := entries(d.top); len(all) > 0 {
		at = d.lineEnd(all[len(all)-1].Value.End)
	}
	switch at = d.skipBlank(at); {
	case at < len(d.text):
		return insertion(d.blockStart(at), text+"\n")
	case d.text == "" || strings.HasSuffix(d.text, "\n\n"):
	case strings.HasSuffix(d.text, "\n"):
		text = "\n" + text
	default:
		text = "\n\n" + text
	}
	return insertion(len(d.text), text)
}

// Delete removes an entry of a table or an item of a list, if it is there.
func (t *TOML) Delete(at Address) {
	r := &t.r
	if r.err != nil || r.doc.find(at) == nil {
		return
	}
	holder := address(at[:len(at)-1])
	if index, inList := at[len(at)-1].(int); inList {
		r.remove(holder[:len(holder)-1], List(holder[len(holder)-1].(string)), index)
		return
	}
	r.erase(r.doc.find(at))
	delete(r.wantedTable(holder), at[len(at)-1].(string))
}

// Append adds a last item to a list in brackets, which it makes if need be.
func (t *TOML) Append(at Address, value ast.Literal) {
	r := &t.r
	if r.err != nil {
		return
	}
	switch list := r.doc.find(at); {
	case list == nil:
		t.Set(at, ast.Literal{Data: []ast.Literal{value}})
	case list.Form != tomldoc.Array:
		r.err = fmt.Errorf("the value on line %d is not a list in square brackets", list.Value.Line)
	default:
		r.insert(at[:len(at)-1], List(at[len(at)-1].(string)), len(list.Children), piece{text: Format(value)}, plain(value.Data))
	}
}

// Rewording gives another text to a string or, with Name, another name to an entry of a table.
type Rewording struct {
	At   Address
	Name bool
	To   string
}

// Reword makes all changes at once, so each address is that from before any of them.
func (t *TOML) Reword(changes []Rewording) {
	r := &t.r
	if r.err != nil {
		return
	}
	var cuts []cut
	// The deepest come first, and a value before its name, since a new name changes the way to them.
	rank := func(c Rewording) int {
		if c.Name {
			return 2 * len(c.At)
		}
		return 2*len(c.At) + 1
	}
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b Rewording) int { return rank(b) - rank(a) }) {
		n := r.doc.find(c.At)
		switch holder := valueAt(r.want, c.At[:len(c.At)-1]).(type) {
		case []any:
			cuts = append(cuts, r.doc.restring(n, holder[c.At[len(c.At)-1].(int)], c.To))
			holder[c.At[len(c.At)-1].(int)] = c.To
		case map[string]any:
			if !c.Name {
				cuts = append(cuts, r.doc.restring(n, holder[n.Name], c.To))
				holder[n.Name] = c.To
			} else if _, taken := holder[c.To]; taken {
				r.err = fmt.Errorf("the table on line %d has %q already", n.Key.Line, c.To)
			} else {
				cuts = append(cuts, r.doc.renameEntry(n, c.To)...)
				holder[c.To] = holder[n.Name]
				delete(holder, n.Name)
			}
		}
		if r.err != nil {
			return
		}
	}
	r.apply(cuts...)
}

// restring keeps a string's kind of quotes, if the new text can stand between them.
func (d *document) restring(n *tomldoc.Node, old any, to string) cut {
	from, _ := old.(string)
	text := strings.Replace(d.inline(n), from, to, 1)
	if value, err := readValue(text); err != nil || value != to {
		text = quote(to)
	}
	return cut{n.Value.Start, n.Value.End, text}
}

var nameSegment = regexp.MustCompile(`^[ \t.\[]*("(?:\\.|[^"\\])*"|'[^']*'|[^ \t.=\]]+)`)

// renameEntry changes a name wherever it is written: headers and dotted keys repeat it.
func (d *document) renameEntry(n *tomldoc.Node, to string) (cuts []cut) {
	// inName replaces the segment for n in a dotted name that leads on from a table.
	inName := func(at int, from *tomldoc.Node) {
		var found []int
		for above := n; above != from; above = d.up[above] {
			if isArray(d.up[above]) {
				continue
			}
			if found != nil {
				at += found[1]
			}
			found = nameSegment.FindStringSubmatchIndex(d.text[at:])
		}
		cuts = append(cuts, cut{at + found[2], at + found[3], keyText(to)})
	}
	holder := d.holder(n)
	walk(n, func(below *tomldoc.Node) {
		switch {
		case below.Form == tomldoc.HeaderTable:
			inName(below.Value.Start, d.top)
		case !isWhole(below) || d.holder(below) != holder:
		case holder.Form == tomldoc.InlineTable:
			inName(d.items(holder)[slices.Index(entries(holder), below)].start, holder)
		default:
			inName(d.lineStart(below.Key.Start), holder)
		}
	})
	return cuts
}

// ParseValue reads text that is one TOML value.
func ParseValue(text string) (ast.Literal, error) {
	if text = tidy(text); text == "" {
		return ast.Literal{}, errors.New("it is empty")
	}
	if _, err := readValue(text); err != nil {
		return ast.Literal{}, err
	}
	fields, _ := tomldoc.Parse("", []byte("v = "+text), new(fault.List))
	return fields[0].Value, nil
}

// Format writes a value on one line, as TOML 1.0.
func Format(value ast.Literal) string {
	var texts []string
	switch data := value.Data.(type) {
	case string:
		return quote(data)
	case float64:
		if math.Abs(data) < 1e15 {
			return strconv.FormatFloat(data, 'f', -1, 64)
		}
		return strings.ToLower(strconv.FormatFloat(data, 'e', -1, 64))
	case []ast.Literal:
		for _, item := range data {
			texts = append(texts, Format(item))
		}
		return "[" + strings.Join(texts, ", ") + "]"
	case []ast.Field:
		for _, field := range data {
			texts = append(texts, keyText(field.Name)+" = "+Format(field.Value))
		}
		if texts == nil {
			return "{}"
		}
		return "{ " + strings.Join(texts, ", ") + " }"
	}
	return fmt.Sprint(value.Data)
}

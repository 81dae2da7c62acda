package graph

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/btlua/btlua/host"
)

// drawText writes a line for each row, with the order numbers down the left.
func drawText(out *strings.Builder, title string, root *box) {
	fmt.Fprintln(out, title)
	width := len(strconv.Itoa(len(root.node.Tree.Nodes) - 1))
	var draw func(b *box, first, rest string)
	draw = func(b *box, first, rest string) {
		for _, r := range b.rows {
			fmt.Fprintf(out, "%*s  %s%s\n", width, r.order, first, r.oneLine())
			first = rest
		}
		for i, child := range b.children {
			if i < len(b.children)-1 {
				draw(child, rest+"├─ ", rest+"│  ")
			} else {
				draw(child, rest+"└─ ", rest+"   ")
			}
		}
	}
	draw(root, "", "")
}

func (r row) oneLine() string {
	line := strings.Repeat("  ", r.depth) + r.heading()
	if len(r.arguments) > 0 {
		line += " (" + strings.Join(r.arguments, ", ") + ")"
	}
	if len(r.marks) > 0 {
		line += "  [" + strings.Join(r.marks, "; ") + "]"
	}
	if r.note != "" {
		line += "  # " + r.note
	}
	return line
}

func drawDot(out *strings.Builder, title string, root *box) {
	// Without ordering=out Graphviz may swap children, whose order is their priority.
	fmt.Fprintf(out, "digraph tree {\n  graph [ordering=out, labelloc=t, fontname=Helvetica, label=<%s>]\n", escapeDot(title))
	fmt.Fprintln(out, "  node [shape=plain, fontname=Helvetica, fontsize=11]")
	fmt.Fprintln(out, "  edge [tailport=s, headport=n, arrowhead=none]")
	root.walk(func(b *box) {
		fmt.Fprintf(out, "  %s [label=<<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" cellpadding=\"4\">\n", b.id())
		for _, r := range b.rows {
			lines := r.lines()
			for i := range lines {
				lines[i] = escapeDot(lines[i])
			}
			lines[0] = "<b>" + lines[0] + "</b>"
			fmt.Fprintf(out, "    <tr><td bgcolor=%q align=\"left\" balign=\"left\">%s</td></tr>\n", fills[r.kind], strings.Join(lines, "<br/>"))
		}
		fmt.Fprintln(out, "  </table>>]")
		for _, child := range b.children {
			fmt.Fprintf(out, "  %s -> %s\n", b.id(), child.id())
		}
	})
	fmt.Fprintln(out, "}")
}

// escapeDot doubles backslashes too, since Graphviz expands \N and \G even in
// an HTML label.
func escapeDot(text string) string { return strings.ReplaceAll(escapeXML(text), `\`, `\\`) }

func drawMermaid(out *strings.Builder, title string, root *box) {
	fmt.Fprintf(out, "flowchart TD\n  %%%% %s\n", escapeMermaid(title))
	root.walk(func(b *box) {
		var lines []string
		for _, r := range b.rows {
			for i, line := range r.lines() {
				if line = escapeMermaid(line); i == 0 && r.kind == b.node.Type.Kind {
					line = "<b>" + line + "</b>"
				}
				lines = append(lines, line)
			}
		}
		fmt.Fprintf(out, "  %s[\"%s\"]:::%s\n", b.id(), strings.Join(lines, "<br>"), b.node.Type.Kind)
		for _, child := range b.children {
			fmt.Fprintf(out, "  %s --> %s\n", b.id(), child.id())
		}
	})
	for _, kind := range []host.Kind{host.Composite, host.Task} {
		fmt.Fprintf(out, "  classDef %s fill:%s,stroke:#555,color:#000,text-align:left\n", kind, fills[kind])
	}
}

// escapeMermaid writes all but the plainest characters as entities. Even in
// quotes, Mermaid acts on HTML, Markdown, formulas, icons such as "fa:fa-car",
// directives, and the words "direction TB".
func escapeMermaid(text string) string {
	var out strings.Builder
	runes := []rune(" " + text + " ")
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for i := 1; i < len(runes)-1; i++ {
		before, r, after := runes[i-1], runes[i], runes[i+1]
		plain := inWord(r) || r == '=' || r == ',' ||
			unicode.IsSpace(r) && !strings.HasSuffix(out.String(), "direction") ||
			r == ':' && after == ' ' ||
			r == '_' && inWord(before) && inWord(after) ||
			r == '.' && unicode.IsDigit(before) && unicode.IsDigit(after)
		if plain {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

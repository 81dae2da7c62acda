package graph

import (
	"fmt"
	"strings"
)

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

package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/btlua/btlua/host"
)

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

package graph

import (
	"fmt"
	"strconv"
	"strings"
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
	if r.note != "" {
		line += "  # " + r.note
	}
	return line
}

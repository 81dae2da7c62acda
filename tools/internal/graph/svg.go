package graph

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua/tools/internal/display"
)

// Sizes in pixels. The font is monospaced, so that text can be measured without it.
const (
	fontSize    = 12
	columnWidth = 7.4
	lineHeight  = 16
	padding     = 6
	siblingGap  = 16
	levelGap    = 40
	margin      = 16
)

// placed is a box with its size. A branch has a strip of the picture to itself,
// so no two boxes can overlap and no line crosses one.
type placed struct {
	*box
	below         []*placed
	width, height int
	// belowWidth is that of the children's strips together; strip is the branch's own.
	belowWidth, strip int
}

// measure also raises each of levels to the height of the tallest box at that depth.
func measure(b *box, depth int, levels *[]int) *placed {
	p := &placed{box: b}
	for _, r := range b.rows {
		lines := r.lines()
		p.height += rowHeight(lines)
		for _, line := range lines {
			p.width = max(p.width, textWidth(line)+2*padding)
		}
	}
	if depth == len(*levels) {
		*levels = append(*levels, 0)
	}
	(*levels)[depth] = max((*levels)[depth], p.height)
	for i, child := range b.children {
		p.below = append(p.below, measure(child, depth+1, levels))
		p.belowWidth += p.below[i].strip + min(i, 1)*siblingGap
	}
	p.strip = max(p.width, p.belowWidth)
	return p
}

func rowHeight(lines []string) int { return len(lines)*lineHeight + padding }

func textWidth(text string) int { return int(float64(display.Width(text))*columnWidth) + 1 }

func drawSVG(out *strings.Builder, title string, root *box) {
	var levels []int
	top := measure(root, 0, &levels)
	const firstLevel = margin + 2*lineHeight
	width, height := max(top.strip, textWidth(title))+2*margin, firstLevel-levelGap+margin
	for _, level := range levels {
		height += level + levelGap
	}
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="%d">`+"\n", width, height, fontSize)
	fmt.Fprintf(out, "<title>%s</title>\n", escapeXML(title))
	fmt.Fprintf(out, `<rect width="%d" height="%d" fill="#fff"/>`+"\n", width, height)
	fmt.Fprintf(out, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", margin, margin+fontSize, escapeXML(title))
	top.draw(out, margin, firstLevel, levels)
	fmt.Fprintln(out, "</svg>")
}

// draw draws a branch in the strip that begins at left. levels begins with its own.
func (p *placed) draw(out *strings.Builder, left, top int, levels []int) {
	centre, y := left+p.strip/2, top
	for _, r := range p.rows {
		y += drawRow(out, r, centre-p.width/2, y, p.width)
	}
	childLeft, childTop := centre-p.belowWidth/2, top+levels[0]+levelGap
	for _, child := range p.below {
		fmt.Fprintf(out, `<path d="M%d %dV%dH%dV%d" fill="none" stroke="#555"/>`+"\n",
			centre, y, childTop-levelGap/2, childLeft+child.strip/2, childTop)
		child.draw(out, childLeft, childTop, levels[1:])
		childLeft += child.strip + siblingGap
	}
}

// drawRow returns the row's height. Its tooltip has what was too long to show.
func drawRow(out *strings.Builder, r row, left, top, width int) int {
	lines := r.lines()
	fmt.Fprintf(out, "<g><title>%s</title>\n", escapeXML(strings.TrimSpace(r.oneLine())))
	fmt.Fprintf(out, `  <rect x="%d" y="%d" width="%d" height="%d" fill=%q stroke="#555"/>`+"\n",
		left, top, width, rowHeight(lines), fills[r.kind])
	weight := ` font-weight="bold"`
	for i, line := range lines {
		// Some viewers drop leading spaces of every kind.
		text := strings.TrimLeft(line, "\u00a0")
		x, y := left+padding+textWidth(line)-textWidth(text), top+padding/2+fontSize+i*lineHeight
		fmt.Fprintf(out, `  <text x="%d" y="%d"%s>%s</text>`+"\n", x, y, weight, escapeXML(text))
		weight = ""
	}
	fmt.Fprintln(out, "</g>")
	return rowHeight(lines)
}

package view

import (
	"math"
	"slices"
	"unicode"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/tools/internal/display"
)

// scale is how much of a map one character covers: half cells across, and cells
// down. Where the two are equal, a square looks square.
type scale struct{ halves, cells int }

// scaleFor returns the finest scale at which a map fits.
func scaleFor(m *arena.Map, room Size) scale {
	fits := func(s scale) bool {
		size := s.sizeOf(m)
		return size.Width <= max(1, room.Width) && size.Height <= max(1, room.Height)
	}
	s := scale{1, 1}
	for !fits(s) {
		if s.halves++; !fits(s) { // squeezed sideways is better than losing rows
			s.cells++
		}
	}
	return s
}

func (s scale) sizeOf(m *arena.Map) Size {
	width, height := m.Size()
	return Size{(2*width + s.halves - 1) / s.halves, (height + s.cells - 1) / s.cells}
}

func (s scale) coarseness() int { return s.halves * s.cells }

// canvas is the map with what stands on it.
type canvas struct {
	scale
	rows []line
}

func drawMap(p Picture, s scale) []line {
	size := s.sizeOf(p.Map)
	c := canvas{s, make([]line, size.Height)}
	for y := range c.rows {
		c.rows[y] = make(line, size.Width)
		for x := range c.rows[y] {
			c.rows[y][x] = c.ground(p.Map, x, y)
		}
	}
	for _, actor := range p.Actors {
		c.drawPath(actor)
	}
	// Drawn from least to most important: arrows, actors without agents, then agents, the first on top.
	for _, actor := range p.Actors {
		if x, y := c.place(actor.Position); actor.Agent != 0 && s.cells == 1 {
			c.put(x+1, y, arrowOf(actor))
		}
	}
	for _, agents := range []bool{false, true} {
		for _, actor := range slices.Backward(p.Actors) {
			if x, y := c.place(actor.Position); agents == (actor.Agent != 0) {
				c.put(x, y, letterOf(actor))
			}
		}
	}
	return c.rows
}

// ground shades a character by how much of what it covers is wall.
func (c canvas) ground(m *arena.Map, column, row int) glyph {
	const maxSamples = 8 // each way, so that a huge map costs no more than a large one
	width, height := m.Size()
	left, right := column*c.halves/2, min(width, ((column+1)*c.halves+1)/2)
	top, bottom := row*c.cells, min(height, (row+1)*c.cells)
	var all, walls, trees, water int
	for y := top; y < bottom; y += 1 + c.cells/maxSamples {
		for x := left; x < right; x += 1 + (right-left)/maxSamples {
			switch all++; m.Char(x, y) {
			case '@', 'O':
				walls++
			case 'T':
				trees++
			case 'W':
				water++
			}
		}
	}
	switch {
	case 2*trees > all:
		return glyph{'^', display.Green}
	case 2*water > all:
		return glyph{'~', display.Cyan}
	}
	return glyph{shades[(walls*(len(shades)-1)+all/2)/all], display.Faint}
}

var (
	shades = []rune(" ░▒▓█")
	// The map's y runs down the screen, so a growing angle turns clockwise.
	arrows  = []rune("→↘↓↙←↖↑↗")
	colours = []display.Style{display.Yellow, display.Cyan, display.Magenta, display.Green, display.Red, display.Blue}
)

func (c canvas) place(at world.Vec) (column, row int) {
	return 2 * int(math.Floor(at.X+0.5)) / c.halves, int(math.Floor(at.Y+0.5)) / c.cells
}

func (c canvas) put(column, row int, g glyph) {
	if row >= 0 && row < len(c.rows) && column >= 0 && column < len(c.rows[row]) {
		c.rows[row][column] = g
	}
}

// drawPath counts its dots back from each corner, so that they stay put as the actor walks.
func (c canvas) drawPath(actor Actor) {
	from := actor.Position
	for _, to := range actor.Path {
		dx, dy := from.X-to.X, from.Y-to.Y
		length := max(math.Abs(dx), math.Abs(dy))
		for gone := 0.0; gone < length; gone++ {
			x, y := c.place(world.Vec{X: to.X + dx*gone/length, Y: to.Y + dy*gone/length})
			c.put(x, y, glyph{'·', colourOf(actor.Agent)})
		}
		from = to
	}
}

func colourOf(agent int) display.Style {
	if agent < 1 {
		return display.Plain
	}
	return colours[(agent-1)%len(colours)]
}

// letterOf gives an actor's initial: a capital for an agent's pawn. Only ASCII is
// sure to be one column wide.
func letterOf(actor Actor) glyph {
	letter := '*'
	for _, char := range actor.Name + actor.Class {
		if char <= unicode.MaxASCII && unicode.IsLetter(char) {
			letter = char
			break
		}
	}
	if actor.Agent == 0 {
		return glyph{unicode.ToLower(letter), display.Bold}
	}
	return glyph{unicode.ToUpper(letter), display.Bold + ";" + colourOf(actor.Agent)}
}

func arrowOf(actor Actor) glyph {
	eighths := int(math.Round(math.Atan2(actor.Forward.Y, actor.Forward.X) / (math.Pi / 4)))
	return glyph{arrows[eighths&7], colourOf(actor.Agent)}
}

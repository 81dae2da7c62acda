package view

import (
	"fmt"
	"io"
	"strings"
)

const (
	// enter switches to the alternate screen, hides the cursor and stops long lines
	// from wrapping; leave undoes that.
	enter = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leave = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"

	eraseScreen = "\x1b[2J"
	eraseRest   = "\x1b[K"
)

// Screen shows lines on a terminal's alternate screen. So that nothing flickers it
// writes over the lines that have changed, all in one write.
type Screen struct {
	To io.Writer

	entered bool
	size    Size
	shown   []string
}

// Show replaces what is on the screen.
func (s *Screen) Show(lines []string, size Size) error {
	var out strings.Builder
	if !s.entered {
		out.WriteString(enter)
	}
	if !s.entered || size != s.size {
		out.WriteString(eraseScreen)
		s.entered, s.size, s.shown = true, size, nil
	}
	for row := range max(len(lines), len(s.shown)) {
		if now := lineAt(lines, row); now != lineAt(s.shown, row) {
			fmt.Fprintf(&out, "\x1b[%dH%s%s", row+1, now, eraseRest)
		}
	}
	s.shown = lines
	_, err := io.WriteString(s.To, out.String())
	return err
}

func lineAt(lines []string, row int) string {
	if row < len(lines) {
		return lines[row]
	}
	return ""
}

// Close gives the terminal its own screen back.
func (s *Screen) Close() error {
	if !s.entered {
		return nil
	}
	s.entered = false
	_, err := io.WriteString(s.To, leave)
	return err
}

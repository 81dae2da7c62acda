package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/btlua/btlua/tools/internal/display"
)

// stream is standard output or standard error.
type stream struct {
	io.Writer
	// terminal is set if it can redraw a line.
	terminal bool
	colour   display.Colour
}

func streamOf(file *os.File) stream {
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return stream{file, terminal, display.Colour(terminal && os.Getenv("NO_COLOR") == "")}
}

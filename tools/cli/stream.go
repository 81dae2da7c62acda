package cli

import (
	"cmp"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/view"
)

// stream is standard output or standard error.
type stream struct {
	io.Writer
	// terminal is set if it can redraw a line.
	terminal bool
	colour   display.Colour
}

// size asks the terminal each time, which follows a resize on any system.
func (s stream) size() view.Size {
	if file, ok := s.Writer.(*os.File); ok {
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
			return view.Size{Width: width, Height: height}
		}
	}
	return view.Size{Width: 80, Height: 24}
}

func streamOf(file *os.File) stream {
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return stream{file, terminal, display.Colour(terminal && os.Getenv("NO_COLOR") == "")}
}

// checkedWriter remembers its first error.
type checkedWriter struct {
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/view"
	"golang.org/x/term"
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
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file) == nil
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

// print writes a command's whole result, and fails the command if it cannot.
func (a *app) print(result string) error {
	_, err := io.WriteString(a.stdout, result)
	return failed(cannotWrite("the output", err))
}

// target is a file that a command will write. It has no path if its flag was not given.
type target struct {
	path text
	// what is its name in an error.
	what string
	// replaced is set if disk.ReplaceFile writes it, which needs the folder and not the file.
	replaced bool
}

// checkTargets finds the files that cannot be written before any work is done, and
// leaves all of them as they were. It calls clash while each exists, so that sameFile
// sees through any two names for a new file.
func checkTargets(clash func() error, targets ...target) error {
	for _, t := range targets {
		if t.path == "" {
			continue
		}
		made, err := t.try()
		if made != "" {
			defer os.Remove(made) //nolint:errcheck // at worst it stays until it is written
		}
		if err != nil {
			return failure{cannotWrite(t.what, err)}
		}
	}
	return clash()
}

var errOnlyTrying = errors.New("only trying")

// try opens the target and writes nothing. It returns the file that it made, if any.
func (t target) try() (made string, err error) {
	path := string(t.path)
	info, statErr := os.Stat(path)
	switch {
	case statErr != nil:
	case info.Mode()&fs.ModeNamedPipe != 0:
		return "", nil // its reader would take the closing for the end
	case disk.IsRegular(info.Mode()) && t.replaced:
		if err := disk.ReplaceFile(path, func(io.Writer) error { return errOnlyTrying }); !errors.Is(err, errOnlyTrying) {
			return "", err
		}
		return "", nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return "", err
	}
	if errors.Is(statErr, fs.ErrNotExist) {
		made = disk.Resolve(path) // a link that led nowhere must stay
	}
	return made, file.Close()
}

// sameFile lets devices pass, which can take any number of writers.
func sameFile(a, b text) bool {
	infoA, errA := os.Stat(string(a))
	infoB, errB := os.Stat(string(b))
	return errA == nil && errB == nil && os.SameFile(infoA, infoB) && disk.IsRegular(infoA.Mode())
}

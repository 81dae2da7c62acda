package cli_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	enterScreen = "\x1b[?1049h"
	leaveScreen = "\x1b[?25h\x1b[?1049l"
)

// watched is a run with --view on a terminal of its own.
type watched struct {
	*exec.Cmd
	t *testing.T
	// user is the side of the terminal with the keyboard and the screen.
	user   *os.File
	screen *bufio.Reader
}

func watch(t *testing.T, flags ...string) *watched {
	t.Helper()
	return onTerminal(t, append([]string{"run", "testdata/yard", "--view"}, flags...)...)
}

func onTerminal(t *testing.T, args ...string) *watched {
	t.Helper()
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no terminals here:", err)
	}
	t.Cleanup(func() { _ = user.Close() }) // a test may have closed it
	check(t, unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	check(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)

	w := &watched{t: t, user: user, screen: bufio.NewReader(user)}
	w.resize(80, 24)
	w.Cmd = exec.CommandContext(t.Context(), "btlua", args...)
	w.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=1")
	w.Stdin, w.Stdout, w.Stderr = terminal, terminal, terminal
	check(t, w.Start())
	check(t, terminal.Close())
	return w
}

func (w *watched) resize(width, height uint16) {
	check(w.t, unix.IoctlSetWinsize(int(w.user.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: width, Row: height}))
}

// expect reads on until each text has been written, in order.
func (w *watched) expect(texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		var written strings.Builder
		for !strings.HasSuffix(written.String(), text) {
			next, err := w.screen.ReadByte()
			if err != nil {
				w.t.Fatalf("the run ended without %q, after %q", text, &written)
			}
			written.WriteByte(next)
		}
	}
}

func (w *watched) expectCleanEnd(summary string) {
	w.t.Helper()
	w.expect(leaveScreen, "yard:main", summary, "No errors, no warnings.")
	check(w.t, w.Wait())
	modes, err := unix.IoctlGetTermios(int(w.user.Fd()), unix.TCGETS)
	check(w.t, err)
	if want := uint32(unix.ECHO | unix.ICANON | unix.ISIG); modes.Lflag&want != want {
		w.t.Errorf("the keyboard was left raw: %#x", modes.Lflag)
	}
}

func TestViewRunsToTheEnd(t *testing.T) {
	w := watch(t, "--speed", "1000", "--frames", "6")
	w.expect(enterScreen, "speed 1000")
	w.expectCleanEnd("Ran 1 agent for 0.10 s (6 frames).")
}

func TestViewShowsTheSceneAndFollowsAResize(t *testing.T) {
	w := watch(t)
	w.expect(enterScreen, `anna: off \x1b[5mwe go`, "██A→· · · · ██")
	w.resize(12, 24)
	w.expect("\x1b[2J", "█A→···█")
	check(t, w.Process.Signal(os.Interrupt))
	w.expectCleanEnd("until interrupted")
}

func TestViewGivesTheTerminalBack(t *testing.T) {
	press := func(key string) func(*watched) error {
		return func(w *watched) error {
			_, err := w.user.WriteString(key)
			return err
		}
	}
	for name, end := range map[string]func(*watched) error{
		"q":       press("q"),
		"Ctrl-C":  press("\x03"),
		"SIGTERM": func(w *watched) error { return w.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(t)
			w.expect(enterScreen, "anna  day/MoveTo")
			check(t, end(w))
			w.expectCleanEnd("until interrupted")
		})
	}
}

func TestViewTellsOfReloads(t *testing.T) {
	addon := filepath.Join(t.TempDir(), "addon")
	check(t, os.MkdirAll(filepath.Join(addon, "trees"), 0o755))
	w := watch(t, addon, "--watch")
	w.expect(enterScreen, "yard:main")
	check(t, os.WriteFile(filepath.Join(addon, "trees", "new.toml"), []byte(`root = { type = "Wait" }`), 0o644))
	w.expect("added: addon/trees/new.toml")
	check(t, w.Process.Signal(os.Interrupt))
	w.expect(leaveScreen, "reloads", "added: addon/trees/new.toml")
	w.expect("No errors, no warnings.")
	check(t, w.Wait())
}

func TestAnInterruptedViewIsSaved(t *testing.T) {
	save := filepath.Join(t.TempDir(), "a.sav")
	w := watch(t, "--save", save)
	w.expect(enterScreen, "yard:main")
	_, err := w.user.WriteString("\x03")
	check(t, err)
	w.expectCleanEnd("until interrupted")
	succeed(t, ".", "run", "testdata/yard", "--restore", save, "--frames", "1")
}

func TestAnInterruptedReplayClaimsNoMatch(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "a.rec")
	succeed(t, ".", "run", "testdata/yard", "--record", recording)
	w := onTerminal(t, "replay", recording, "testdata/yard", "--view", "--speed", "0.01")
	w.expect(enterScreen, "yard:main")
	check(t, w.Process.Signal(os.Interrupt))
	w.expect(leaveScreen, "until interrupted", "btlua: the replay was interrupted")
	if err := w.Wait(); w.ProcessState.ExitCode() != 1 {
		t.Errorf("the replay ended with %v, want status 1", err)
	}
}

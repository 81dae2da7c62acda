//go:build unix

package cli_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Commands would inherit an ignored SIGHUP from tests that run under nohup, but not a caught one.
func init() {
	if filepath.Ext(os.Args[0]) == ".test" && signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

// underWay is a command whose two streams are read as one.
type underWay struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.Writer
	output *bufio.Reader
}

func begin(t *testing.T, dir, args string) *underWay {
	t.Helper()
	command := commandIn(t, dir, strings.Fields(args)...)
	stdin, err := command.StdinPipe()
	check(t, err)
	output, err := command.StdoutPipe()
	check(t, err)
	command.Stderr = command.Stdout
	check(t, command.Start())
	return &underWay{command, t, stdin, bufio.NewReader(output)}
}

func (c *underWay) await(text string) {
	c.t.Helper()
	for line := ""; !strings.Contains(line, text); {
		var err error
		line, err = c.output.ReadString('\n')
		check(c.t, err)
	}
}

// end sends a signal, and wants an exit status and what the output ends with.
func (c *underWay) end(signal os.Signal, status int, last string) {
	c.t.Helper()
	check(c.t, c.Process.Signal(signal))
	rest, err := io.ReadAll(c.output)
	check(c.t, err)
	if err := c.Wait(); c.ProcessState.ExitCode() != status || !strings.HasSuffix(string(rest), last) {
		c.t.Errorf("it ended with %v and %q, want status %d and %q", err, rest[max(0, len(rest)-300):], status, last)
	}
}

func forEachSignal(t *testing.T, name string, test func(*testing.T, os.Signal)) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(name+"/"+signal.String(), func(t *testing.T) {
			t.Parallel()
			test(t, signal)
		})
	}
}

func TestAnInterruptedRunKeepsItsFiles(t *testing.T) {
	for _, flags := range []string{"--frames 1000000000", "--watch"} {
		forEachSignal(t, flags, func(t *testing.T, signal os.Signal) {
			dir := workshop(t)
			run := begin(t, dir, "run m --tree odd --save a.sav --record a.rec --trace a.jsonl "+flags)
			run.await("  warning  ") // the row in the account, not the fault at load
			run.end(signal, 0, "No errors, 2 warnings.\n")
			written, err := os.ReadFile(filepath.Join(dir, "a.jsonl"))
			check(t, err)
			if succeed(t, dir, "replay", "a.rec", "m", "--trace", "-") != string(written) {
				t.Error("the trace is not that of the recording")
			}
			succeed(t, dir, "run", "m", "--restore", "a.sav", "--frames", "1")
		})
	}
}

func TestASignalEndsALongCommand(t *testing.T) {
	for _, c := range []struct {
		args, ready string
		status      int
		last        string
	}{
		{"test m --verbose", "ok quick", 1, " passed, 0 failed\n"},
		{"test m --verbose --watch", "ok quick", 0, " passed, 0 failed\n"},
		{"test m --filter quick --watch", "Watching for changes", 0, ""},
		{"explore m --runs 100000000", "warning", 1, "btlua: interrupted\n"},
		{"studio m --watch --addr 127.0.0.1:0", "The studio is at", 0, ""},
	} {
		forEachSignal(t, c.args, func(t *testing.T, signal os.Signal) {
			command := begin(t, workshop(t), c.args)
			command.await(c.ready)
			command.end(signal, c.status, c.last)
		})
	}
}

func TestASignalEndsTheWaitForATrace(t *testing.T) {
	for _, args := range []string{"why - --agent 1 --node say", "studio /dev/stdin --addr 127.0.0.1:0"} {
		forEachSignal(t, args, func(t *testing.T, signal os.Signal) {
			command := begin(t, t.TempDir(), args)
			// More than a pipe holds, so the command is reading by the time this returns.
			_, err := io.WriteString(command.stdin, strings.Repeat(strings.Repeat(" ", 1023)+"\n", 2048))
			check(t, err)
			command.end(signal, 1, "btlua: interrupted\n")
		})
	}
}

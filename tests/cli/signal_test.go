//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// endless is a run that writes all the time and outlasts any test.
type endless struct {
	*exec.Cmd
	pipe   io.Closer
	stdout *bufio.Reader
	stderr bytes.Buffer
}

// startEndless returns once the run has written something.
func startEndless(t *testing.T, flags ...string) *endless {
	t.Helper()
	args := append([]string{"run", filepath.Join("testdata", "chatter"), "--frames", "1000000000"}, flags...)
	run := &endless{Cmd: exec.CommandContext(t.Context(), "btlua", args...)}
	run.Stderr = &run.stderr
	pipe, err := run.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	run.pipe, run.stdout = pipe, bufio.NewReader(pipe)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := run.stdout.Peek(1); err != nil {
		t.Fatal(err)
	}
	return run
}

// interrupt presses Ctrl-C and returns all that the run wrote.
func (run *endless) interrupt(t *testing.T) string {
	t.Helper()
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	written, err := io.ReadAll(run.stdout)
	if err != nil {
		t.Fatal(err)
	}
	if err := run.Wait(); err != nil || run.stderr.Len() > 0 {
		t.Fatalf("the run ended with %v and %q, want a clean end", err, &run.stderr)
	}
	return string(written)
}

func TestInterruptLeavesAWholeTrace(t *testing.T) {
	written := startEndless(t, "--trace", "-").interrupt(t)
	events := map[string]int{}
	for line := range strings.Lines(written) {
		var e struct{ Event string }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		events[e.Event]++
	}
	if n := events["task_start"]; n == 0 || events["log"] != n || events["task_finish"] != n {
		t.Errorf("events = %v, want a log and a finish for every start", events)
	}
}

func TestInterruptStillSummarises(t *testing.T) {
	written := startEndless(t).interrupt(t)
	if !strings.Contains(written, ", until interrupted.\n") || !strings.HasSuffix(written, "No errors, no warnings.\n") {
		t.Errorf("the account ends with %q", written[max(0, len(written)-300):])
	}
}

func TestClosedPipe(t *testing.T) {
	for what, flags := range map[string][]string{"output": nil, "trace": {"--trace", "-"}} {
		t.Run(what, func(t *testing.T) {
			run := startEndless(t, flags...)
			if err := run.pipe.Close(); err != nil {
				t.Fatal(err)
			}
			err := run.Wait()
			want := "btlua: cannot write the " + what + ": broken pipe\n"
			if run.ProcessState.ExitCode() != 1 || run.stderr.String() != want {
				t.Errorf("the run ended with %v and %q, want status 1 and %q", err, &run.stderr, want)
			}
		})
	}
}

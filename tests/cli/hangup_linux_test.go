package cli_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
)

func TestAClosedTerminalKeepsTheFiles(t *testing.T) {
	for _, flag := range []string{"--view", "--watch", "--frames=1000000000"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			save, recording, trace := filepath.Join(dir, "a.sav"), filepath.Join(dir, "a.rec"), filepath.Join(dir, "a.jsonl")
			args := []string{"run", "testdata/yard", flag, "--save", save, "--record", recording}
			if flag == "--view" {
				args = append(args, "--trace", trace)
			}
			w := onTerminal(t, args...)
			w.expect("anna")
			check(t, w.user.Close())
			for range 2 { // the terminal's and the shell's
				check(t, w.Process.Signal(syscall.SIGHUP))
			}
			_ = w.Wait() // the summary has nowhere to go
			succeed(t, ".", "run", "testdata/yard", "--restore", save, "--frames", "1")
			replayed := succeed(t, ".", "replay", recording, "testdata/yard", "--trace", "-")
			if written, _ := os.ReadFile(trace); flag == "--view" && string(written) != replayed {
				t.Error("the trace is not that of the recording")
			}
		})
	}
}

func TestNohupStillIgnoresAHangup(t *testing.T) {
	command := exec.CommandContext(t.Context(), "nohup", "btlua", "run", "testdata/chatter", "--watch")
	pipe, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	run := &underWay{Cmd: command, t: t, output: bufio.NewReader(pipe)}
	run.await("says")

	// That a signal has done nothing cannot be waited for, so the kernel is asked.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
	check(t, err)
	mask := regexp.MustCompile(`SigIgn:\s*(\w+)`).FindSubmatch(status)
	if mask == nil {
		run.end(os.Interrupt, 0, "")
		t.Skip("this kernel does not list ignored signals")
	}
	ignored, err := strconv.ParseUint(string(mask[1]), 16, 64)
	check(t, err)
	if ignored&(1<<(syscall.SIGHUP-1)) == 0 {
		t.Error("SIGHUP is not ignored")
	}
	run.end(os.Interrupt, 0, "No errors, no warnings.\n")
}

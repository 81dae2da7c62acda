//go:build unix

package cli_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func closedPipe(t *testing.T) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	check(t, err)
	check(t, reader.Close())
	return writer
}

func fullDisk(t *testing.T) *os.File {
	t.Helper()
	file, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("there is no /dev/full here")
	}
	return file
}

// wantFailure runs a command that must end with status 1 and a message as its last line.
func wantFailure(t *testing.T, dir, args string, stdout *os.File, message string) {
	t.Helper()
	var stderr bytes.Buffer
	command := commandIn(t, dir, strings.Fields(args)...)
	command.Stdout, command.Stderr = stdout, &stderr
	err := command.Run()
	check(t, stdout.Close())
	_, said, _ := strings.Cut(stderr.String(), "btlua: ")
	if command.ProcessState.ExitCode() != 1 || said != message+"\n" {
		t.Errorf("it ended with %v and %q, want status 1 and %q", err, &stderr, message)
	}
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	for cause, open := range map[string]func(*testing.T) *os.File{"broken pipe": closedPipe, "no space left on device": fullDisk} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			dir := workshop(t)
			succeed(t, dir, "run", "m", "--frames", "2", "--trace", "a.jsonl", "--record", "a.rec")
			for _, args := range []string{
				"--help", "--version", "help run", "completion bash",
				"run m --save a.sav", "run m --watch", "run m --trace b.jsonl --frames 2 --profile", "replay a.rec m",
				"test m --filter quick", "test m --filter quick --watch", "test m --verbose", "explore m --runs 1",
				"studio m --addr 127.0.0.1:0", "studio a.jsonl --addr 127.0.0.1:0",
				"check m", "check m --json", "why a.jsonl --agent 1 --node say", "graph m", "nodes", "types m --out types", "new fresh",
			} {
				t.Run(args, func(t *testing.T) { wantFailure(t, dir, args, open(t), "cannot write the output: "+cause) })
			}
			succeed(t, dir, "run", "m", "--restore", "a.sav", "--frames", "1")
		})
	}
}

func TestFailedOutputDoesNotHideAFailedSave(t *testing.T) {
	const full = ": no space left on device"
	wantFailure(t, workshop(t), "run m --save /dev/full", fullDisk(t),
		"cannot write the save to /dev/full"+full+"; and cannot write the output"+full)
}

package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// openStudio runs the command until the test ends, and returns a function that asks
// a route again and again until its answer has a text.
func openStudio(t *testing.T, args ...string) (await func(route, text string)) {
	t.Helper()
	ctx, interrupt := context.WithCancel(context.Background())
	printed, stdout := io.Pipe()
	a, status := &app{stdout: stream{Writer: stdout}, stderr: stream{Writer: t.Output()}}, make(chan int, 1)
	go func() {
		status <- a.execute(ctx, append([]string{"studio", "--addr", "127.0.0.1:0"}, args...))
		_ = stdout.Close()
	}()
	t.Cleanup(func() {
		if interrupt(); <-status != statusOK {
			t.Error("the studio did not end cleanly")
		}
	})
	line, _ := bufio.NewReader(printed).ReadString('\n')
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(line)
	return func(route, text string) {
		t.Helper()
		for {
			reply, err := http.Get(address + "api/" + route)
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(reply.Body)
			if _ = reply.Body.Close(); reply.StatusCode != http.StatusOK {
				t.Fatalf("%s: %s", route, body)
			} else if bytes.Contains(body, []byte(text)) {
				return
			}
		}
	}
}

func TestStudioRunsAndReloads(t *testing.T) {
	dir := t.TempDir()
	write := func(name string) {
		t.Helper()
		_ = os.Mkdir(filepath.Join(dir, "trees"), 0o755)
		tree := `root = { type = "Wait", seconds = 100, name = "` + name + `" }`
		if err := os.WriteFile(filepath.Join(dir, "trees", "main.toml"), []byte(tree), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("doze")
	await := openStudio(t, dir, "--watch", "--agents", "3")
	await("state?agent=3", `"task":"doze"`)
	write("nap")
	await("state?agent=3", `"task":"nap"`)
}

func TestStudioPausesAfterItsFrames(t *testing.T) {
	await := openStudio(t, "../../scripts/heist", "--frames", "3")
	await("state", `"paused":true`)
	await("state", `"clock":{"frame":3,`)
}

func TestStudioOpensATrace(t *testing.T) {
	file := filepath.Join(t.TempDir(), "night.jsonl")
	a := &app{stdout: stream{Writer: io.Discard}, stderr: stream{Writer: t.Output()}}
	a.execute(t.Context(), []string{"run", "../../scripts/heist", "--frames", "60", "--trace", file})
	openStudio(t, file)("state?agent=1", `"tree":"heist:thief"`)
	openStudio(t, "../../scripts/heist", file)("source?file=trees/thief.toml&line=1", `"first":1`)
}

func TestStudioRefusals(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close() //nolint:errcheck // nothing was sent
	for want, args := range map[string][]string{
		"--addr takes HOST:PORT": {"../../scripts/sentry", "--addr", "7070"},
		"listen tcp":             {"../../scripts/sentry", "--addr", taken.Addr().String()},
		"--seed is for a run":    {"night.jsonl", "--seed", "2"},
		"open night.jsonl":       {"night.jsonl"},
		"this is not an event":   {"studio.go", "--addr", "127.0.0.1:0"},
	} {
		var said bytes.Buffer
		a := &app{stdout: stream{Writer: &said}, stderr: stream{Writer: &said}}
		if a.execute(t.Context(), append([]string{"studio"}, args...)) == statusOK || !strings.Contains(said.String(), want) {
			t.Errorf("%q said %q", args, &said)
		}
	}
}

func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	for ip, needed := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		address := &net.TCPAddr{IP: net.ParseIP(ip), Port: 7070}
		if page := pageAddress(address, tokenFor(address)); strings.Contains(page, "?token=") != needed {
			t.Errorf("%s is served as %s", ip, page)
		}
	}
}

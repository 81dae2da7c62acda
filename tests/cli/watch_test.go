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

	"github.com/btlua/btlua/host/trace"
)

// edited is a run with --watch, whose output is read as it comes.
type edited struct {
	*exec.Cmd
	t            *testing.T
	lines        *bufio.Reader
	read, stderr bytes.Buffer
}

func sayTree(text string) string {
	return `root = { type = "Sequence", children = [{ type = "Log", text = "` + text + `" }, { type = "Wait", seconds = 0.05 }] }`
}

func startEdited(t *testing.T, flags ...string) *edited {
	t.Helper()
	w := &edited{t: t, Cmd: exec.CommandContext(t.Context(), "btlua", append([]string{"run", "m", "--watch"}, flags...)...)}
	w.Dir, w.Stderr = t.TempDir(), &w.stderr
	w.write("trees/main.toml", sayTree("one"))
	pipe, err := w.StdoutPipe()
	w.must(err)
	w.lines = bufio.NewReader(pipe)
	w.must(w.Start())
	return w
}

func (w *edited) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v\n%s", err, &w.read)
	}
}

// write saves a file of the mod by renaming, as many editors do.
func (w *edited) write(name, content string) {
	w.t.Helper()
	path, draft := filepath.Join(w.Dir, "m", name), filepath.Join(w.Dir, "draft")
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(draft, []byte(content), 0o644))
	w.must(os.Rename(draft, path))
}

// await returns the next line that has a text.
func (w *edited) await(text string) string {
	w.t.Helper()
	for {
		line, err := w.lines.ReadString('\n')
		w.must(err)
		if w.read.WriteString(line); strings.Contains(line, text) {
			return line
		}
	}
}

func (w *edited) awaitEvent(kind trace.Kind) (e trace.Event) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.await(`"event":"`+string(kind)+`"`)), &e))
	return e
}

// end waits for an exit status of 0.
func (w *edited) end() {
	w.t.Helper()
	_, err := io.Copy(&w.read, w.lines)
	w.must(err)
	w.must(w.Wait())
}

func (w *edited) btlua(args ...string) string {
	w.t.Helper()
	command := exec.CommandContext(w.t.Context(), "btlua", args...)
	command.Dir, command.Stderr = w.Dir, w.t.Output()
	output, err := command.Output()
	w.must(err)
	return string(output)
}

func TestAWatchedRunIsReloadedRecordedAndSaved(t *testing.T) {
	t.Parallel()
	w := startEdited(t, "--trace", "-", "--record", "a.rec", "--save", "a.sav")
	w.await(`"text":"one"`)

	w.write("trees/main.toml", `root = { type = "Lgo" }`)
	if e := w.awaitEvent(trace.Reload); *e.OK || !strings.HasPrefix(e.Text, "trees/main.toml:1:") {
		t.Errorf("a broken edit gives %+v", e)
	}
	if text := w.awaitEvent(trace.Log).Text; text != "one" {
		t.Errorf("after a broken edit the agent says %q", text)
	}

	w.write("trees/main.toml", sayTree("two"))
	if e := w.awaitEvent(trace.Reload); !*e.OK || e.Text != "changed: trees/main.toml; 1 of 1 agents kept their place" {
		t.Errorf("a mended edit gives %+v", e)
	}
	if text := w.awaitEvent(trace.Log).Text; text != "two" {
		t.Errorf("after the reload the agent says %q", text)
	}
	w.write("nodes/new.lua", `print("loaded")`)
	w.await(`"added: nodes/new.lua; 1 of 1`)
	w.must(os.Remove(filepath.Join(w.Dir, "m", "nodes", "new.lua")))
	w.await(`"deleted: nodes/new.lua; 1 of 1`)

	w.must(w.Process.Signal(os.Interrupt))
	w.end()
	if count := strings.Count(w.stderr.String(), "trees/main.toml:1:"); count != 1 {
		t.Errorf("the fault is shown %d times in %q", count, &w.stderr)
	}
	if replayed := w.btlua("replay", "a.rec", "m", "--trace", "-"); replayed != w.read.String() {
		t.Errorf("the replay's trace is\n%s\nand the run's was\n%s", replayed, &w.read)
	}
	if restored := w.btlua("run", "m", "--restore", "a.sav", "--frames", "9"); !strings.Contains(restored, "says      two") {
		t.Errorf("the save gives\n%s", restored)
	}
}

func TestTheAccountTellsOfReloads(t *testing.T) {
	t.Parallel()
	w := startEdited(t, "--agents", "5")
	w.await("says      one")
	w.write("trees/main.toml", `root = { type = "Lgo" }`)
	w.await("refuses   the edit has faults, so the old version runs on")
	w.write("trees/main.toml", sayTree("two"))
	w.await("reloads   changed: trees/main.toml; 5 of 5 agents kept their place")
	w.must(w.Process.Signal(os.Interrupt))
	w.end()
	if !strings.HasSuffix(w.read.String(), "No errors, no warnings.\n") || strings.Contains(w.read.String(), "Lgo") ||
		strings.Count(w.stderr.String(), `"Lgo"; did you mean "Log"?`) != 1 {
		t.Errorf("the run wrote\n%s\nand\n%s", &w.read, &w.stderr)
	}
}

func TestAWatchedRunEndsAtItsLastFrame(t *testing.T) {
	t.Parallel()
	w := startEdited(t, "--frames", "20", "--speed", "100")
	if w.end(); !strings.Contains(w.read.String(), "Ran 1 agent for 0.33 s (20 frames).") {
		t.Errorf("the run wrote\n%s", &w.read)
	}
}

func TestATreeThatIsBrieflyGoneCostsNoAgent(t *testing.T) {
	for _, gone := range []string{"m/trees/main.toml", "m/trees", "m"} {
		t.Run(gone, func(t *testing.T) {
			t.Parallel()
			w := startEdited(t, "--agents", "2", "--trace", "-", "--record", "a.rec")
			w.await(`"text":"one"`)
			w.write("nodes/other.lua", "-- the mod is never empty")
			w.awaitEvent(trace.Reload)

			here, away := filepath.Join(w.Dir, gone), filepath.Join(w.Dir, "away")
			w.must(os.Rename(here, away))
			if e := w.awaitEvent(trace.Reload); *e.OK || gone != "m" && !strings.Contains(e.Text, `"m:main" is gone, which would remove 2 agents`) {
				t.Errorf("the edit gives %+v", e)
			}
			w.await(`"text":"one"`)
			w.must(os.Rename(away, here))
			w.await("no file has changed; 2 of 2 agents kept their place")
			w.write("trees/main.toml", sayTree("two"))
			w.await(`"text":"two"`)

			w.must(w.Process.Signal(os.Interrupt))
			w.end()
			if replayed := w.btlua("replay", "a.rec", "m", "--trace", "-"); replayed != w.read.String() {
				t.Errorf("the replay's trace is\n%s\nand the run's was\n%s", replayed, &w.read)
			}
		})
	}
}

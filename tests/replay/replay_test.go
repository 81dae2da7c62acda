package replay_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

var writeSample = flag.String("write-sample", "", "write a recording to this `file`, as the sample of a new version")

func TestTheSampleOfVersion1Replays(t *testing.T) {
	mods := must(btlua.LoadDirs([]string{frozenMod}))
	if *writeSample != "" {
		file, _ := playYard(mods)
		check(os.WriteFile(*writeSample, file, 0o644))
	}
	text, difference := replayed(mods, must(os.ReadFile("testdata/v1/yard.rec")))
	if difference != nil {
		t.Fatal(difference)
	}
	for _, want := range []string{`"value":"hold the gate"`, `"text":"halt"`, `"ok":false`, `"text":"stand"`, `"value":"ben"`, `{"frame":34,`} {
		if !strings.Contains(text, want) {
			t.Errorf("the trace lacks %s:\n%s", want, text)
		}
	}
}

// The command of the last release with version 1 wrote this sample, under --restore and
// --watch. Its mod is as that run left it. Neither may ever change.
func TestAWatchedRunOfVersion1Replays(t *testing.T) {
	mods := must(btlua.LoadDirs([]string{"testdata/v1-watched/market"}))
	text, difference := replayed(mods, must(os.ReadFile("testdata/v1-watched/market.rec")))
	if difference != nil {
		t.Fatal(difference)
	}
	for _, want := range []string{
		"attempt to perform arithmetic on a table value", "must return true or false to finish",
		"alarmed claimed hide when alarm changed", "a reload changed the tree", "-2=debt 0=none 2.5=half owner=me",
		`"ok":false`, "fresh fish", "cheap fish", "changed: nodes/trade.lua", `{"frame":152,`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the trace lacks %s", want)
		}
	}
}

func TestEveryInputIsRepeated(t *testing.T) {
	mods := must(btlua.LoadDirs([]string{frozenMod}))
	file, text := playYard(mods)
	assertReplays(t, mods, file, text)
}

func TestReloadedEditsAreTakenBackAndOthersCount(t *testing.T) {
	mods := must(btlua.LoadDirs([]string{frozenMod}))
	file, text := playYard(mods)
	assertReplays(t, must(mods.With(map[string]string{"trees/shout.toml": laterShout, "trees/extra.toml": laterShout})), file, text)

	_, d := replayed(must(mods.With(map[string]string{"trees/shout.toml": strings.Replace(laterShout, "stand", "boo", 1)})), file)
	if d == nil || d.Frame != 5 || d.Agent != 1 || !slices.Equal(d.Files, []string{"trees/shout.toml"}) {
		t.Errorf("another edit gives %v, want frame 5, agent 1 and the file", d)
	}
}

func modOf(tree string) fstest.MapFS {
	return fstest.MapFS{"trees/main.toml": {Data: []byte(tree)}}
}

func TestADeletedFileComesBack(t *testing.T) {
	files := modOf(`root = { type = "Wait", seconds = 0.2 }`)
	files["nodes/hello.lua"] = &fstest.MapFile{Data: []byte(`print("hello")`)}
	options, text := traced()
	h := must(must(btlua.Load(files)).Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: options}}))
	must(h.Spawn("main", nil, nil))
	h.Step()
	delete(files, "nodes/hello.lua")
	must(h.Reload(h.Mods().Reread()))
	h.Step()
	assertReplays(t, h.Mods(), recordingOf(h), text())
}

// bell is a game's world whose own step writes a key.
type bell struct {
	host  *btlua.Host
	rings int
}

var _ world.Stepper = (*bell)(nil)

func (b *bell) Step(float64) {
	b.rings++
	check(b.host.Send(b.host.Agent(1), "ring", b.rings))
}

// latent is a task that the game finishes from outside.
type latent struct{}

var started btlua.Context

func (*latent) Execute(c *btlua.Context) btlua.Status {
	started = *c
	return btlua.Running
}

func (*latent) Message(c *btlua.Context, name string, payload btlua.Value) btlua.Status {
	c.Log(name + " " + payload.String())
	return btlua.Running
}

func TestAGamesWorldStepsByItself(t *testing.T) {
	mods := must(btlua.Load(modOf(`root = { type = "Latent" }`), btlua.Task[latent]("Latent"),
		btlua.GameScene("tower", func(stage *btlua.Stage) (err error) {
			b := &bell{}
			if b.host, err = stage.NewHost(b); err == nil {
				_, err = b.host.Spawn("main", nil, nil)
			}
			return err
		})))
	options, text := traced()
	h := must(mods.Record(btlua.Beginning{Scene: must(mods.Scene("tower")), SceneOptions: btlua.SceneOptions{Options: options}}))
	h.Step()
	h.Step()
	early, earlyText := recordingOf(h), text()
	started.Finish(btlua.Failed)
	h.Step()
	h.Step()
	if !strings.Contains(text(), `"text":"ring 2"`) || !strings.Contains(text(), `"result":"failed"`) {
		t.Fatalf("the run was\n%s", text())
	}
	assertReplays(t, mods, early, earlyText)
	assertReplays(t, mods, recordingOf(h), text())
}

func TestWhatCannotBeRecordedIsNamed(t *testing.T) {
	mods := must(btlua.Load(modOf("root = { type = \"Wait\" }\n[blackboard]\ntool = \"object\"")))
	if err := must(mods.NewHost(btlua.Options{})).WriteRecording(io.Discard); err == nil || !strings.Contains(err.Error(), "Mods.Record") {
		t.Errorf("a plain host gives %v", err)
	}
	h := must(mods.Record(btlua.Beginning{}))
	agent := must(h.Spawn("main", nil, nil))
	h.Step()
	check(h.Set(agent, "tool", &bytes.Buffer{}))
	if err := h.WriteRecording(io.Discard); err == nil || !strings.HasPrefix(err.Error(), `cannot record: frame 1, agent 1: "tool": an object`) {
		t.Errorf("an object gives %v", err)
	}
}

func TestACrowdsRecordingIsSmall(t *testing.T) {
	h := must(must(btlua.Load(modOf(`root = { type = "Wait", seconds = 0.1 }`))).Record(btlua.Beginning{}))
	for range 200 {
		must(h.Spawn("main", nil, nil))
	}
	for range 600 {
		h.Step()
	}
	if size := len(recordingOf(h)); size > 4000 {
		t.Errorf("200 agents for 600 frames take %d bytes", size)
	}
}

func TestARewordedErrorStillReplays(t *testing.T) {
	failingWith := func(words string) *btlua.Mods {
		files := modOf(`root = { type = "Fail" }`)
		files["nodes/fail.lua"] = &fstest.MapFile{Data: []byte(`local Fail = bt.task("Fail") function Fail:ReceiveExecute() error("` + words + `") end`)}
		return must(btlua.Load(files))
	}
	options, text := traced()
	h := must(failingWith("old words").Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: options}}))
	must(h.Spawn("main", nil, nil))
	h.Step()
	h.Emit(trace.Event{Kind: trace.Warning, Code: "low-ammo", Text: "no arrows", Hint: "buy some"})
	h.Step()
	if !strings.Contains(text(), "old words") || !strings.Contains(text(), `"hint":"buy some"`) {
		t.Fatalf("the trace lacks the error or the warning:\n%s", text())
	}
	assertReplays(t, failingWith("new words"), recordingOf(h), strings.ReplaceAll(text(), "old words", "new words"))
}

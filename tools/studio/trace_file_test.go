package studio

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

func shapeOf(n *nodeView) (shape string) {
	for _, parts := range [][]*nodeView{n.Decorators, n.Services, n.Children} {
		for _, part := range parts {
			shape += shapeOf(part)
		}
	}
	if n.Kind == "composite" || n.Kind == "task" {
		shape += fmt.Sprint(n.First, n.Past)
	}
	return fmt.Sprintf("(%s %d %s %s)", n.Path, n.Order, n.Aborts, shape)
}

func TestATraceShowsWhatTheHostDid(t *testing.T) {
	var file bytes.Buffer
	writer, mods := trace.NewWriter(&file), loadTown(t, nil)
	live := startGame(t, mods, 2, Options{}, btlua.Options{Trace: writer.Write})
	live.play(80)
	live.set("alarm", "true")
	live.play(1)
	checked(0, writer.Flush())

	for _, given := range []*btlua.Mods{nil, mods} {
		g := &testGame{t: t, handler: checked(OpenTrace(bytes.NewReader(file.Bytes()), given, Options{}))}
		for frame := range 82 {
			query := fmt.Sprint("agent=1&frame=", frame)
			got, want := g.state(query), live.state(query)
			if !reflect.DeepEqual(got.Active, want.Active) || !reflect.DeepEqual(got.Live, want.Live) || len(got.Log) != len(want.Log) {
				t.Fatalf("the trace has\n%+v\nand the host\n%+v", got, want)
			}
		}
		for _, route := range []string{"timeline?agent=1", "agents"} {
			if got, want := fetch[any](g, route, ""), fetch[any](live, route, ""); !reflect.DeepEqual(got, want) {
				t.Errorf("%s is\n%v\nand for the host\n%v", route, got, want)
			}
		}
		tree := "tree?tree=" + watchmanID
		if got, want := shapeOf(fetch[treeView](g, tree, "").Root), shapeOf(fetch[treeView](live, tree, "").Root); got != want {
			t.Errorf("the tree is\n%s\nand for the host\n%s", got, want)
		}
		if p := fetch[projectView](g, "project", ""); p.Source != "trace" || p.Editable || p.Hz != 60 || len(p.Trees) != 1 {
			t.Errorf("the project is %+v", p)
		}
		if g.state("agent=1").key("alarm").Text != "true" || !fetch[explain.Answer](g, "why?agent=1&node=flee", "").Running {
			t.Error("the write is lost")
		}
		g.refuses("set", "{}", 409, "this is a trace")
	}
	if _, err := readTraceFile("night", &file, 4000); err == nil || !strings.Contains(err.Error(), "night is too long") {
		t.Errorf("a long trace gave %v", err)
	}
}

func TestAFaultyTrace(t *testing.T) {
	if _, err := OpenTrace(strings.NewReader("hello\n"), nil, Options{Title: "night"}); err == nil || !strings.HasPrefix(err.Error(), "night:1:") {
		t.Errorf("text gave %v", err)
	}
	const circles = `{"frame":0,"event":"outline","tree":"t","nodes":[{"node":"a","kind":"composite","parent":-1},` +
		`{"node":"b","kind":"composite","parent":2},{"node":"c","kind":"composite","parent":1},` +
		`{"node":"d","kind":"decorator","parent":3},{"node":"e","kind":"task","parent":99}]}` + "\n"
	g := &testGame{t: t, handler: checked(OpenTrace(strings.NewReader(circles), nil, Options{}))}
	if shape := shapeOf(fetch[treeView](g, "tree?tree=t", "").Root); shape != "(a 0  0 1)" {
		t.Errorf("an outline with circles is drawn as %s", shape)
	}
}

func TestAWriteToAnUnrelatedModsKeyIsNotTheAgents(t *testing.T) {
	dir := t.TempDir()
	for _, mod := range []string{"bears", "wolves"} {
		putEditedFile(t, filepath.Join(dir, mod, "trees", mod+".toml"), `
			blackboard.alert = { type = "bool", shared = true }
			root = { type = "Wait", seconds = 9 }`)
	}
	var file bytes.Buffer
	writer, mods, s := trace.NewWriter(&file), checked(btlua.LoadDirs([]string{dir})), New(Options{})
	live := &testGame{t, s, s, checked(mods.NewHost(s.HostOptions(btlua.Options{Trace: writer.Write})))}
	for _, tree := range []string{"bears", "wolves", "bears"} {
		checked(live.host.Spawn(tree, nil, nil))
	}
	live.play(2)
	live.set("alert", "true")
	live.play(1)
	checked(0, writer.Flush())

	isWrite := func(e trace.Event) bool { return e.Kind == trace.Set }
	for agent, want := range map[int]bool{1: true, 2: false, 3: true} {
		if got := slices.ContainsFunc(s.live.followed[agent].events, isWrite); got != want {
			t.Errorf("the history of agent %d has the write: %v", agent, got)
		}
		for _, given := range []*btlua.Mods{nil, mods} {
			g := &testGame{t: t, handler: checked(OpenTrace(bytes.NewReader(file.Bytes()), given, Options{}))}
			if keys := g.state(fmt.Sprint("agent=", agent)).Keys; (len(keys) > 0) != want {
				t.Errorf("in the trace, agent %d has %v", agent, keys)
			}
		}
	}
}

package drive_test

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/drive"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAReloadCostsNoAgent(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	const wait = `root = { type = "Wait" }`
	whole := fstest.MapFS{
		"town/trees/idle.toml": file(wait), "town/trees/unused.toml": file(wait), "town/trees/job.toml": file(wait),
		"town/trees/hire.toml": file(`root = { type = "Hire" }`),
		"town/nodes/hire.lua":  file("local T = bt.task('Hire')\nfunction T:ReceiveExecute(agent) agent:Run('job') end"),
		"farm/trees/cow.toml":  file(wait), "farm/mod.toml": file(`name = "ranch"`),
		"sea/trees/fish.toml": file(wait),
	}
	remove := func(names ...string) func(fstest.MapFS) {
		return func(files fstest.MapFS) {
			for _, name := range names {
				delete(files, name)
			}
		}
	}
	for name, c := range map[string]struct {
		edit func(fstest.MapFS)
		want string
	}{
		"an unused tree": {remove("town/trees/unused.toml"), ""},
		"a renamed tree": {func(files fstest.MapFS) {
			delete(files, "town/trees/idle.toml")
			files["town/trees/rest.toml"] = file(wait)
		}, `town/trees/idle.toml: error: the tree "town:idle" is gone, which would remove 2 agents;`},
		"a tree from Run":    {remove("town/trees/job.toml"), `"town:job" is gone, which would remove 1 agent;`},
		"a stopped agent's":  {remove("sea/trees/fish.toml"), `"sea:fish" is gone, which would remove 1 agent;`},
		"a missing mod":      {remove("farm/trees/cow.toml", "farm/mod.toml"), `"ranch:cow" is gone`},
		"a missing mod.toml": {remove("farm/mod.toml"), `"ranch:cow" is gone`},
		"a renamed mod":      {func(files fstest.MapFS) { files["farm/mod.toml"] = file(`name = "dairy"`) }, `"ranch:cow" is gone`},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(whole)
			h := must(must(btlua.Load(files)).NewHost(btlua.Options{}))
			for _, tree := range []string{"idle", "idle", "hire", "cow"} {
				must(h.Spawn(tree, nil, nil))
			}
			if err := must(h.Spawn("fish", nil, nil)).Stop(); err != nil {
				t.Fatal(err)
			}
			h.Step()
			old := h.Mods()
			c.edit(files)
			err := drive.Reload(h, must(h.Mods().Reread()), nil)
			if refused := c.want != ""; refused != (err != nil) || refused != (h.Mods() == old) || refused && !strings.Contains(err.Error(), c.want) {
				t.Errorf("the edit gives %v, want %q", err, c.want)
			}
			maps.Copy(files, whole)
			if err := drive.Reload(h, must(h.Mods().Reread()), nil); err != nil || h.Len() != 5 {
				t.Errorf("with the files back it gives %v and %d agents", err, h.Len())
			}
		})
	}
}

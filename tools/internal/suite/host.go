package suite

import (
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/luatest"
)

// newHost makes the host of a simulation.
func (f File) newHost(scene string, save []byte, o btlua.Options, options Options) (luatest.Host, error) {
	var made func(*btlua.Host)
	if options.Attach != nil {
		made = options.Attach(&o)
	}
	var err error
	b := btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: o}, Save: save}
	if scene != "" && save == nil {
		if b.Scene, err = f.findScene(scene); err != nil {
			return nil, err
		}
	}
	h, err := backend.Begin(f.mods, b)
	if err != nil {
		return nil, err
	}
	if made != nil {
		made(h)
	}
	return testHost{h, strings.TrimSuffix(f.Shown, f.Path)}, nil
}

func (f File) findScene(name string) (*btlua.Scene, error) {
	if scene, err := f.mods.Scene(f.mod.Name + ":" + name); err == nil {
		return scene, nil
	}
	return f.mods.Scene(name)
}

type testHost struct {
	*btlua.Host
	// prefix is what faults put before the paths of the test's own mod.
	prefix string
}

func (h testHost) Reload(files map[string]string, prepare func(*host.Library)) error {
	named := map[string]string{}
	for path, content := range files {
		named[h.fullName(path)] = content
	}
	mods, err := h.Mods().With(named)
	if err == nil {
		prepare(mods.Library())
	}
	_, err = h.Host.Reload(mods, err)
	return err
}

// fullName takes a path for one in the test's own mod, unless it begins with another's folder.
func (h testHost) fullName(path string) string {
	isOf := func(mod btlua.ModInfo) bool {
		return len(mod.Files) > 0 && strings.HasPrefix(path, strings.TrimSuffix(mod.Files[0].Shown, mod.Files[0].Path))
	}
	if slices.ContainsFunc(h.Mods().List(), isOf) {
		return path
	}
	return h.prefix + path
}

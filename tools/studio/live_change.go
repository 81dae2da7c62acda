package studio

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/drive"
)

var errNoEditing = httpError{errors.New("this studio does not edit files"), http.StatusForbidden}

type keyWrite struct {
	Agent int     `json:"agent"`
	Key   string  `json:"key"`
	Text  string  `json:"text"`
	Was   *string `json:"was"`
}

// addRoutes adds the routes that change a host or its files.
func (l *live) addRoutes(routes *http.ServeMux) {
	post(routes, "control", l.control)
	post(routes, "set", l.set)
	post(routes, "breakpoints", l.setBreakpoints)
	editor := newEditor(l)
	routes.HandleFunc("/api/draft", func(w http.ResponseWriter, r *http.Request) {
		if l.options.NoEditing {
			respond(w, nil, errNoEditing)
		} else if _, err := l.loaded(r.Context()); err != nil {
			respond(w, nil, err)
		} else {
			editor.ServeHTTP(w, r)
		}
	})
}

func (l *live) control(ctx context.Context, order control) (any, error) {
	var view clockView
	err := l.between(ctx, func(*btlua.Host) error {
		err := l.clock.apply(order)
		view = l.viewOfClock()
		return err
	})
	return view, err
}

func (l *live) set(ctx context.Context, write keyWrite) (any, error) {
	typed := parseTyped(write.Text, write.Was)
	return struct{}{}, l.between(ctx, func(h *btlua.Host) error {
		agent := h.Agent(write.Agent)
		if agent == nil {
			return notFound("there is no agent %d", write.Agent)
		}
		ref, err := agent.Key(write.Key)
		if err != nil {
			return err
		}
		value, err := typed.valueFor(h.Host, ref.Key(), ref.Get())
		if err != nil {
			return err
		}
		return ref.Set(value)
	})
}

func (l *live) loadWith(overlay map[string][]byte) (*btlua.Mods, error) {
	mods, err := l.mods.Load().Reread()
	if len(overlay) == 0 {
		return mods, err
	}
	if err != nil {
		mods = l.mods.Load() // the overlay may be what mends the fault on disk
	}
	files := make(map[string]string, len(overlay))
	for name, data := range overlay {
		files[name] = string(data)
	}
	return mods.With(files)
}

func (l *live) reload(ctx context.Context) error {
	mods, loadErr := l.mods.Load().Reread()
	return l.between(ctx, func(h *btlua.Host) error { return drive.Reload(h, mods, loadErr) })
}

func (l *live) diskPath(shown string) (string, error) {
	mod, file, found := findFile(l.mods.Load(), shown)
	if found && mod.Zip != "" {
		return "", fmt.Errorf("%s is in %s, and a zipped mod is read-only; unpack it to edit it", shown, filepath.Base(mod.Zip))
	}
	name := strings.ToLower(file.Path)
	if !found || mod.Dir == "" || !strings.HasPrefix(name, "trees/") || !strings.HasSuffix(name, ".toml") {
		return "", errors.New("the tree has no file on disk in a loaded mod, so it cannot be edited")
	}
	return filepath.Join(mod.Dir, filepath.FromSlash(file.Path)), nil
}

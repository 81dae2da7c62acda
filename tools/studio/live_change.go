package studio

import (
	"context"
	"errors"
	"net/http"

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
	post(routes, "until-abort", l.runUntilAbort)
	l.addRunRoutes(routes)
	editor := newEditor(l)
	get(routes, "drafts", func(ctx context.Context, q params) (any, error) {
		if l.options.NoEditing {
			return nil, errNoEditing
		}
		return editor.status(ctx, q)
	})
	routes.HandleFunc("/api/draft", func(w http.ResponseWriter, r *http.Request) {
		if l.options.NoEditing {
			respond(w, nil, errNoEditing)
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

func (l *live) reload(ctx context.Context) error {
	mods, loadErr := l.mods.Load().Reread()
	return l.between(ctx, func(h *btlua.Host) error { return drive.Reload(h, mods, loadErr) })
}

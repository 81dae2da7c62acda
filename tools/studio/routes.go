package studio

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/explain"
)

// now stands for the latest frame.
const now = -1

// subject is what a studio shows: a host or a trace.
type subject interface {
	// loaded returns the mods, which for a trace may be nil.
	loaded(ctx context.Context) (*btlua.Mods, error)
	project(ctx context.Context) (projectView, error)
	tree(ctx context.Context, id string) (treeView, error)
	state(ctx context.Context, agent int, frame int64) (stateView, error)
	agents(ctx context.Context, search string, offset int) (agentPage, error)
	story(ctx context.Context, agent int) (story, error)
	arena(ctx context.Context) (*arenaView, error)
}

// refusal is an error with a status other than 400.
type refusal struct {
	error
	status int
}

func notFound(format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), http.StatusNotFound}
}

// asked holds the parameters that routes take in their address.
type asked struct {
	url.Values
	agent, offset, line int
	frame               int64
}

func parseAsked(r *http.Request) (q asked, err error) {
	q.Values = r.URL.Query()
	number := func(name string, missing int64, bits int) int64 {
		if q.Get(name) == "" {
			return missing
		}
		n, fault := strconv.ParseInt(q.Get(name), 10, bits)
		if fault != nil || n < missing {
			err = fmt.Errorf("%s takes a whole number that is not negative, not %.40q", name, q.Get(name))
		}
		return n
	}
	q.agent, q.offset, q.line = int(number("agent", 0, 32)), int(number("offset", 0, 32)), int(number("line", 0, 32))
	q.frame = number("frame", now, 64)
	return q, err
}

func respond(w http.ResponseWriter, view any, err error) {
	if r, ok := errors.AsType[refusal](err); ok {
		fail(w, r.status, err)
	} else if err != nil {
		fail(w, http.StatusBadRequest, err)
	} else {
		writeJSON(w, view)
	}
}

func get(routes *http.ServeMux, name string, answer func(context.Context, asked) (any, error)) {
	routes.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		var view any
		q, err := parseAsked(r)
		if err == nil {
			view, err = answer(r.Context(), q)
		}
		respond(w, view, err)
	})
}

func post[Body any](routes *http.ServeMux, name string, answer func(context.Context, Body) (any, error)) {
	routes.HandleFunc("POST /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		var body Body
		if readJSON(w, r, &body) {
			view, err := answer(r.Context(), body)
			respond(w, view, err)
		}
	})
}

// readingRoutes serves the page, and all that a host and a trace have in common.
func readingRoutes(s subject) *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("/", pageHandler())
	routes.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		respond(w, nil, notFound("the studio has no route %.10s %.80q", r.Method, r.URL.Path))
	})
	get(routes, "project", func(ctx context.Context, _ asked) (any, error) { return s.project(ctx) })
	get(routes, "arena", func(ctx context.Context, _ asked) (any, error) { return s.arena(ctx) })
	get(routes, "tree", func(ctx context.Context, q asked) (any, error) { return s.tree(ctx, q.Get("tree")) })
	get(routes, "state", func(ctx context.Context, q asked) (any, error) { return s.state(ctx, q.agent, q.frame) })
	get(routes, "agents", func(ctx context.Context, q asked) (any, error) { return s.agents(ctx, q.Get("q"), q.offset) })
	get(routes, "why", func(ctx context.Context, q asked) (any, error) { return why(ctx, s, q) })
	get(routes, "timeline", func(ctx context.Context, q asked) (any, error) {
		told, err := s.story(ctx, q.agent)
		return timelineOf(told), err
	})
	get(routes, "source", func(ctx context.Context, q asked) (any, error) {
		mods, err := s.loaded(ctx)
		if err != nil {
			return nil, err
		}
		return excerpt(mods, q.Get("file"), q.line)
	})
	return routes
}

func why(ctx context.Context, s subject, q asked) (explain.Answer, error) {
	told, err := s.story(ctx, q.agent)
	if err != nil {
		return explain.Answer{}, err
	}
	question := explain.Question{Agent: q.agent, Tree: q.Get("tree"), Node: q.Get("node"), Frame: told.latest, Joined: told.joined}
	if q.frame != now {
		question.Frame = min(max(q.frame, told.oldest), told.latest)
	}
	mods, err := s.loaded(ctx)
	if err != nil {
		return explain.Answer{}, err
	}
	if mods != nil {
		question.Library = mods.Library()
	}
	return explain.Why(told.all(), question)
}

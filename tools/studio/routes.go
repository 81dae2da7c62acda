package studio

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strconv"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/explain"
)

// now stands for the latest frame.
const now = -1

// source is what a studio shows: a host or a trace.
type source interface {
	// loaded returns the mods, which for a trace may be nil.
	loaded(ctx context.Context) (*btlua.Mods, error)
	project(ctx context.Context) (projectView, error)
	tree(ctx context.Context, id string) (treeView, error)
	state(ctx context.Context, agent int, frame int64) (stateView, error)
	agents(ctx context.Context, search string, offset int) (agentPage, error)
	eventLog(ctx context.Context, agent int) (eventLog, error)
	arena(ctx context.Context) (*arenaView, error)
	// notice returns an error, a warning or a reload of the log, or the zero line if it is gone.
	notice(ctx context.Context, id int) (logLine, error)
}

// httpError is an error with a status other than 400.
type httpError struct {
	error
	status int
}

func notFound(format string, args ...any) error {
	return httpError{fmt.Errorf(format, args...), http.StatusNotFound}
}

// params holds the parameters that routes take in their address.
type params struct {
	url.Values
	agent, offset, line, id int
	frame                   int64
}

func parseParams(r *http.Request) (q params, err error) {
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
	q.id, q.frame = int(number("id", 0, 32)), number("frame", now, 64)
	return q, err
}

func respond(w http.ResponseWriter, view any, err error) {
	if r, ok := errors.AsType[httpError](err); ok {
		fail(w, r.status, err)
	} else if err != nil {
		fail(w, http.StatusBadRequest, err)
	} else {
		writeJSON(w, view)
	}
}

func get(routes *http.ServeMux, name string, answer func(context.Context, params) (any, error)) {
	routes.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		var view any
		q, err := parseParams(r)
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
func readingRoutes(s source) *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("/", pageHandler())
	routes.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		respond(w, nil, notFound("the studio has no route %.10s %.80q", r.Method, r.URL.Path))
	})
	get(routes, "project", func(ctx context.Context, _ params) (any, error) { return s.project(ctx) })
	get(routes, "arena", func(ctx context.Context, _ params) (any, error) { return s.arena(ctx) })
	get(routes, "tree", func(ctx context.Context, q params) (any, error) { return s.tree(ctx, q.Get("tree")) })
	get(routes, "state", func(ctx context.Context, q params) (any, error) { return s.state(ctx, q.agent, q.frame) })
	get(routes, "agents", func(ctx context.Context, q params) (any, error) { return s.agents(ctx, q.Get("q"), q.offset) })
	get(routes, "why", func(ctx context.Context, q params) (any, error) { return why(ctx, s, q) })
	get(routes, "timeline", func(ctx context.Context, q params) (any, error) {
		told, err := s.eventLog(ctx, q.agent)
		return timelineOf(told), err
	})
	get(routes, "source", func(ctx context.Context, q params) (any, error) { return sourceLines(ctx, s, q) })
	return routes
}

// sourceLines prefers the file as it was when a line of the log was written.
func sourceLines(ctx context.Context, s source, q params) (sourceView, error) {
	if q.id != 0 {
		switch line, err := s.notice(ctx, q.id); {
		case err != nil:
			return sourceView{}, err
		case line.source != nil:
			return linesAround(line.File, line.source, line.Line), nil
		case line.failedToLoad:
			return sourceView{}, notFound("the text that failed to load is not at hand")
		}
	}
	mods, err := s.loaded(ctx)
	if err != nil {
		return sourceView{}, err
	}
	return excerpt(mods, q.Get("file"), q.line)
}

func why(ctx context.Context, s source, q params) (explain.Answer, error) {
	told, err := s.eventLog(ctx, q.agent)
	if err != nil {
		return explain.Answer{}, err
	}
	question := explain.Question{Agent: q.agent, Tree: q.Get("tree"), Node: q.Get("node"), Frame: told.latest, Joined: told.joined}
	if q.frame != now && q.frame < told.oldest {
		headline := fmt.Sprintf("Nothing is known of frame %d: the agent's history begins in frame %d.", q.frame, told.oldest)
		return explain.Answer{Headline: headline, Reasons: []explain.Reason{}}, nil
	} else if q.frame != now {
		question.Frame = min(q.frame, told.latest)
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

// maxBody bounds the body of a request, in bytes.
const maxBody = 1 << 20

func writeJSON(w http.ResponseWriter, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		fail(w, http.StatusInternalServerError, err)
		return
	}
	send(w, http.StatusOK, data)
}

// readJSON reads a request's body into v. If it cannot, it has replied already.
func readJSON(w http.ResponseWriter, r *http.Request, v any) bool {
	// A form on another site cannot send this type.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		fail(w, http.StatusUnsupportedMediaType, errors.New("the body must be application/json"))
		return false
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		fail(w, http.StatusRequestEntityTooLarge, fmt.Errorf("the body is longer than %d bytes", maxBody))
		return false
	}
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		fail(w, http.StatusBadRequest, fmt.Errorf("cannot read the body: %w", err))
	}
	return err == nil
}

func fail(w http.ResponseWriter, status int, err error) {
	data, _ := json.Marshal(map[string]string{"error": err.Error()}) // strings always encode
	send(w, status, data)
}

func send(w http.ResponseWriter, status int, data []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(data) // a browser that has gone needs no answer
}

//go:embed page/*.html page/*.css page/*.js page/*.svg
var pageFiles embed.FS

// pageTypes is fixed because the system's table may call a module text/plain,
// and a browser then refuses to run it.
var pageTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// pageHandler serves the embedded page, which is one flat folder.
func pageHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Clean("/" + r.URL.Path)
		if name == "/" {
			name = "/index.html"
		}
		content, err := pageFiles.ReadFile("page" + name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", pageTypes[path.Ext(name)])
		w.Header().Set("Cache-Control", "no-cache")
		_, _ = w.Write(content) // a browser that has left needs no answer
	})
}

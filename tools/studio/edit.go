package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// editHost is what the editor needs of the studio. Files are named as in diag.Pos.
type editHost interface {
	// between runs f at a frame boundary.
	between(ctx context.Context, f func(h *btlua.Host) error) error
	// loadWith loads the mods from disk, with some files replaced.
	loadWith(overlay map[string][]byte) (*btlua.Mods, error)
	// reload loads the mods from disk into the host.
	reload(ctx context.Context) error
	// diskPath finds a tree file of a loaded mod, or says why it cannot be edited.
	diskPath(file string) (string, error)
}

// editor keeps a draft of each tree that was opened. All browsers share them.
type editor struct {
	host   editHost
	mutex  sync.Mutex
	drafts map[string]*draft // by the path on disk
}

// newEditor serves GET and POST of api/draft.
func newEditor(host editHost) http.Handler {
	return &editor{host: host, drafts: map[string]*draft{}}
}

type draftRequest struct {
	Tree   string    `json:"tree"`
	Action string    `json:"action"`
	Edit   *nodeEdit `json:"edit"`
}

type draftView struct {
	Tree    treeView    `json:"tree"`
	Dirty   bool        `json:"dirty"`
	CanUndo bool        `json:"canUndo"`
	CanRedo bool        `json:"canRedo"`
	Faults  []faultView `json:"faults"`
	Select  string      `json:"select,omitempty"`
	Notice  string      `json:"notice,omitempty"`
}

// conflict refuses a request that was well formed.
func conflict(err error) error { return httpError{err, http.StatusConflict} }

func (e *editor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := draftRequest{Tree: r.URL.Query().Get("tree")}
	switch r.Method {
	case http.MethodGet:
	case http.MethodPost:
		if !readJSON(w, r, &request) {
			return
		}
	default:
		w.Header().Set("Allow", "GET, POST")
		fail(w, http.StatusMethodNotAllowed, errors.New("a draft takes GET and POST"))
		return
	}
	var library *host.Library
	err := e.host.between(r.Context(), func(h *btlua.Host) error {
		library = h.Library()
		return nil
	})
	if err != nil {
		fail(w, http.StatusServiceUnavailable, err)
		return
	}
	tree, err := library.Tree("", request.Tree)
	if err != nil {
		fail(w, http.StatusNotFound, err)
		return
	}
	path, err := e.host.diskPath(tree.Pos.File)
	if err != nil {
		fail(w, http.StatusForbidden, err)
		return
	}
	view, err := e.serve(r, request, path, liveTree{tree, library})
	respond(w, view, err)
}

// liveTree is a tree as the host runs it.
type liveTree struct {
	*host.Tree
	library *host.Library
}

func (e *editor) serve(r *http.Request, request draftRequest, path string, live liveTree) (draftView, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if request.Action == "discard" {
		delete(e.drafts, path)
	}
	d, notice, err := e.open(path, live.Pos.File)
	if err != nil {
		return draftView{}, conflict(err)
	}
	var outcome editOutcome
	var restoredPath string
	switch {
	case r.Method == http.MethodGet, request.Action == "discard":
	case request.Action == "save":
		notice, err = e.save(r.Context(), d)
	case notice == rereadNotice:
		// The request was made for a tree that is no more.
		notice += " Your last step was not carried out."
	case request.Action == "edit" && request.Edit != nil:
		if outcome, err = request.Edit.apply(d.draw(live)); err == nil {
			d.file = outcome.File
		}
	case request.Action == "undo":
		restoredPath, err = d.applyStep(&d.undo, &d.redo, "undo")
	case request.Action == "redo":
		restoredPath, err = d.applyStep(&d.redo, &d.undo, "redo")
	default:
		err = fmt.Errorf("the action must be edit (with an edit), undo, redo, save or discard, not %q", request.Action)
	}
	if err != nil {
		return draftView{}, err
	}
	if request.Action != "save" || r.Method == http.MethodGet {
		e.check(d)
	}
	drawn := d.draw(live)
	var selected string
	if n := cmp.Or(drawn.views[outcome.Node], drawn.views[drawn.nodes[restoredPath]]); n != nil {
		selected = n.Path
	}
	if outcome.File != nil {
		d.record(outcome.Undo, cmp.Or(request.Edit.Node, request.Edit.Parent), selected)
	}
	view := draftView{
		Tree: drawn.tree, Dirty: d.dirty(), CanUndo: len(d.undo) > 0, CanRedo: len(d.redo) > 0,
		Faults: []faultView{}, Select: selected, Notice: notice,
	}
	for _, fault := range d.faults {
		if fault.File == d.file.Name || fault.Severity == diag.Error {
			view.Faults = append(view.Faults, viewOfFault(fault))
		}
	}
	if view.Notice == "" {
		view.Notice = outcome.notice
	}
	return view, nil
}

const (
	rereadNotice = "The file changed on disk, and was read again."
	staleNotice  = "The file changed on disk, so this draft cannot be saved. Discard it to get the new text."
)

// open finds or starts the draft of a file. A draft without edits is read again if the file has changed.
func (e *editor) open(path, file string) (d *draft, notice string, err error) {
	if d = e.drafts[path]; d != nil {
		if d.checkDisk() == nil {
			return d, "", nil
		}
		if d.dirty() {
			return d, staleNotice, nil
		}
		notice = rereadNotice
	}
	if d, err = readDraft(path, file); err == nil {
		e.drafts[path] = d
	}
	return d, notice, err
}

// check loads the mods as they would be if the draft were saved.
func (e *editor) check(d *draft) {
	mods, err := e.host.loadWith(map[string][]byte{d.file.Name: d.file.Data})
	d.library, d.faults = nil, nil
	if err == nil {
		d.library, d.faults = mods.Library(), fault.List(mods.Warnings())
	} else if !errors.As(err, (*diag.List)(&d.faults)) {
		d.faults.Errorf("unreadable-file", diag.Pos{File: d.file.Name}, "%v", err)
	}
}

func (e *editor) save(ctx context.Context, d *draft) (notice string, err error) {
	if e.check(d); !d.dirty() {
		return "There is nothing to save.", nil
	}
	for _, fault := range d.faults {
		if fault.Severity == diag.Error {
			return "", conflict(fmt.Errorf("a tree with errors is not saved: %s: %s", fault.Pos, fault.Words()))
		}
	}
	if err := d.write(); err != nil {
		return "", conflict(err)
	}
	if err := e.host.reload(ctx); err != nil {
		return fmt.Sprintf("Saved %s, but the game did not reload it: %v", d.file.Name, err), nil
	}
	return fmt.Sprintf("Saved %s and reloaded it.", d.file.Name), nil
}

package studio

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/drafts"
)

// editHost is what the editor needs of the studio.
type editHost interface {
	// loaded returns the mods that the game runs.
	loaded(ctx context.Context) (*btlua.Mods, error)
	// reload loads the mods from disk into the host.
	reload(ctx context.Context) error
}

// editor serves the drafts, which all browsers share.
type editor struct {
	host  editHost
	mutex sync.Mutex
	set   *drafts.Set[stepNote]
	// running is what the game ran at the last request.
	running *btlua.Mods
	checked checkedDrafts
}

// stepNote tells where a step of undo or redo leads.
type stepNote struct {
	from, to location
}

// location is a tree, and perhaps the path of a node in it.
type location struct{ tree, path string }

func newEditor(host editHost) *editor {
	return &editor{host: host, set: drafts.NewSet[stepNote]()}
}

type draftRequest struct {
	Tree     string          `json:"tree"`
	Mod      string          `json:"mod"`
	Revision int64           `json:"revision"`
	Action   string          `json:"action"`
	Edit     json.RawMessage `json:"edit"`
}

// conflict refuses a request that was well formed.
func conflict(err error) error { return httpError{err, http.StatusConflict} }

// ServeHTTP serves GET and POST of api/draft.
func (e *editor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := draftRequest{Tree: r.URL.Query().Get("tree"), Mod: r.URL.Query().Get("mod")}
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
	view, err := e.serve(r, request)
	respond(w, view, err)
}

func (e *editor) serve(r *http.Request, request draftRequest) (draftView, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if err := e.follow(r.Context()); err != nil {
		return draftView{}, err
	}
	tree, err := e.findTree(request.Tree)
	if err != nil {
		return draftView{}, err
	}
	request.Tree = tree
	var outcome edited
	if r.Method == http.MethodPost {
		if outcome, err = e.act(r.Context(), request); err != nil {
			return draftView{}, err
		}
	}
	return e.answer(request, outcome)
}

// follow catches up with the game and the disk.
func (e *editor) follow(ctx context.Context) error {
	running, err := e.host.loaded(ctx)
	if err != nil {
		return err
	}
	e.running = running
	e.set.Follow(drafts.ReadDisk(running))
	return nil
}

// editing starts work on a tree, which is given as "mod:name".
func (e *editor) editing(tree, mod string) *editing {
	own, _, _ := strings.Cut(tree, ":")
	return &editing{files: e.set.Files(e.running), mods: e.check().mods, tree: tree, mod: cmp.Or(mod, own)}
}

func (e *editor) act(ctx context.Context, request draftRequest) (outcome edited, err error) {
	turn := func(note stepNote) stepNote {
		outcome = edited{open: note.to.tree, selected: note.to.path}
		return stepNote{from: note.to, to: note.from}
	}
	switch {
	case request.Action == "edit" && request.Edit != nil:
		return e.edit(request)
	case request.Action == "save":
		outcome.notice, err = e.save(ctx)
	case request.Action == "undo":
		err = e.set.Undo(turn)
	case request.Action == "redo":
		err = e.set.Redo(turn)
	case request.Action == "discard":
		here := location{tree: request.Tree}
		e.set.Discard(stepNote{here, here})
	default:
		return edited{}, fmt.Errorf("the action must be edit (with an edit), undo, redo, save or discard, not %.40q", request.Action)
	}
	if err != nil {
		return edited{}, conflict(err)
	}
	return outcome, nil
}

func (e *editor) edit(request draftRequest) (edited, error) {
	var edit struct{ Op, Node, Parent string }
	if err := json.Unmarshal(request.Edit, &edit); err != nil {
		return edited{}, fmt.Errorf("cannot read the edit: %w", err)
	}
	all := maps.Clone(nodeEdits)
	maps.Copy(all, keyEdits)
	if all[edit.Op] == nil {
		return edited{}, fmt.Errorf("an edit must be %s, not %.40q", strings.Join(slices.Sorted(maps.Keys(all)), ", "), edit.Op)
	}
	work := e.editing(request.Tree, request.Mod)
	outcome, err := all[edit.Op](work, request.Edit)
	if err != nil {
		return edited{}, err
	}
	e.set.Commit(work.files.Changes(), stepNote{
		from: location{cmp.Or(outcome.open, request.Tree), outcome.selected},
		to:   location{request.Tree, cmp.Or(edit.Node, edit.Parent)},
	})
	return outcome, nil
}

func (e *editor) save(ctx context.Context) (notice string, err error) {
	var names []string
	for _, p := range e.set.Pending() {
		names = append(names, p.Name)
	}
	if len(names) == 0 {
		return "There is nothing to save.", nil
	}
	if fault := firstError(e.check().faults); fault != nil {
		return "", fmt.Errorf("mods with errors are not saved: %s: %s", fault.Pos, fault.Words())
	}
	if err := e.set.Save(e.running); err != nil {
		return "", err
	}
	saved := "Saved " + strings.Join(names, ", ")
	if err := e.host.reload(ctx); err != nil {
		return fmt.Sprintf("%s, but the game did not reload it: %v", saved, err), nil
	}
	return saved + " and reloaded it.", nil
}

func firstError(faults diag.List) *diag.Fault {
	if i := slices.IndexFunc(faults, func(f diag.Fault) bool { return f.Severity == diag.Error }); i >= 0 {
		return &faults[i]
	}
	return nil
}

package studio

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/btlua/btlua"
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
	store   *drafts.Store[stepNote]
	ids     nodeIDs

	// These are shown until they no longer hold.
	storeErr, damaged, saveErr, reloadErr error
	// unreloaded is what the game ran when reloadErr came up.
	unreloaded *btlua.Mods
}

// stepNote tells where a step of undo or redo leads.
type stepNote struct {
	from, to location
	// ids are those of the tree that it leads to.
	ids savedIDs
}

// location is a tree, and perhaps the path of a node in it.
type location struct{ tree, path string }

// draftsFolder is empty if the user has no folder for settings. A cache would not do, since it may be emptied.
var draftsFolder = func() string {
	settings, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(settings, "btlua", "drafts")
}()

func newEditor(host editHost) *editor {
	set := drafts.NewSet[stepNote]()
	return &editor{
		host: host, set: set, store: drafts.NewStore(draftsFolder, set),
		ids: nodeIDs{prefix: strconv.FormatInt(set.Revision(), 36), outlines: map[string][]*outline{}},
	}
}

type draftRequest struct {
	Tree     string          `json:"tree"`
	Mod      string          `json:"mod"`
	Revision int64           `json:"revision"`
	Action   string          `json:"action"`
	Edit     json.RawMessage `json:"edit"`
	// File and Keep resolve a conflict.
	File string `json:"file"`
	Keep string `json:"keep"`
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

// result is what a request has done.
type result struct {
	edited
	change treeChange
	// saved has the files that were written or deleted.
	saved []draftFileView
}

func (e *editor) serve(r *http.Request, request draftRequest) (draftView, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	var done result
	err := e.withDrafts(r.Context(), r.Method == http.MethodPost, func() (err error) {
		if request.Tree, err = e.findTree(request.Tree); err == nil && r.Method == http.MethodPost {
			done, err = e.act(request)
		}
		return err
	})
	if err != nil {
		return draftView{}, err
	}
	if len(done.saved) > 0 {
		done.notice = e.reload(r.Context(), done.saved)
	}
	return e.answer(request, done), nil
}

// status tells a page, which asks again and again, whether its draft is still the latest.
func (e *editor) status(ctx context.Context, _ params) (any, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	err := e.withDrafts(ctx, false, func() error { return nil })
	return e.viewOfStatus(), err
}

// withDrafts catches up with the game, the disk and other studios, calls work, and stores the drafts.
func (e *editor) withDrafts(ctx context.Context, mayEdit bool, work func() error) error {
	running, err := e.host.loaded(ctx)
	if err != nil {
		return err
	}
	if e.running = running; running != e.unreloaded {
		e.reloadErr, e.unreloaded = nil, nil
	}
	e.storeErr = e.store.With(running, mayEdit, func() {
		e.set.Follow(drafts.ReadDisk(running))
		err = work()
	})
	if _, ok := errors.AsType[*drafts.DamagedError](e.storeErr); ok {
		e.damaged, e.storeErr = e.storeErr, nil
	}
	if len(e.set.Pending()) == 0 {
		e.saveErr = nil
	}
	return err
}

// editing starts work on a tree, which is given as "mod:name".
func (e *editor) editing(tree, mod string) *editing {
	own, _, _ := strings.Cut(tree, ":")
	return &editing{files: e.set.Files(e.running), mods: e.check().mods, tree: tree, mod: cmp.Or(mod, own)}
}

func (e *editor) act(request draftRequest) (done result, err error) {
	switch request.Action {
	case "edit":
		if request.Edit != nil {
			return e.edit(request)
		}
	case "save":
		return e.save()
	case "undo", "redo", "discard", "resolve":
		if done, err = e.step(request); err != nil {
			err = conflict(err)
		}
		return done, err
	}
	return result{}, fmt.Errorf("the action must be edit (with an edit), undo, redo, save, discard or resolve, not %.40q", request.Action)
}

// step carries out the actions that take edits back, none of which may take one that its user has not seen.
func (e *editor) step(request draftRequest) (done result, err error) {
	unseen := e.set.SteppedSince(request.Revision) || request.Action == "resolve" && request.Revision != e.set.Revision()
	if request.Revision != 0 && unseen {
		return result{}, fmt.Errorf("the drafts have just been changed elsewhere; look at them, and %s again", request.Action)
	}
	noteOf := func(from, to location) stepNote { return stepNote{from, to, e.outline(to.tree, request.Mod).save()} }
	turn := func(note stepNote) stepNote {
		done = result{edited: edited{open: note.to.tree, selected: note.to.path}, change: treeChange{restored: note.ids}}
		return noteOf(note.to, note.from)
	}
	here := location{tree: request.Tree}
	switch {
	case request.Action == "undo":
		err = e.set.Undo(turn)
	case request.Action == "redo":
		err = e.set.Redo(turn)
	case request.Action == "discard":
		e.set.Discard(noteOf(here, here))
	case request.Keep == "draft" || request.Keep == "disk":
		err = e.set.Resolve(request.File, request.Keep == "draft", noteOf(here, here))
	default:
		err = fmt.Errorf("keep must be draft or disk, not %.40q", request.Keep)
	}
	return done, err
}

// outline returns that of a tree as it is now.
func (e *editor) outline(tree, mod string) *outline {
	checked := e.check()
	if checked.outlines[tree] == nil {
		checked.outlines[tree] = e.ids.stamp(e.editing(tree, mod).drawAnyway(checked.faults), e.set.Revision(), treeChange{})
	}
	return checked.outlines[tree]
}

func (e *editor) edit(request draftRequest) (result, error) {
	var target editTarget
	if err := json.Unmarshal(request.Edit, &target); err != nil {
		return result{}, fmt.Errorf("cannot read the edit: %w", err)
	}
	all := maps.Clone(nodeEdits)
	maps.Copy(all, keyEdits)
	if all[target.Op] == nil {
		return result{}, fmt.Errorf("an edit must be %s, not %.40q", strings.Join(slices.Sorted(maps.Keys(all)), ", "), target.Op)
	}
	work, now := e.editing(request.Tree, request.Mod), e.outline(request.Tree, request.Mod)
	// Keys and trees go by their names, which mean the same in any revision.
	if target.Node != "" || target.Parent != "" {
		planned := e.ids.at(request.Tree, cmp.Or(request.Revision, e.set.Revision()))
		err := target.retarget(planned, now, work.mods.Library().Types())
		if err == nil {
			request.Edit, err = target.writeTo(request.Edit)
		}
		if err != nil {
			return result{}, err
		}
	}
	outcome, err := all[target.Op](work, request.Edit)
	if err != nil {
		return result{}, err
	}
	shown := cmp.Or(outcome.open, request.Tree)
	e.set.Commit(work.files.Changes(), stepNote{
		from: location{shown, outcome.selected},
		to:   location{request.Tree, cmp.Or(target.Node, target.Parent)},
		ids:  now.save(),
	})
	done := result{edited: outcome}
	if shown == request.Tree && len(work.files.Changes()) > 0 {
		done.change = treeChange{op: target.Op, node: target.Node, parent: target.Parent, selected: outcome.selected}
	}
	return done, nil
}

func (e *editor) save() (done result, err error) {
	for _, p := range e.set.Pending() {
		if p.Conflict {
			return result{}, conflict(fmt.Errorf("nothing was saved, because %s has also changed on disk; compare the two, and choose", p.Name))
		}
	}
	if done.saved = e.viewOfFiles(); len(done.saved) == 0 {
		return result{edited: edited{notice: "There is nothing to save."}}, nil
	}
	if fault := e.check().blocking; fault != nil {
		return result{}, conflict(fmt.Errorf("mods with errors are not saved: %s: %s", fault.Pos, fault.Words()))
	}
	if e.saveErr = e.set.Save(e.running); e.saveErr != nil {
		return result{}, conflict(e.saveErr)
	}
	return done, nil
}

// reload gives the game the saved files, and tells how that went.
func (e *editor) reload(ctx context.Context, saved []draftFileView) (notice string) {
	var written, deleted []string
	for _, file := range saved {
		if file.State == "deleted" {
			deleted = append(deleted, file.Name)
		} else {
			written = append(written, file.Name)
		}
	}
	if len(written) > 0 {
		notice = "Saved " + strings.Join(written, ", ") + ". "
	}
	if len(deleted) > 0 {
		notice += "Deleted " + strings.Join(deleted, ", ") + ". "
	}
	// The files are written, so the game should have them even if the page has gone.
	if e.reloadErr, e.unreloaded = e.host.reload(context.WithoutCancel(ctx)), e.running; e.reloadErr != nil {
		return notice + "The game did not reload the mods: " + firstCause(e.reloadErr)
	}
	return notice + "The game has reloaded the mods."
}

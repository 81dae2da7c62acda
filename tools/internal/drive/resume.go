package drive

import (
	"cmp"

	"github.com/btlua/btlua"
)

// Past is where a run comes from if it is not a new one: a save or a recording.
type Past struct {
	Save      []byte
	Recording *btlua.Recording
	// Scene is the scene's full name, or empty if the run had none.
	Scene string
	// Title stands in for that.
	Title string
	// Frame is the frame after which the run goes on.
	Frame int64
}

// HasScene tells whether the run has a world, and agents that go by their pawns' names.
func (p Plan) HasScene() bool { return p.Scene != nil || p.Past.Scene != "" }

// Title gives the full name of the scene or the tree.
func (p Plan) Title() string {
	switch {
	case p.Scene != nil:
		return p.Scene.String()
	case p.Tree != nil:
		return p.Tree.String()
	}
	return cmp.Or(p.Past.Scene, p.Past.Title)
}

// begin makes the host.
func (r *Run) begin(mods *btlua.Mods, b btlua.Beginning) (err error) {
	switch b.Save = r.plan.Past.Save; {
	case r.plan.Past.Recording != nil:
		if r.replay, err = mods.Replay(r.plan.Past.Recording, b.Options); err == nil {
			r.Host = r.replay.Host
		}
	case r.plan.Record:
		r.Host, err = mods.Record(b)
	default:
		r.Host, err = backend.Begin(mods, b)
	}
	return err
}

// Difference returns the error of a replay that has left its recording.
func (r *Run) Difference() error {
	if r.replay == nil {
		return nil
	}
	return r.replay.Err()
}

package bindings

import (
	"github.com/btlua/btlua/internal/wire"
)

// A save has the auditor's state, so that a restored run stops a hoarder when the unbroken one does,
// and so that saving and restoring again and again never puts an audit off.

// maxSavedBytes keeps sums of a forged save's counts from overflowing.
const maxSavedBytes = 1 << 44

func writeBytes(w *wire.Writer, counts ...*int64) {
	for _, count := range counts {
		w.Int(min(max(*count, -maxSavedBytes), maxSavedBytes))
	}
}

func readBytes(r *wire.Reader, counts ...*int64) {
	for _, count := range counts {
		*count = r.Between(-maxSavedBytes, maxSavedBytes)
	}
}

func (a *auditor) counts() []*int64 {
	s := &a.survey
	return []*int64{&a.headroom, &a.boards.tolerated, &s.startAt, &s.expected, &s.began, &s.kept, &s.room, &s.slack}
}

func (rt *runtime) writeAuditor(w *wire.Writer) {
	rt.survey.finish()
	w.Bool(rt.survey.begun)
	writeBytes(w, rt.counts()...)
	wire.WriteList(w, rt.modOrder, func(m *modState) {
		w.Text(m.name)
		writeBytes(w, &m.tolerated)
	})
}

// readAuditor returns what to call once the agents are there, and the libraries have run again.
func (rt *runtime) readAuditor(r *wire.Reader) (resume func()) {
	var saved auditor
	saved.survey.begun = r.Bool()
	readBytes(r, saved.counts()...)
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		if name, tolerated := r.Text(), r.Between(0, maxSavedBytes); rt.mods[name] != nil {
			rt.mods[name].tolerated = tolerated
		}
	}
	return func() {
		rt.headroom, rt.boards, rt.survey = saved.headroom, saved.boards, saved.survey
		least := rt.mayKeepBy(rt.scripts.options.Limits)
		for _, m := range rt.modOrder {
			least = min(least, rt.mayKeepBy(m.limits))
		}
		// The limits may be lower now, or the save forged.
		if s := &rt.survey; max(rt.headroom, s.room, s.slack, s.began) > least || s.startAt < 0 || s.begun && s.began < rt.headroom {
			rt.headroom = min(rt.headroom, slackOf(least))
			rt.planSurvey(least)
		}
	}
}

package bindings

import (
	"math"
	"slices"

	"github.com/btlua/btlua/internal/lua/sandbox"
)

// A survey spreads the measuring of an audit over many callbacks. It takes a snapshot when half of
// the headroom is used, and its result is looked at when all is. If no account can be over its limit
// by then, there is no audit. So only an audit ever blames anyone.
//
// Neither the result nor its moment depends on the pace of the measuring, so a save may hurry that.
type survey struct {
	// startAt is the headroom below which the snapshot is taken.
	startAt int64
	// expected is the most that it can find, which sets the pace.
	expected int64
	// begun is set from the snapshot until the result is used. began is the headroom at the snapshot.
	begun bool
	began int64

	// These are set while it measures. paced is the headroom at the last step.
	snapshot *sandbox.Snapshot
	accounts []surveyed
	paced    int64

	// The result: the bytes of all accounts, and the least room and slack that any had.
	kept, room, slack int64
}

type surveyed struct{ kept, limit int64 }

// surveyedPerInstruction has a survey end soon among scripts that allocate little, since writes
// are slower while it measures.
const surveyedPerInstruction = 4

// planSurvey follows each setting of the headroom.
func (rt *runtime) planSurvey(kept int64) {
	if rt.survey.snapshot != nil {
		rt.survey.snapshot.Drop()
	}
	rt.survey = survey{startAt: max(rt.headroom/2, 0), expected: kept + max(rt.headroom/2, 0)}
}

// watchMemory follows a callback that has taken so many instructions, once the headroom is below startAt.
func (rt *runtime) watchMemory(instructions int64) {
	switch s := &rt.survey; {
	case rt.headroom < 0:
		if !s.begun || !rt.endSurvey() {
			rt.planSurvey(rt.audit())
		}
	case s.snapshot != nil:
		share := float64(s.paced-rt.headroom) / float64(s.began+1)
		if s.paced = rt.headroom; s.snapshot.Advance(int64(share*float64(s.expected)) + instructions*surveyedPerInstruction) {
			s.finish()
		}
	case !s.begun && !rt.replaysVersion1():
		rt.beginSurvey()
	}
}

func (rt *runtime) beginSurvey() {
	rt.spawned.recount(rt.host)
	rt.all = slices.DeleteFunc(rt.all, func(n *node) bool { return n.removed })
	s := &rt.survey
	s.begun, s.began, s.paced = true, rt.headroom, rt.headroom
	s.snapshot, s.accounts = rt.vm.NewSnapshot(), make([]surveyed, len(rt.modOrder)+1)
	open := func(i int) *surveyed {
		s.snapshot.Into(&s.accounts[i].kept)
		return &s.accounts[i]
	}
	for i, m := range rt.modOrder {
		a := open(i)
		a.kept, a.limit = rt.weighMod(s.snapshot, m), rt.mayKeepBy(m.limits)
	}
	for _, n := range rt.all {
		a := open(n.class.mod.order)
		a.kept += n.weigh(s.snapshot)
	}
	boards := open(len(rt.modOrder))
	copied, objects := rt.weighBoards(s.snapshot)
	boards.kept, boards.limit = copied+objects, rt.mayKeepBy(rt.scripts.options.Limits)
}

// finish does the measuring that is left, if any.
func (s *survey) finish() {
	if s.snapshot == nil {
		return
	}
	s.snapshot.Finish()
	s.room, s.slack = math.MaxInt64, math.MaxInt64
	for _, a := range s.accounts {
		s.kept, s.room, s.slack = s.kept+a.kept, min(s.room, a.limit-a.kept), min(s.slack, slackOf(a.limit))
	}
	s.snapshot, s.accounts = nil, nil
}

// endSurvey returns false if an audit is needed.
func (rt *runtime) endSurvey() bool {
	s := &rt.survey
	s.finish()
	allocated := s.began - rt.headroom
	if allocated > s.room {
		return false
	}
	rt.boards.tolerated = 0
	for _, m := range rt.modOrder {
		m.tolerated = 0
	}
	rt.forgetAllocations()
	rt.headroom = max(s.room-allocated, s.slack)
	rt.planSurvey(s.kept + allocated)
	return true
}

package bindings

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// auditor enforces the cap on what scripts keep. Nothing can be kept that was not
// allocated, so it measures only once enough has been allocated to pass the cap.
// An audit does that at once, and a survey that finds room to spare takes its place.
type auditor struct {
	// headroom is how many bytes may be allocated before the next audit.
	headroom int64
	survey   survey
	// all lists the nodes oldest first, so that an audit always blames the same one.
	all []*node
	// boards is the account of all keys and messages, whichever mod wrote them.
	boards  account
	spawned spawned
}

// account tracks the memory that one mod keeps, or that all blackboards do.
type account struct {
	// tolerated is what was kept at the last overrun. Memory that a quarantine
	// cannot free must not be blamed on the next node that allocates.
	tolerated int64
	// loaded is at least what the mod's files have kept as they loaded.
	loaded int64
	// workLimit is the mod's budget for the frame. Removing agents does not lower it,
	// since their work in this frame is already counted.
	workLimit int64
	// totals is for an operator, who may have switched the mod off.
	totals Usage
	off    bool
}

func (rt *runtime) enlist(n *node) {
	if len(rt.all) > 2*len(rt.nodes)+64 {
		rt.all = slices.DeleteFunc(rt.all, func(n *node) bool { return n.removed })
	}
	rt.all = append(rt.all, n)
}

// noteWritten counts bytes that the running node has copied for a key or a message.
func (rt *runtime) noteWritten(bytes int64) {
	if w := rt.wrapsByName[rt.vm.Payer()]; w != nil {
		w.allocated += bytes
		rt.headroom -= bytes
	} else if n := rt.call.node; n != nil {
		n.written += bytes
		rt.headroom -= bytes
	}
}

// scale is a sandbox.Sizer or a sandbox.Snapshot.
type scale interface {
	Weigh(lua.LValue) int64
	WeighText(string) int64
	WeighEnv(*sandbox.Env) int64
	WeighSuspended(*sandbox.Suspended) int64
}

// mayKeepBy returns the limit on kept memory. The spawned agents must have been recounted.
func (rt *runtime) mayKeepBy(l Limits) int64 {
	return keptLimit(l, rt.host.Len()-len(rt.spawned.ids), len(rt.spawned.ids))
}

// slackOf is how far an account may pass its limit unnoticed. It keeps audits from following each other closely.
func slackOf(limit int64) int64 { return limit / 8 }

// audit returns the bytes that all accounts keep.
func (rt *runtime) audit() (kept int64) {
	rt.spawned.recount(rt.host)
	rt.all = slices.DeleteFunc(rt.all, func(n *node) bool { return n.removed })
	sizer := sandbox.NewSizer()
	common, inNodes := map[*modState]int64{}, map[*modState]int64{}
	for _, m := range rt.modOrder {
		common[m] = rt.weighMod(sizer, m)
	}
	held := make([]int64, len(rt.all))
	for i, n := range rt.all {
		held[i] = n.weigh(sizer)
		inNodes[n.class.mod] += held[i]
	}

	rt.headroom = rt.mayKeepBy(rt.scripts.options.Limits)
	for _, m := range rt.modOrder {
		limit := rt.mayKeepBy(m.limits)
		for i := 0; i < len(rt.all) && common[m]+inNodes[m] > limit; i++ {
			if n := rt.all[i]; n.class.mod == m && n.barred() && !m.off {
				n.release()
				inNodes[m] -= held[i]
			}
		}
		share := func(i int) int64 { return rt.all[i].allocated }
		if inNodes[m] > common[m] {
			share = func(i int) int64 {
				if rt.all[i].class.mod != m {
					return 0
				}
				return held[i]
			}
		}
		rt.judge(&m.account, fmt.Sprintf("the mod %q keeps", m.name), common[m]+inNodes[m], limit, share)
		kept += common[m] + inNodes[m]
	}
	copied, objects := rt.weighBoards(sizer)
	rt.judge(&rt.boards, "keys and messages hold", copied+objects, rt.mayKeepBy(rt.scripts.options.Limits), func(i int) int64 {
		if objects > copied { // an object is not copied, and can grow after it was written
			return rt.all[i].allocated
		}
		return rt.all[i].written
	})
	rt.forgetAllocations()
	return kept + copied + objects
}

// forgetAllocations ends an audit or a survey.
func (rt *runtime) forgetAllocations() {
	for _, w := range rt.wraps {
		w.allocated, w.last = 0, nil
	}
	for _, n := range rt.all {
		n.allocated, n.written = 0, 0
		if n.class.mod.tolerated+rt.boards.tolerated > 0 && n.barred() && !n.class.mod.off {
			n.release()
		}
	}
}

// release frees what a quarantined node keeps. Should the quarantine end, the node begins anew.
func (n *node) release() {
	n.rt.vm.Clear(&n.self)
	n.begun = n.class.kind >= generator
	for _, w := range n.waits {
		w.suspended.Drop()
	}
}

// judge quarantines the node or class with the greatest share in an account that is over
// the limit. If the account still grows after that, the next culprit's whole mod is quarantined.
func (rt *runtime) judge(a *account, who string, kept, limit int64, share func(node int) int64) {
	slack := slackOf(limit)
	rt.headroom = min(rt.headroom, max(limit-kept, slack))
	if kept <= limit {
		a.tolerated = 0
	} else if !rt.replaysVersion1() { // what has been freed is not tolerated again, nor what a forged save claims
		a.tolerated = min(a.tolerated, kept)
	}
	if kept <= limit || kept <= a.tolerated+slack {
		return
	}
	culprit, r := rt.culprit(share)
	if w := rt.hoardingWrap(a, culprit); w != nil {
		if r = ofClass; a.tolerated > 0 {
			r = ofMod
		}
		a.tolerated = kept
		w.last.quarantineWrap(w, r, failureAt("overrun", w.pos, "%s hoards memory: %s %d MiB, and the limit is %d MiB", w, who, kept>>20, limit>>20))
		return
	}
	if culprit == nil { // those that hold the most are quarantined already, so another is adding to it
		if culprit, r = rt.culprit(func(i int) int64 { return rt.all[i].allocated + rt.all[i].written }); culprit == nil {
			return
		}
	}
	if a.tolerated > 0 {
		r = ofMod
	}
	a.tolerated = kept
	c := culprit.class
	culprit.quarantine(r, failureAt("overrun", c.placeOf(c.lastAllocated), "%s hoards memory: %s %d MiB, and the limit is %d MiB", c.name, who, kept>>20, limit>>20))
}

// culprit returns the node with the greatest share in the class with the greatest
// share, and whether that node alone is to blame.
func (rt *runtime) culprit(share func(node int) int64) (*node, scope) {
	byClass := make([]int64, len(rt.classes))
	for i, n := range rt.all {
		if !n.barred() {
			byClass[n.class.index] += share(i)
		}
	}
	total := slices.Max(append(byClass, 0))
	var worst *node
	var largest int64
	for i, n := range rt.all {
		if byClass[n.class.index] == total && !n.barred() && share(i) > largest {
			worst, largest = n, share(i)
		}
	}
	if largest > total/2 {
		return worst, ofNode
	}
	return worst, ofClass
}

// weighMod measures what a mod keeps outside its nodes.
func (rt *runtime) weighMod(sizer scale, m *modState) int64 {
	bytes := sizer.WeighEnv(m.env) + sizer.Weigh(m.bt)
	for _, value := range m.required {
		bytes += sizer.Weigh(value)
	}
	for _, w := range rt.wraps {
		if w.mod == m {
			bytes += sizer.Weigh(w.fn)
		}
	}
	for _, c := range rt.classes {
		if c.mod != m {
			continue
		}
		bytes += sizer.Weigh(c.table)
		for _, fn := range slices.Concat(c.plain[:], c.withPawn[:]) {
			bytes += sizer.Weigh(fn)
		}
		for _, ch := range c.chains {
			bytes += sizer.Weigh(ch.wrapped[0]) + sizer.Weigh(ch.wrapped[1])
		}
		for _, p := range c.params {
			bytes += int64(p.Default.Size() + len(p.Doc))
		}
	}
	return bytes
}

func (n *node) weigh(sizer scale) (bytes int64) {
	if !sandbox.Empty(&n.self) {
		bytes = sizer.Weigh(&n.self)
	}
	for _, w := range n.waits {
		bytes += sizer.WeighSuspended(w.suspended)
	}
	return bytes
}

func (rt *runtime) weighBoards(sizer scale) (bytes, objects int64) {
	seen := map[*blackboard.Data]bool{}
	for v := range backend.Held(rt.host) {
		switch v.Type() {
		case blackboard.String, blackboard.Class:
			bytes += sizer.WeighText(v.Text())
		case blackboard.Object:
			object, _ := v.Object().(lua.LValue)
			objects += sizer.Weigh(object)
		case blackboard.Table:
			if !seen[v.Data()] {
				seen[v.Data()] = true
				bytes += int64(v.Size())
			}
		default:
			bytes += int64(v.Size())
		}
	}
	return bytes, objects
}

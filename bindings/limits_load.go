package bindings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/internal/lua/sandbox"
)

// minKeptByAll is the least that all mods together may keep as they load.
const minKeptByAll = 256 << 20

// allowance is what a mod's source grants it.
type allowance struct {
	limits Limits
	// optionalSource names the source, if that can be left out.
	optionalSource string
}

// loadAccount tracks what the mods of one load use together.
type loadAccount struct {
	// maxKept bounds what they keep, and mayKeep is what they may allocate before that is measured.
	maxKept, mayKeep int64
	// workOf counts the instructions of each optional source. overran has those that are past hope.
	workOf  map[string]int64
	overran map[string]bool
	// abandoned is set once the mods keep too much, and no more files run.
	abandoned bool
}

// Abandoned tells that loading stopped short, so that classes of faultless mods may be missing.
func (s *Scripts) Abandoned() bool { return s.abandoned }

func (rt *runtime) beginLoading() {
	rt.loadAccount = loadAccount{maxKept: minKeptByAll, workOf: map[string]int64{}, overran: map[string]bool{}}
	rt.vm.LimitsOf = nil
	for _, m := range rt.scripts.mods {
		kept := keptLimit(m.limits, 0, 0)
		rt.maxKept, rt.headroom = max(rt.maxKept, kept, 2*kept), min(rt.headroom, kept) // twice may overflow
		if m.limits != rt.scripts.options.Limits {
			rt.vm.LimitsOf = rt.limitsOfPayer
		}
	}
	rt.mayKeep = rt.maxKept
	rt.planSurvey(rt.survey.expected - rt.survey.startAt) // the limits may have changed
}

// limitsOfPayer returns those of the mod whose wrap or node is about to run.
func (rt *runtime) limitsOfPayer(payer string) sandbox.Limits {
	if w := rt.wrapsByName[payer]; w != nil {
		return limitsOfCalls(w.mod.limits)
	}
	if n := rt.call.node; n != nil {
		return limitsOfCalls(n.class.mod.limits)
	}
	return limitsOfCalls(rt.scripts.options.Limits)
}

// runFile runs one of a mod's node files, within the limits.
func (rt *runtime) runFile(m *modState, chunk *sandbox.Chunk) *sandbox.Error {
	if rt.abandoned || rt.overran[m.optionalSource] {
		return nil
	}
	rt.vm.SetLimits(limitsOfCalls(m.limits))
	defer rt.vm.SetLimits(limitsOfCalls(rt.scripts.options.Limits))
	_, err := m.env.Run(chunk)
	if over := rt.afterLoading(m, chunk); over != nil && (err == nil || !err.Overrun) {
		err = over
	}
	if err != nil && err.Overrun && m.optionalSource != "" {
		rt.overran[m.optionalSource] = true
	}
	if rt.mayKeep < 0 {
		return cmp.Or(rt.weighLoad(), err)
	}
	return err
}

// afterLoading counts what a file has cost, and returns an overrun if the mod's
// files together have taken too much.
func (rt *runtime) afterLoading(m *modState, chunk *sandbox.Chunk) *sandbox.Error {
	limits, spent := m.limits, rt.vm.Spent()
	maxWork, maxKept := frameLimit(limits, 0), keptLimit(limits, 0, 0)
	m.work, m.workFrame = m.work+spent.Instructions, -1
	m.loaded += spent.Bytes
	rt.headroom -= spent.Bytes
	rt.mayKeep -= spent.Bytes
	message := ""
	if m.work > maxWork {
		message = fmt.Sprintf("the mod's files together exceeded the budget of %d instructions", maxWork)
	} else if rt.workOf[m.optionalSource] += spent.Instructions; m.optionalSource != "" && rt.workOf[m.optionalSource] > maxWork {
		message = fmt.Sprintf("the files of the source's mods together exceeded the budget of %d instructions", maxWork)
	} else if m.loaded > maxKept {
		if m.loaded = rt.weighMod(sandbox.NewSizer(), m); m.loaded > maxKept {
			message = fmt.Sprintf("the mod keeps %d MiB after loading this file, and may keep %d MiB", m.loaded>>20, maxKept>>20)
		}
	}
	if message == "" {
		return nil
	}
	return &sandbox.Error{File: chunk.Name(), Line: 1, Code: "overrun", Message: message, Overrun: true}
}

// weighLoad abandons the load if the mods keep too much together. It blames the optional source
// that keeps most, or else the mod that does.
func (rt *runtime) weighLoad() *sandbox.Error {
	sizer, kept, bySource := sandbox.NewSizer(), map[*modState]int64{}, map[string]int64{}
	var total int64
	for _, m := range rt.modOrder {
		if kept[m] = rt.weighMod(sizer, m); m.optionalSource != "" {
			bySource[m.optionalSource] += kept[m]
		}
		total += kept[m]
	}
	if rt.mayKeep = max(rt.maxKept-total, rt.maxKept/8); total <= rt.maxKept { // so that measurings do not follow each other closely
		return nil
	}
	rt.abandoned = true
	scripted := slices.DeleteFunc(slices.Clone(rt.modOrder), func(m *modState) bool { return len(m.nodes) == 0 })
	hog := slices.MaxFunc(scripted, func(a, b *modState) int {
		return cmp.Or(cmp.Compare(bySource[a.optionalSource], bySource[b.optionalSource]), cmp.Compare(kept[a], kept[b]))
	})
	return &sandbox.Error{
		File: hog.nodes[0].Name(), Line: 1, Code: "limit", Overrun: true,
		Message: fmt.Sprintf("the mods together keep more than %d MiB as they load, which is the limit, and the mod %q keeps %d MiB of that", rt.maxKept>>20, hog.name, kept[hog]>>20),
	}
}

package host

import (
	"slices"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// maxAbortSeconds is how many simulated seconds a latent abort may last.
const maxAbortSeconds = 30

var (
	errAbortTooLong = fault.New("stuck-abort", "the abort has lasted over %d seconds, so it is ended by force; call FinishAbort sooner", maxAbortSeconds)
	errAbortEndless = fault.New("stuck-abort", "nothing could ever end this abort, so it is ended now; return true from ReceiveAbort, or call FinishAbort")
)

func (a *Agent) startTask(t *site) {
	if a.is(t, isAborting) { // a main task that is picked again cannot wait for its abort
		a.finish(t, Aborted)
	}
	for _, s := range t.services {
		a.switchOn(s)
	}
	for _, s := range t.services {
		a.tickAttachment(s)
	}
	a.task = t
	a.beginRun(t)
	flags := &a.flags[a.shape.pos(t)]
	*flags = *flags&^isAside | isRunning
	if t.timer != none {
		*a.timerOf(t) = timer{}
	}
	if a.traced {
		a.emitStart(t)
	}
	if a.monitored() {
		a.tell(Decision{Kind: Started, Node: t.node})
	}
	status := Running
	switch {
	case t.hooks.Execute != nil:
		status = t.hooks.Execute(Context{agent: a, site: t})
	case t.form != formHooks:
		status = a.startSubtree(t)
	case t.hooks.Tick == nil:
		status = Failed
	}
	switch {
	case status != Running && a.is(t, isRunning):
		a.finishInstant(t, status)
	case a.is(t, isRunning):
		a.watch(t)
		if t.main {
			a.setAside(t)
		}
	}
}

// finishInstant ends a task within its start, which is the last step of a commit.
func (a *Agent) finishInstant(t *site, result Status) {
	if result != Succeeded {
		result = Failed
	}
	a.endTask(t, result)
	if len(a.host.queue) > 0 {
		a.fileRequest(taskEnded, t, result)
		return
	}
	// With nothing queued ahead of it, the request would be accepted as it is.
	a.pending = request{why: taskEnded, result: result, origin: a.shape.pos(t), limit: noLimit, anchor: t.parent, by: t}
}

func (a *Agent) tickTask(t *site) {
	if t.timer == none || !a.is(t, isActive) || a.paused {
		return
	}
	c, clock := Context{agent: a, site: t}, a.timerOf(t)
	clock.advance(1)
	if a.awaitIsDue(t) {
		a.conclude(t, a.callAwait(t))
		clock = a.timerOf(t) // a hook can grow the agent; see comingKey
	}
	if clock.takeAlarm() && a.is(t, isActive) {
		a.conclude(t, t.hooks.Alarm(c))
		clock = a.timerOf(t)
	}
	if clock.left() <= 0 && t.hooks.Tick != nil && a.is(t, isActive) {
		a.conclude(t, t.hooks.Tick(c, clock.takeGap()/a.host.hz))
	}
	if !a.is(t, isAborting) {
		return
	}
	if a.host.frame-int64(a.timerOf(t)[timerAborted]) > maxAbortSeconds*int64(a.host.options.Hz) {
		c.Error(errAbortTooLong)
		a.finish(t, Aborted)
	}
	a.endStuckAbort(t)
}

// abort begins the abort of a running task, for a plan or else for a stop.
func (a *Agent) abort(t *site, p *plan) {
	flags := &a.flags[a.shape.pos(t)]
	*flags = *flags&^(isRunning|isAwaiting|isPrompted) | isAborting
	a.cancelCalls(t)
	if a.traced {
		a.emitAbort(t, p)
	}
	if t.hooks.Abort == nil {
		a.finish(t, Aborted)
		return
	}
	clock := a.timerOf(t)
	clock[timerAlarm], clock[timerAborted] = 0, uint64(a.host.frame)
	a.conclude(t, t.hooks.Abort(Context{agent: a, site: t}))
	a.endStuckAbort(t)
}

// endStuckAbort ends an abort that no hook will be called to end.
func (a *Agent) endStuckAbort(t *site) {
	if a.flags[a.shape.pos(t)]&(isAborting|isAwaiting) == isAborting && t.hooks.Tick == nil && t.hooks.KeyChanged == nil &&
		(t.hooks.Message == nil || t.hooks.hearsOnlyUntilAlarm) && a.timerOf(t)[timerAlarm] == 0 && !a.hasCall(t) {
		Context{agent: a, site: t}.Warn(errAbortEndless)
		a.finish(t, Aborted)
	}
}

// conclude acts on the status that a task's hook gave.
func (a *Agent) conclude(t *site, status Status) {
	switch {
	case status == Running || !a.is(t, isActive):
	case a.host.caller != nil:
		a.finishSoon(t, status)
	case a.is(t, isAborting):
		a.finish(t, Aborted)
	case status == Succeeded:
		a.finish(t, Succeeded)
	default:
		a.finish(t, Failed)
	}
}

// finishSoon ends a task as soon as no hook is running. The last result wins.
func (a *Agent) finishSoon(t *site, result Status) {
	h := a.host
	if h.caller == nil {
		a.conclude(t, result)
		return
	}
	for i := range h.finishes {
		if h.finishes[i].task == t {
			h.finishes[i].result = result
			return
		}
	}
	h.finishes = append(h.finishes, finishing{t, result})
}

// Finish ends a running task with Succeeded or Failed, or its abort with
// Aborted; at any other time it is ignored. Called from a hook, it takes effect
// when that returns. A game may keep the Context and call it between frames.
func (c Context) Finish(result Status) {
	a, needs := c.agent, isRunning
	if result == Aborted {
		needs = isAborting
	}
	if t := c.present(); result != Running && t != nil && a.is(t, needs) && t.form == formHooks {
		c.reportIf(a.act(job{kind: jobFinish, site: t, run: c.run, result: result}))
	}
}

func (a *Agent) finish(t *site, result Status) {
	if a.is(t, isAside) {
		a.finishMain(t, result)
		return
	}
	a.endTask(t, result)
	if result != Aborted {
		a.fileRequest(taskEnded, t, result)
	}
}

func (a *Agent) endTask(t *site, result Status) {
	flags := &a.flags[a.shape.pos(t)]
	*flags = *flags&isAside | siteFlags(result)<<resultShift
	a.unwatch(t)
	a.cancelCalls(t)
	if a.traced {
		a.emitResult(trace.TaskFinish, t, result)
	}
	if a.monitored() {
		a.tell(Decision{Kind: Ended, Node: t.node, Result: result})
	}
	if t.hooks.Finished != nil && !a.removed {
		t.hooks.Finished(Context{agent: a, site: t}, result)
	}
}

// delayed tells whether a parallel lets its background end its pass.
func (a *Agent) delayed(c *site) bool { return c.option.Text(Context{agent: a, site: c}) == "delayed" }

func (a *Agent) mainRefused(c *site) bool { return a.store.Words[a.link(c, linkRefused)] != 0 }

func (a *Agent) lastResult(t *site) Status { return Status(a.flags[a.shape.pos(t)] >> resultShift & 3) }

func (a *Agent) chooseInParallel(p *plan, c, previous *site) *site {
	choseBefore := c.seenIn == p.serial
	c.seenIn = p.serial
	var next *site
	switch main, background := c.children[0], c.children[1]; {
	case previous == nil:
		return main
	case p.jumps() && !p.landed || a.mainRefused(c):
	case a.is(main, isRunning):
		next = background
	case previous == main && !a.is(main, isAside) && a.lastResult(main) == Succeeded && a.delayed(c):
		next = background // after an instant main task it runs once
	default:
		next = a.takeRepeat(c)
	}
	if next == previous && choseBefore {
		p.postponed, p.circled = true, c // going round in circles: try again in the next frame
	}
	return next
}

// leaveParallel makes the main task's result the parallel's, or else marks the
// task to be aborted.
func (a *Agent) leaveParallel(p *plan, c *site) {
	switch main := c.children[0]; {
	case a.is(main, isRunning):
		a.mark(p, main, markAbort)
	case a.mainRefused(c):
		p.carried = Failed
	default:
		p.carried = a.lastResult(main)
	}
}

// setAside lets a main task run on while the flow goes to the background.
func (a *Agent) setAside(t *site) {
	a.flags[a.shape.pos(t)] |= isAside
	rare := a.more()
	at := len(rare.mains)
	for at > 0 && a.shape.begin(rare.mains[at-1].place) > a.shape.begin(t.place) {
		at--
	}
	rare.mains = slices.Insert(rare.mains, at, t)
	a.fileRequest(taskEnded, t, Succeeded)
}

// finishMain ends a main task that was set aside.
func (a *Agent) finishMain(t *site, result Status) {
	a.flags[a.shape.pos(t)] &^= isActive
	for _, d := range t.decorators {
		if d.hooks.Leave != nil {
			d.hooks.Leave(Context{agent: a, site: d}, result)
		}
	}
	a.rare.mains = slices.DeleteFunc(a.rare.mains, func(other *site) bool { return other == t })
	a.endTask(t, result)
	if c := t.parent; result != Aborted && a.store.Words[a.link(c, linkRepeat)] == 0 && !a.delayed(c) {
		a.fileRequest(taskEnded, t, result)
	}
}

// startSubtree is the Execute of RunBehavior and RunBehaviorDynamic.
func (a *Agent) startSubtree(t *site) Status {
	level := t.sub
	if level == nil {
		var err error
		if level, err = a.dynamicPlace(t); err != nil {
			Context{agent: a, site: t}.Error(err)
		}
		if level == nil {
			return Failed
		}
		a.warnOfRootDecorators(level)
	}
	a.startLevel(level)
	return Running
}

// dynamicPlace returns the place that a dynamic subtree task is to run, if any.
func (a *Agent) dynamicPlace(t *site) (*place, error) {
	tree, err := a.dynamicTree(t)
	if tree == nil {
		return nil, err
	}
	levels := tree.levels
	for outer := t; outer != nil; outer = outer.place.task {
		if levels++; outer.place.tree == tree {
			return nil, fault.New("cycle", "the tree %q is running already, so it cannot also be a subtree", tree.Name)
		}
	}
	if levels-1 > ast.MaxLevels {
		return nil, fault.New("limit", "subtrees are nested more than %d deep, which is the limit", ast.MaxLevels)
	}
	return a.placeFor(t, tree)
}

func (a *Agent) dynamicTree(t *site) (*Tree, error) {
	c, n := Context{agent: a, site: t}, t.node
	if a.rare != nil {
		if tree, _ := findTag(a.rare.subtrees, n.Arg("tag").Text(c)); tree != nil {
			return tree, nil
		}
	}
	if name := n.Arg("tree"); name.Key != nil && name.Text(c) != "" {
		return a.host.library.Tree(n.Mod, name.Text(c))
	}
	return n.Subtree, nil
}

// SetDynamicSubtree sets the tree of every RunBehaviorDynamic with that tag; nil
// goes back to each one's default. One that is running another tree is aborted
// and started again.
func (a *Agent) SetDynamicSubtree(tag string, tree *Tree) error {
	if a == nil {
		return errNoAgent
	}
	if tree != nil {
		if err := a.host.checkTree(tree); err != nil {
			return err
		}
	}
	// Adding the tag now lets the caller hear of the limit.
	old, _ := findTag(a.more().subtrees, tag)
	if err := setTag(&a.rare.subtrees, tag, old); err != nil {
		return err
	}
	return a.act(job{kind: jobSetSubtree, tree: tree, message: &message{name: tag}})
}

func (a *Agent) setSubtree(tag string, tree *Tree) {
	_ = setTag(&a.more().subtrees, tag, tree) // the tag is there already
	var outermost *site
	for p := a.level; p != nil && p.task != nil; p = p.task.place {
		if t := p.task; t.form == formDynamicSubtree && t.node.Arg("tag").Text(Context{agent: a, site: t}) == tag && a.runsOtherTree(t) {
			outermost = t
		}
	}
	if outermost != nil {
		a.swapSubtree(outermost)
	}
}

// runsOtherTree tells whether a dynamic subtree task is running, and would run
// another tree if it started now.
func (a *Agent) runsOtherTree(t *site) bool {
	for p := a.level; p != nil && p.task != nil; p = p.task.place {
		if p.task == t {
			wanted, _ := a.dynamicTree(t)
			return a.is(t, isRunning) && p.tree != wanted
		}
	}
	return false
}

func (a *Agent) swapSubtree(t *site) {
	if h := a.host; h.full > 0 {
		h.queue = append(h.queue, job{kind: jobSwap, site: t})
	} else if a.runsOtherTree(t) {
		a.fileRequest(claimed, t, Running)
	}
}

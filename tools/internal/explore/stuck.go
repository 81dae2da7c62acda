package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/btlua/btlua/host"
)

const (
	// stuckSeconds is how many seconds an agent may go without starting a task.
	stuckSeconds = 300
	// stuckInputs is how many writes and messages must then fail to move it.
	stuckInputs = 200
)

// lookForStuck sees whether a scenario leads to where neither time nor inputs move the agent on.
func (e *explorer) lookForStuck(s scenario) {
	// The agent may have some way to go before it comes to rest.
	s = s.then(step{frames: 20 * hz})
	r := e.play(s)
	if !r.mayBeStuck() || e.found[stuckIdentity(r.task())] || !e.staysStuck(r) {
		return
	}
	task := r.task()
	if !e.isNew(Stuck, stuckIdentity(task)) {
		return
	}
	s = e.shrink(s, func(s scenario) bool {
		r := e.play(s)
		return r.mayBeStuck() && r.task() == task && e.staysStuck(r)
	})
	at, what := e.Tree.Nodes[0], "finds no task to run"
	if task != nil {
		at, what = task, "never ends"
	}
	e.result.Findings = append(e.result.Findings, Finding{
		Kind: Stuck,
		Text: fmt.Sprintf("%s:%d: %s %s: nothing starts in %d seconds, nor after any key change or message that was tried",
			at.Pos.File, at.Pos.Line, at.Path(), what, stuckSeconds),
		Test: e.test("does not get stuck in "+at.Label(), s, &expectation{
			event: "task_start", frames: stuckSeconds * hz, comparison: "> 0", complaint: "stuck: " + at.Path() + " " + what,
		}),
	})
}

func stuckIdentity(task *host.Node) string {
	if task == nil {
		return "stuck"
	}
	return fmt.Sprint("stuck in ", task.Tree, backend.Order(task))
}

// task returns the agent's innermost task, or nil.
func (r *run) task() *host.Node {
	if tasks := r.agent.Tasks(); len(tasks) > 0 {
		return tasks[len(tasks)-1].Node()
	}
	return nil
}

// mayBeStuck passes over what is meant to last: a stop, a pause, and a built-in task such as a long Wait.
func (r *run) mayBeStuck() bool {
	if r.failure != "" || int(r.host.Frame()) == r.began || r.agent.Stopped() || r.agent.Paused() {
		return false
	}
	task := r.task()
	return task == nil || task.Type.Mod != ""
}

func (e *explorer) staysStuck(r *run) bool {
	defer func(before int64) { e.work += r.cost() - before }(r.cost())
	moves := r.moves
	still := func() bool { return r.moves == moves && r.failure == "" && !r.agent.Stopped() }
	for i := 0; i < stuckSeconds && still(); i++ {
		r.take(step{frames: hz})
	}
	random := rand.New(rand.NewPCG(e.Seed, 1))
	for i := 0; i < stuckInputs && e.hasInputs() && still(); i++ {
		r.take(e.input(random))
		r.take(step{frames: 1 + random.IntN(hz)})
	}
	// A tree that waits for a rare mix of keys is idle, if any scenario has given it work.
	return still() && (r.task() != nil || r.moves > 0 || !e.anyTaskRan())
}

func (e *explorer) anyTaskRan() bool {
	return slices.ContainsFunc(e.Tree.Nodes, func(n *host.Node) bool {
		return n.Type.Kind == host.Task && e.known[feature{node: n, what: ran}]
	})
}

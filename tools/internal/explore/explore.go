// Package explore drives one agent with generated key changes, messages and waits,
// in search of faults, and shrinks the way to each into a scripted test.
//
// A scenario that makes the mod do something new is kept, and later scenarios are
// variations of the kept ones. So a fault behind several steps is found a step at a
// time. Nothing depends on the clock: one seed gives one result.
package explore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/cover"
)

const (
	// hz is low, since frames are most of the cost.
	hz = 30
	// workPerRun is what a run may cost on average, in Lua instructions, so that
	// endless loops and crowded scenes end the search early.
	workPerRun = 150_000
	minWork    = 1000 * workPerRun
	costlyRun  = 20 * workPerRun
	// maxFindings bounds the findings of each kind.
	maxFindings = 10
)

// Options says what to explore.
type Options struct {
	Tree *host.Tree
	// Scene, if set, is the world, and its first agent on Tree is the one driven, from when it appears.
	Scene *btlua.Scene
	// Leave names the keys that are not to be written.
	Leave []string
	Seed  uint64
	Runs  int
}

// Kind is a kind of finding.
type Kind uint8

// The kinds, gravest first.
const (
	ScriptError Kind = iota
	Stuck
	Thrashing
)

// Finding is a fault, with the way to it.
type Finding struct {
	Kind Kind
	// Text begins with the place of the fault. It may hold any of a mod's text.
	Text string
	// Test is a file for tests/ that fails because of the fault. It is safe to print.
	Test string
}

// Result is what an exploration found.
type Result struct {
	// Runs is less than was asked for if the runs were very costly, or were interrupted.
	Runs     int
	Findings []Finding
	// Reached counts those that ran of the Nodes of the tree and its subtrees.
	Reached, Nodes int
	Unreached      []cover.Gap
	// NeedsWorld is the first complaint of a node that cannot work without a world or
	// a pawn, and CutShort counts the runs that ended with one.
	NeedsWorld string
	CutShort   int
}

type explorer struct {
	Options
	mods   *btlua.Mods
	random *rand.Rand
	// patience is how many frames a run waits for its agent to be spawned.
	patience int
	dictionary

	corpus []scenario
	known  map[feature]bool
	work   int64
	// checkpointed has the events of the checkpoints, and probes are the planned probes not yet played.
	checkpointed map[eventID]bool
	checkpoints  []checkpoint
	probes       []probe
	// found tells which faults have been dealt with, by their identity.
	found  map[string]bool
	result Result

	// needsPawn remembers, for each error's text, whether a pawn would have prevented it.
	needsPawn  map[string]bool
	decorators map[nodeID]bool
}

// Explore runs until the runs are done or ctx ends.
func Explore(ctx context.Context, mods *btlua.Mods, options Options) (Result, error) {
	e := &explorer{
		Options: options, mods: mods, random: rand.New(rand.NewPCG(options.Seed, 0)),
		known: map[feature]bool{}, found: map[string]bool{}, checkpointed: map[eventID]bool{},
		needsPawn: map[string]bool{}, decorators: decoratorsOf(mods.Library()), patience: spawnSeconds * hz,
	}
	first, err := e.start(1, e.startAsAsked)
	if err != nil {
		return Result{}, err
	}
	if first.agent == nil {
		return Result{}, e.noAgent(first)
	}
	if err := checkKeys(first, e.Leave); err != nil {
		return Result{}, err
	}
	e.patience = min(e.patience, 2*first.began+10*hz) // with some seeds it may never come
	e.dictionary = newDictionary(mods, first, e.Leave)

	next := scenario{seed: 1, steps: []step{{frames: hz}}}
	allowed := max(minWork, int64(e.Runs)*workPerRun)
	for ; e.result.Runs < e.Runs && e.work < allowed && ctx.Err() == nil; next = e.next() {
		e.try(next)
	}
	for _, s := range e.corpus {
		if ctx.Err() == nil {
			e.lookForStuck(s)
		}
	}
	slices.SortStableFunc(e.result.Findings, func(a, b Finding) int { return int(a.Kind) - int(b.Kind) })
	e.countNodes()
	return e.result, nil
}

// UnknownKeyError is for a name in Options.Leave.
type UnknownKeyError struct{ error }

func checkKeys(r *run, names []string) error {
	var keys []string
	for _, ref := range r.keys {
		keys = append(keys, ref.Key().Name)
	}
	for _, name := range names {
		if !slices.Contains(keys, name) {
			return UnknownKeyError{fmt.Errorf("the tree %q has no key %.80q%s", r.agent.Tree().Name, name, fault.Suggest(name, keys))}
		}
	}
	return nil
}

func (e *explorer) try(s scenario) {
	e.result.Runs++
	r := e.play(s)
	e.learn(r.operands)
	e.learnSamples(r.samples)
	var fresh []feature
	for f := range r.features {
		if !e.known[f] {
			e.known[f], fresh = true, append(fresh, f)
		}
	}
	e.reportThrashing(s, r)
	switch {
	case r.failure == badInput:
	case r.failure != "" && e.needsWorld(s, r):
		if e.result.CutShort++; e.result.NeedsWorld == "" {
			e.result.NeedsWorld = r.failure
		}
	case r.failure != "":
		e.reportError(s, r)
		if r.cost() > costlyRun {
			e.work += 3 * r.cost() // finding an endless loop again is time wasted
			e.avoidLastWrite(s.steps[:min(r.taken+1, len(s.steps))])
		}
	}
	if len(fresh) > 0 && r.failure != "" {
		// What was new ahead of the error may lead to others.
		s = s.replace(r.taken, len(s.steps))
		fresh = e.play(s).among(fresh)
	}
	if len(fresh) > 0 {
		// Without its idle steps, a scenario ends in the state that was new.
		short := e.prune(s, func(s scenario) bool { return len(e.play(s).among(fresh)) == len(fresh) })
		e.corpus = append(e.corpus, short)
		e.noteCheckpoints(short, e.play(short))
	}
	if r.failure == "" {
		e.noteCheckpoints(s, r)
	}
}

// isNew tells whether a fault is to be reported, which each is only once.
func (e *explorer) isNew(kind Kind, identity string) bool {
	alike := 0
	for _, f := range e.result.Findings {
		if f.Kind == kind {
			alike++
		}
	}
	seen := e.found[identity]
	e.found[identity] = true
	return !seen && alike < maxFindings
}

func (e *explorer) countNodes() {
	var report cover.Report
	for _, n := range nodesUnder(e.Tree) {
		node := cover.Node{Node: n}
		if e.known[feature{node: n, what: ran}] {
			node.Ran = 1
			e.result.Reached++
		}
		report.Nodes = append(report.Nodes, node)
	}
	e.result.Nodes, e.result.Unreached = len(report.Nodes), report.Gaps()
}

// nodesUnder lists the nodes of a tree, and once each, those of its subtrees.
func nodesUnder(root *host.Tree) (nodes []*host.Node) {
	trees := []*host.Tree{root}
	for i := 0; i < len(trees); i++ {
		for _, n := range trees[i].Nodes {
			if !backend.Implicit(n) {
				nodes = append(nodes, n)
			}
			if n.Subtree != nil && !slices.Contains(trees, n.Subtree) {
				trees = append(trees, n.Subtree)
			}
		}
	}
	return nodes
}

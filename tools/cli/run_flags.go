package cli

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tools/internal/drive"
)

const defaultSeconds = 60

// runFlags says what to run.
type runFlags struct {
	scene, tree, restore     text
	agents, hz, frames, seed number
	once, watch              bool
	sets                     []string
}

func (f *runFlags) register(flags *pflag.FlagSet) {
	f.agents = number{value: 1, least: 1, most: drive.MaxAgents}
	f.hz = number{value: 60, least: 1, most: ast.MaxHz}
	f.frames = number{most: drive.MaxFrames}
	f.seed = number{value: 1, most: math.MaxUint64}

	flags.Var(&f.scene, "scene", "run the scene `NAME`")
	flags.Var(&f.tree, "tree", "run the tree `NAME`, without a world")
	flags.Var(&f.agents, "agents", fmt.Sprintf("run `N` agents on the tree, at most %d", drive.MaxAgents))
	flags.Var(&f.hz, "hz", fmt.Sprintf("`N` frames a second, at most %d", ast.MaxHz))
	flags.Var(&f.frames, "frames", fmt.Sprintf("end after `N` frames, at most %d (default: a simulated minute)", drive.MaxFrames))
	flags.Var(&f.seed, "seed", "seed the random streams with `N`")
	flags.BoolVar(&f.once, "once", false, "run each tree a single time; end when every agent has stopped")
	flags.StringArrayVar(&f.sets, "set", nil, "write a key of every agent that has it, as `KEY=VALUE[@FRAME]`; may be repeated")
	flags.Var(&f.restore, "restore", "go on from the save in `FILE`")
}

func (f *runFlags) hostOptions() btlua.Options {
	return btlua.Options{Hz: int(f.hz.value), Seed: f.seed.value}
}

// check refuses flags that are wrong whatever the mods hold.
func (f *runFlags) check() error {
	switch {
	case f.scene != "" && f.tree != "":
		return errors.New("give --scene or --tree, not both: a scene names its own trees")
	case f.scene != "" && f.agents.given:
		return errors.New("--agents goes with --tree: a scene has its own agents")
	}
	return nil
}

// plan checks the flags against the mods.
func (f *runFlags) plan(mods *btlua.Mods) (plan drive.Plan, err error) {
	if f.restore != "" {
		return f.planRestore(mods)
	}
	plan.Agents = int(f.agents.value)
	f.setLength(&plan)
	switch {
	case f.scene != "":
		plan.Scene, err = findNamed("--scene", f.scene, mods.Scene)
	case f.tree != "":
		plan.Tree, err = f.findTree(mods)
	default:
		plan.Scene, plan.Tree, err = drive.Default(mods)
	}
	if plan.Scene != nil && f.agents.given {
		err = fmt.Errorf("--agents needs --tree here: without it the scene %q runs, which has its own agents", plan.Scene.Name)
	}
	if err != nil || len(f.sets) == 0 {
		return plan, err
	}
	target, err := drive.TargetOf(plan, f.hostOptions())
	if err != nil {
		return plan, failure{err}
	}
	if plan.Writes, err = target.ParseWrites(f.sets); err != nil {
		return plan, fmt.Errorf("--set %w", err)
	}
	return plan, nil
}

// setLength says when the run ends.
func (f *runFlags) setLength(plan *drive.Plan) {
	frames := int64(f.frames.value)
	plan.Once, plan.Patient, plan.Endless = f.once, f.watch, f.watch && !f.frames.given
	if plan.Endless {
		frames = drive.MaxFrames
	} else if !f.frames.given {
		frames = defaultSeconds * int64(f.hz.value)
	}
	plan.Frames = plan.Past.Frame + frames
}

func (f *runFlags) findTree(mods *btlua.Mods) (*host.Tree, error) {
	return findNamed("--tree", f.tree, func(name string) (*host.Tree, error) { return mods.Library().Tree("", name) })
}

// findNamed looks a flag's value up, and recognises a file that was given for a name.
func findNamed[T any](flag string, name text, find func(string) (T, error)) (T, error) {
	found, err := find(string(name))
	if stem := stemOf(string(name)); err != nil && stem != string(name) {
		if _, stemErr := find(stem); stemErr == nil {
			err = fmt.Errorf("%s takes a name, not a file; write: %s %s", flag, flag, stem)
		}
	}
	return found, err
}

func stemOf(file string) string { return strings.TrimSuffix(filepath.Base(file), ".toml") }

// number is a flag that takes a decimal whole number within bounds.
type number struct {
	value, least, most uint64
	given              bool
}

func (n *number) Set(s string) error {
	value, err := strconv.ParseUint(s, 10, 64)
	if err != nil || value < n.least || value > n.most {
		return fmt.Errorf("it takes a whole number from %d to %d", n.least, n.most)
	}
	n.value, n.given = value, true
	return nil
}

func (n *number) String() string { return strconv.FormatUint(n.value, 10) }
func (n *number) Type() string   { return "number" }

// text is a flag that refuses "", which is what an unset shell variable gives.
type text string

func (t *text) Set(s string) error {
	if *t = text(s); s == "" {
		return errors.New("it cannot be empty")
	}
	if strings.HasPrefix(s, "--") {
		return errors.New("that is the next flag; this one needs a value")
	}
	return nil
}

func (t *text) String() string { return string(*t) }
func (t *text) Type() string   { return "string" }

package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/drive"
)

const defaultSeconds = 60

// runFlags says what to run.
type runFlags struct {
	tree                     text
	agents, hz, frames, seed number
	once                     bool
	sets                     []string
}

func (f *runFlags) register(flags *pflag.FlagSet) {
	f.agents = number{value: 1, least: 1, most: drive.MaxAgents}
	f.hz = number{value: 60, least: 1, most: host.MaxHz}
	f.frames = number{most: drive.MaxFrames}
	f.seed = number{value: 1, most: math.MaxUint64}

	flags.Var(&f.tree, "tree", "run the tree `NAME` (default: the only tree, or \"main\")")
	flags.Var(&f.agents, "agents", fmt.Sprintf("run `N` agents, at most %d", drive.MaxAgents))
	flags.Var(&f.hz, "hz", fmt.Sprintf("`N` frames a second, at most %d", host.MaxHz))
	flags.Var(&f.frames, "frames", fmt.Sprintf("end after `N` frames, at most %d (default: a simulated minute)", drive.MaxFrames))
	flags.Var(&f.seed, "seed", "seed the random streams with `N`")
	flags.BoolVar(&f.once, "once", false, "run the tree a single time; end when every agent has stopped")
	flags.StringArrayVar(&f.sets, "set", nil, "write a key of every agent, as `KEY=VALUE[@FRAME]`; may be repeated")
}

func (f *runFlags) hostOptions() btlua.Options {
	return btlua.Options{Hz: int(f.hz.value), Seed: f.seed.value}
}

// plan checks the flags against the mods. Its errors are wrong usage.
func (f *runFlags) plan(mods *btlua.Mods) (plan drive.Plan, err error) {
	plan = drive.Plan{Agents: int(f.agents.value), Frames: int64(f.frames.value), Once: f.once}
	if !f.frames.given {
		plan.Frames = defaultSeconds * int64(f.hz.value)
	}
	if f.tree == "" {
		plan.Tree, err = drive.DefaultTree(mods.Library())
	} else {
		plan.Tree, err = mods.Library().Tree("", string(f.tree))
	}
	if err != nil {
		return plan, err
	}
	if plan.Writes, err = drive.ParseWrites(mods, plan.Tree, f.sets); err != nil {
		return plan, fmt.Errorf("--set %w", err)
	}
	return plan, nil
}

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

package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/wire"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/spf13/pflag"
)

// saveFlags says which files a run leaves behind.
type saveFlags struct{ save, record text }

func (f *saveFlags) register(flags *pflag.FlagSet) {
	flags.Var(&f.save, "save", "write the whole state to `FILE` after the last frame")
	flags.Var(&f.record, "record", "write the run to `FILE`, for btlua replay")
}

// check refuses, before the run, files that it could not leave behind.
func (f saveFlags) check(restore text, trace target) error {
	for _, file := range []text{f.save, f.record, restore} {
		if file == "-" {
			return errors.New("--save, --restore and --record each need a file; - is only for --trace")
		}
	}
	clash := func() error {
		switch {
		case sameFile(f.save, f.record), sameFile(restore, f.record):
			return errors.New("--record needs a file of its own: a recording is not a save")
		case sameFile(trace.path, f.save), sameFile(trace.path, f.record), sameFile(trace.path, restore):
			return errTraceClash
		}
		return nil
	}
	return checkTargets(clash, trace,
		target{path: f.save, what: string(f.save), replaced: true}, target{path: f.record, what: string(f.record), replaced: true})
}

// write saves first, so that the recording has a save's warnings as the trace does.
// It writes the recording even if the save fails.
func (f saveFlags) write(h *btlua.Host) error {
	var saveErr, recordErr error
	if f.save != "" {
		saveErr = saveError("the save", f.save, h.SaveFile(string(f.save)))
	}
	if f.record != "" {
		recordErr = saveError("the recording", f.record, h.WriteRecordingFile(string(f.record)))
	}
	return both(saveErr, recordErr)
}

// saveError words a failed write differently from a state that cannot be saved.
func saveError(what string, file text, err error) error {
	if errors.As(err, new(*fs.PathError)) {
		return cannotWrite(what+" to "+string(file), err)
	}
	return fileError(file, err)
}

var backend host.Backend

// readSave stops a little past the largest save, which is enough for it to be refused.
func readSave(name text) ([]byte, error) {
	file, err := os.Open(string(name))
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	var save bytes.Buffer
	_, _, err = wire.Save.Read(io.TeeReader(file, &save))
	return save.Bytes(), err
}

// planRestore is plan for a run that goes on from a save. It takes the save's frame
// rate and seed, and learns the rest from a host that never steps.
func (f *runFlags) planRestore(mods *btlua.Mods) (plan drive.Plan, err error) {
	var trial *btlua.Host
	if plan.Origin.Save, err = readSave(f.restore); err == nil {
		trial, err = tryRestore(mods, plan.Origin.Save)
	}
	if err != nil {
		return plan, failure{fileError(f.restore, err)}
	}
	if err := f.agreeWith(mods, trial); err != nil {
		return plan, err
	}
	f.hz.value, f.seed.value = uint64(trial.Hz()), trial.Seed()
	plan.Origin.Scene, plan.Origin.Title, plan.Origin.Frame = trial.SceneName(), string(f.restore), trial.Frame()
	for agent := range trial.Agents() {
		plan.Origin.Title = agent.Tree().String()
		break
	}
	f.setLength(&plan)
	if plan.Writes, err = drive.TargetIn(trial).ParseWrites(f.sets); err != nil {
		return plan, fmt.Errorf("--set %w", err)
	}
	return plan, nil
}

// tryRestore refuses a save of other mods. A host would only warn and run on without
// agents, and --save might then write that over the save.
func tryRestore(mods *btlua.Mods, save []byte) (*btlua.Host, error) {
	var missing string
	h, err := mods.Restore(bytes.NewReader(save), btlua.Options{
		Traced: func(int) bool { return false },
		Trace: func(e *trace.Event) {
			if e.Kind == trace.Warning && e.Code == "unknown-mod" {
				missing = cmp.Or(missing, e.Words())
			}
		},
	})
	if err == nil && missing != "" && h.Len() == 0 {
		return nil, fmt.Errorf("none of the save's agents can go on with these mods: %s", missing)
	}
	return h, err
}

// agreeWith refuses flags that contradict a save.
func (f *runFlags) agreeWith(mods *btlua.Mods, saved *btlua.Host) error {
	agents, made := slices.Collect(saved.Agents()), "without a scene"
	if saved.SceneName() != "" {
		made = fmt.Sprintf("in the scene %.80q", saved.SceneName())
	}
	contradicts := func(flag string, how string, args ...any) error {
		return fmt.Errorf("%s contradicts the save, which was made %s; leave it out", flag, fmt.Sprintf(how, args...))
	}
	switch {
	case f.hz.given && f.hz.value != uint64(saved.Hz()):
		return contradicts("--hz", "at %d Hz", saved.Hz())
	case f.seed.given && f.seed.value != saved.Seed():
		return contradicts("--seed", "with the seed %d", saved.Seed())
	case f.agents.given && saved.SceneName() != "":
		return contradicts("--agents", "%s", made)
	case f.agents.given && f.agents.value != uint64(backend.Spawned(saved.Host)):
		return contradicts("--agents", "with %s", display.Count(backend.Spawned(saved.Host), "agent"))
	case f.once && saved.Running() > 0 && !slices.ContainsFunc(agents, (*host.Agent).Once):
		return contradicts("--once", "with trees that loop")
	case f.scene != "":
		scene, err := findNamed("--scene", f.scene, mods.Scene)
		if err == nil && scene.String() != saved.SceneName() {
			return contradicts("--scene", "%s", made)
		}
		return err
	case f.tree != "" && saved.SceneName() != "":
		return contradicts("--tree", "%s", made)
	case f.tree != "":
		tree, err := chooseTree(mods.Library(), f.tree)
		if err == nil && len(agents) > 0 && !slices.ContainsFunc(agents, func(a *host.Agent) bool { return backend.HasRun(a, tree) }) {
			return contradicts("--tree", "with the tree %q", agents[0].Tree())
		}
		return err
	}
	return nil
}

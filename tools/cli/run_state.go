package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/savefile"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
)

// keepFlags says what to keep of a run.
type keepFlags struct{ save, record text }

func (f *keepFlags) register(flags *pflag.FlagSet) {
	flags.Var(&f.save, "save", "write the whole state to `FILE` after the last frame")
	flags.Var(&f.record, "record", "write the run to `FILE`, for btlua replay")
}

// check refuses, before the run, files that it could not leave behind.
func (f keepFlags) check(restore, trace text) error {
	if trace == "-" {
		trace = ""
	}
	for _, file := range []text{f.save, f.record, restore} {
		if file == "-" {
			return errors.New("--save, --restore and --record each need a file; - is only for --trace")
		}
	}
	switch {
	case sameFile(f.save, f.record), sameFile(restore, f.record):
		return errors.New("--record needs a file of its own: a recording is not a save")
	case sameFile(trace, f.save), sameFile(trace, f.record), sameFile(trace, restore):
		return errors.New("--trace needs a file of its own")
	}
	for _, file := range []text{f.save, f.record} {
		if _, err := os.Stat(filepath.Dir(string(file))); err != nil {
			return failure{cannotWrite(string(file), err)}
		}
		if info, err := os.Stat(string(file)); err == nil && info.IsDir() {
			return failure{cannotWrite(string(file), errors.New("is a directory"))}
		}
	}
	return nil
}

// sameFile lets devices pass, which can take any number of writers.
func sameFile(a, b text) bool {
	infoA, errA := os.Stat(string(a))
	infoB, errB := os.Stat(string(b))
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
	}
	return a != "" && b != "" && filepath.Clean(string(a)) == filepath.Clean(string(b))
}

// keep saves first, so that the recording has a save's warnings as the trace does.
// It writes the recording even if the save fails.
func (f keepFlags) keep(h *btlua.Host) error {
	var saveErr, recordErr error
	if f.save != "" {
		saveErr = fileError(f.save, h.SaveFile(string(f.save)))
	}
	if f.record != "" {
		recordErr = fileError(f.record, h.WriteRecordingFile(string(f.record)))
	}
	if saveErr != nil && recordErr != nil {
		return fmt.Errorf("%w; and %w", saveErr, recordErr)
	}
	return errors.Join(saveErr, recordErr)
}

// fileError puts a file's name before an error, once.
func fileError(file text, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", file, err)
}

// readSave stops a little past the largest save, which is enough for it to be refused.
func readSave(name text) ([]byte, error) {
	file, err := os.Open(string(name))
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	var save bytes.Buffer
	_, err = savefile.Save.Read(io.TeeReader(file, &save))
	return save.Bytes(), err
}

// planRestore is plan for a run that goes on from a save. It takes the save's frame
// rate and seed, and learns the rest from a host that never steps.
func (f *runFlags) planRestore(mods *btlua.Mods) (plan drive.Plan, err error) {
	var trial *btlua.Host
	if plan.Past.Save, err = readSave(f.restore); err == nil {
		trial, err = mods.Begin(btlua.Beginning{Save: plan.Past.Save})
	}
	if err != nil {
		return plan, failure{fileError(f.restore, err)}
	}
	if err := f.agreeWith(mods, trial); err != nil {
		return plan, err
	}
	f.hz.value, f.seed.value = uint64(trial.Hz()), trial.Seed()
	plan.Past.Scene, plan.Past.Title, plan.Past.Frame = trial.SceneName(), string(f.restore), trial.Frame()
	for agent := range trial.Agents() {
		plan.Past.Title = agent.Tree().String()
		break
	}
	f.setLength(&plan)
	if plan.Writes, err = drive.TargetIn(trial).ParseWrites(f.sets); err != nil {
		return plan, fmt.Errorf("--set %w", err)
	}
	return plan, nil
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
	case f.agents.given && f.agents.value != uint64(saved.Spawned()):
		return contradicts("--agents", "with %s", display.Count(saved.Spawned(), "agent"))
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
		tree, err := f.findTree(mods)
		if err == nil && len(agents) > 0 && !slices.ContainsFunc(agents, func(a *host.Agent) bool { return a.HasRun(tree) }) {
			return contradicts("--tree", "with the tree %q", agents[0].Tree())
		}
		return err
	}
	return nil
}

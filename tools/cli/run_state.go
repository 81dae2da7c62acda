package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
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
		saveErr = keepError("the save", f.save, h.SaveFile(string(f.save)))
	}
	if f.record != "" {
		recordErr = keepError("the recording", f.record, h.WriteRecordingFile(string(f.record)))
	}
	return both(saveErr, recordErr)
}

// keepError tells a disk that would not take a file from a state that cannot be kept.
func keepError(what string, file text, err error) error {
	if errors.As(err, new(*fs.PathError)) {
		return cannotWrite(what+" to "+string(file), err)
	}
	return fileError(file, err)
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

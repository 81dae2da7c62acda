package cli

import (
	"errors"
	"fmt"
	"io/fs"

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
func (f keepFlags) check(restore text, trace target) error {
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

package studio

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/wire"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// Limits on what a draft can undo. The oldest steps go first.
const (
	maxUndoSteps = 200
	maxUndoBytes = 32 << 20
)

// draft is a tree file with edits that may not be on disk yet.
type draft struct {
	path       string
	saved      []byte // what the disk held when it was last read or written
	file       *treeedit.File
	undo, redo []draftStep

	// The result of the last load with this draft. library is nil after errors.
	library *host.Library
	faults  fault.List
}

// draftStep is a way back or forth, with the paths of its node before and after it is taken.
type draftStep struct {
	treeedit.Splice
	from, to string
}

// readTreeFile reads one byte more than a tree file may have, for Parse to refuse.
func readTreeFile(path string) ([]byte, error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return io.ReadAll(io.LimitReader(file, textfile.MaxSize+1))
}

func readDraft(path, name string) (*draft, error) {
	data, err := readTreeFile(path)
	if err != nil {
		return nil, err
	}
	file, err := treeedit.Parse(name, data)
	if err != nil {
		return nil, fmt.Errorf("mend the file in a text editor first: %w", err)
	}
	return &draft{path: path, saved: data, file: file}, nil
}

func (d *draft) dirty() bool { return !bytes.Equal(d.saved, d.file.Data) }

// record takes the way back from an edit, and the paths of its node around it.
func (d *draft) record(undo treeedit.Splice, before, after string) {
	if undo.Size() == 0 {
		return
	}
	d.undo, d.redo = append(d.undo, draftStep{undo, after, before}), nil
	kept, size := 0, 0
	for _, step := range slices.Backward(d.undo) {
		if size += step.Size(); kept == maxUndoSteps || size > maxUndoBytes {
			break
		}
		kept++
	}
	d.undo = slices.Delete(d.undo, 0, len(d.undo)-kept)
}

// applyStep takes a step from one stack, and leaves the way back on the other. It gives the path to select.
func (d *draft) applyStep(from, to *[]draftStep, verb string) (string, error) {
	last := len(*from) - 1
	if last < 0 {
		return "", conflict(fmt.Errorf("there is nothing to %s", verb))
	}
	step := (*from)[last]
	change, err := d.file.Apply(step.Splice)
	if err == nil {
		d.file, *from, *to = change.File, (*from)[:last], append(*to, draftStep{change.Undo, step.to, step.from})
	}
	return step.to, err
}

// checkDisk compares contents, since a time stamp can miss a quick second write.
func (d *draft) checkDisk() error {
	data, err := readTreeFile(d.path)
	if err == nil && !bytes.Equal(data, d.saved) {
		err = fmt.Errorf("%s changed on disk while it was being edited here, and was not overwritten; "+
			"discard the draft to get the new text", d.file.Name)
	}
	return err
}

func (d *draft) write() error {
	if err := d.checkDisk(); err != nil {
		return err
	}
	err := wire.ReplaceFile(d.path, func(w io.Writer) error {
		_, err := w.Write(d.file.Data)
		return err
	})
	if err == nil {
		d.saved = d.file.Data
	}
	return err
}

// Package recording is the file that holds a run: how it began, what came from
// outside, and a digest of each frame's events. docs/formats.md has the layout.
package recording

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/wire"
)

// Bounds on a recording.
const (
	// MaxSize is in bytes, before compression.
	MaxSize   = 256 << 20
	maxFrames = 1_000_000_000
	lastFrame = 1 << 50
	// maxItems bounds every list that is read whole.
	maxItems = 1 << 20
)

// Header says how a run began, and when it ended.
type Header struct {
	Hz           int
	Seed         uint64
	WorkPerFrame int64
	// Scene is empty for a host that no scene made. Once and Keys are its options.
	Scene string
	Once  bool
	Keys  []host.KeyValue
	// Save is what the host was restored from, or empty.
	Save []byte
	// First and Last are the host's frame at the start and at the end.
	First, Last int64
	// Files lists those that the run began with.
	Files []Fingerprint
	// Originals holds the files that reloads changed, as they were at the start.
	Originals []Version
}

// Recording is a file that has been read, and found sound all through.
type Recording struct {
	// Version is that of the file's format.
	Version int
	Header
	// Reloaded holds every version of a file that a reload brought.
	Reloaded []Version
	frames   []byte
}

func (h Header) write(w *wire.Writer) error {
	w.Int(int64(h.Hz))
	w.Uint(h.Seed)
	w.Int(h.WorkPerFrame)
	writeText(w, h.Scene)
	w.Bool(h.Once)
	if err := writeKeys(w, h.Keys); err != nil {
		return err
	}
	w.Bytes(h.Save)
	w.Int(h.First)
	w.Int(h.Last - h.First)
	wire.WriteList(w, h.Files, func(f Fingerprint) { f.write(w) })
	writeVersions(w, h.Originals)
	return nil
}

func readHeader(r *wire.Reader) Header {
	h := Header{
		Hz: int(r.Between(1, ast.MaxHz)), Seed: r.Uint(), WorkPerFrame: r.Int(),
		Scene: readText(r), Once: r.Bool(), Keys: readKeys(r, new(maxItems)), Save: r.Bytes(),
		First: r.Between(0, lastFrame),
	}
	h.Last = h.First + r.Between(0, maxFrames)
	h.Files = readList(r, func() Fingerprint { return readFingerprint(r) })
	h.Originals = readVersions(r)
	return h
}

// write writes a recording, which its Log has kept within the bounds.
func write(w io.Writer, h Header, frames []byte) error {
	var head wire.Writer
	if err := h.write(&head); err != nil {
		return err
	}
	head.Count(len(frames))
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.DefaultCompression) // only a wrong level fails
	_, headErr := packer.Write(head.Data())
	_, framesErr := packer.Write(frames)
	if err := errors.Join(headErr, framesErr, packer.Close()); err != nil {
		return err
	}
	return wire.Recording.Write(w, packed.Bytes())
}

// Read reads a recording that cannot be trusted.
func Read(from io.Reader) (*Recording, error) {
	packed, version, err := wire.Recording.Read(from)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), MaxSize+1))
	if len(body) > MaxSize {
		return nil, fault.New("too-large", "the recording is too large: it unpacks to more than %d MiB", MaxSize>>20)
	}
	var rec *Recording
	if err == nil {
		rec, err = decode(body, version)
	}
	if err != nil {
		return nil, fault.New("damaged-file", "the recording is damaged: %w", err)
	}
	return rec, nil
}

func decode(body []byte, version int) (*Recording, error) {
	r := wire.NewReader(body, version)
	rec := &Recording{Version: version, Header: readHeader(r)}
	if rec.frames = r.Bytes(); !r.Done() {
		r.Failf("it goes on past its last frame")
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	frames := rec.Frames()
	for !frames.r.Done() {
		f := frames.read()
		for _, entries := range []Entries{f.During, f.After} {
			for entry := range entries.All() {
				if rec.Reloaded = append(rec.Reloaded, entry.Changes...); len(rec.Reloaded) > maxItems {
					frames.r.Failf("it reloads too many files")
				}
			}
		}
	}
	return rec, frames.r.Err()
}

// Strings are written in place, since compression finds the repeats.
func writeText(w *wire.Writer, text string) { w.Bytes([]byte(text)) }
func readText(r *wire.Reader) string        { return string(r.Bytes()) }

// readList is wire.ReadList with a bound, since an item takes far more memory than
// its bytes, and those were compressed.
func readList[T any](r *wire.Reader, read func() T) []T { return readWithin(r, new(maxItems), read) }

// readWithin takes the items from an allowance, which nested lists share.
func readWithin[T any](r *wire.Reader, allowance *int, read func() T) (items []T) {
	count := r.Count()
	if *allowance -= count; *allowance < 0 {
		r.Failf("a list is too long: the limit is %d items", maxItems)
	}
	for ; count > 0 && r.Err() == nil; count-- {
		items = append(items, read())
	}
	return items
}

package recording

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/wire"
)

var (
	errTooManyBytes  = fmt.Errorf("the limit of %d MiB is reached", MaxSize>>20)
	errTooManyFrames = fmt.Errorf("the limit of %d frames is reached", maxFrames)
	errTooManyFiles  = fmt.Errorf("the limit of %d files is reached", maxItems)
)

// lengthsSize is room for the numbers and lengths that only Write knows.
const lengthsSize = 128

// Log gathers the frames of a run. A frame takes in what follows it up to the next,
// as the trace numbers it, and one in which nothing happens takes no room.
//
// A log ends at the first thing that it cannot take, and keeps the frames before that
// one. The call that ends it returns why, and later calls do nothing.
type Log struct {
	header Header
	// headerSize is in bytes, with the originals.
	headerSize int
	// kept marks the files whose originals are in the header, of which closed frames
	// need the first closedOriginals. reloaded counts the versions of files.
	kept                      map[Place]bool
	closedOriginals, reloaded int

	// frame is the one that is open, and written the last that was closed.
	frame, written int64
	begun          bool
	during, after  wire.Writer
	hasher         Hasher
	closed         wire.Writer
	// ended says why the log has ended, which it did with header.Last.
	ended error
}

// Begin says how the host was made. Events before it belong to the header's first frame.
func (l *Log) Begin(h Header) error {
	h.Last = h.First
	l.header, l.kept = h, map[Place]bool{}
	l.frame, l.written, l.begun = h.First, h.First-1, true
	var head wire.Writer
	err := h.write(&head)
	if err == nil {
		err = readBack(head.Data(), func(r *wire.Reader) { readHeader(r) })
	}
	if err != nil {
		return l.end(fmt.Errorf("the start of the run: %w", err))
	}
	l.headerSize = len(head.Data())
	return l.checkSize()
}

// Event takes the next event of the trace.
func (l *Log) Event(e *trace.Event) error {
	if err := l.Reach(e.Frame); l.ended != nil {
		return err
	}
	l.hasher.Add(e)
	return l.checkSize()
}

// Input takes an input that came during a frame, or else after it.
func (l *Log) Input(frame int64, in host.Input, inFrame bool) error {
	if err := l.Reach(frame); l.ended != nil {
		return err
	}
	to := &l.after
	if inFrame {
		to = &l.during
	}
	start := len(to.Data())
	err := writeInput(to, in)
	if err == nil {
		err = readBack(to.Data()[start:], func(r *wire.Reader) { readEntry(r) })
	}
	if err != nil {
		return l.end(fmt.Errorf("frame %d, agent %d: %w", frame, in.Agent, err))
	}
	return l.checkSize()
}

// readBack holds what was written to the reader's own limits, so that no file is
// written which cannot be read.
func readBack(data []byte, read func(*wire.Reader)) error {
	r := wire.NewReader(data, int(wire.Recording.Version))
	read(r)
	return r.Err()
}

// Reload takes a reload that came after a frame.
func (l *Log) Reload(frame int64, before, after Files) error {
	if err := l.Reach(frame); l.ended != nil {
		return err
	}
	changes := before.ChangesTo(after)
	if l.reloaded += len(changes); l.reloaded > maxItems {
		return l.endAtLimit(errTooManyFiles)
	}
	var originals []Version
	for _, v := range changes {
		if !l.kept[v.Place] {
			l.kept[v.Place], originals = true, append(originals, before.At(v.Place))
		}
	}
	var measured wire.Writer
	writeVersions(&measured, originals)
	l.header.Originals, l.headerSize = append(l.header.Originals, originals...), l.headerSize+len(measured.Data())
	l.after.Count(reloadKind)
	writeVersions(&l.after, changes)
	return l.checkSize()
}

// Reach says that the run has come to a frame.
func (l *Log) Reach(frame int64) error {
	if l.ended != nil || !l.begun || frame <= l.frame {
		return nil
	}
	if l.writeOpen(&l.closed) {
		l.written = l.frame
	}
	l.frame, l.closedOriginals = frame, len(l.header.Originals)
	l.during.Reset()
	l.after.Reset()
	l.hasher.NextFrame()
	if last := l.header.First + maxFrames; frame > last {
		l.frame = last + 1
		return l.endAtLimit(errTooManyFrames)
	}
	return nil
}

func (l *Log) checkSize() error {
	open := len(l.during.Data()) + len(l.after.Data()) + l.hasher.maxDigestSize()
	if l.begun && l.headerSize+len(l.closed.Data())+open+lengthsSize > MaxSize {
		return l.endAtLimit(errTooManyBytes)
	}
	return nil
}

func (l *Log) endAtLimit(limit error) error {
	return l.end(fmt.Errorf("frame %d: %w", l.frame, limit))
}

// end drops the open frame, since a part of one would not replay.
func (l *Log) end(cause error) error {
	l.header.Last, l.header.Originals = l.frame-1, l.header.Originals[:l.closedOriginals]
	l.during, l.after, l.hasher = wire.Writer{}, wire.Writer{}, Hasher{}
	if l.header.Last < l.header.First {
		l.ended = fmt.Errorf("cannot record: %w; there will be no recording", cause)
	} else {
		l.ended = fmt.Errorf("cannot record: %w; the recording ends with frame %d", cause, l.header.Last)
	}
	return l.ended
}

// writeOpen tells whether the open frame had anything to write.
func (l *Log) writeOpen(w *wire.Writer) bool {
	digest := l.hasher.Digest()
	if len(digest)+len(l.during.Data())+len(l.after.Data()) == 0 {
		return false
	}
	w.Int(l.frame - l.written)
	w.Bytes(l.during.Data())
	w.Bytes(l.after.Data())
	w.Bytes(digest)
	return true
}

// Write writes the recording up to the frame that was reached last. The log can go on.
func (l *Log) Write(w io.Writer) error {
	h := l.header
	if l.ended == nil {
		h.Last = l.frame
	} else if h.Last < h.First {
		return l.ended
	}
	var open wire.Writer
	l.writeOpen(&open)
	return write(w, h, slices.Concat(l.closed.Data(), open.Data()))
}

// Refused returns why the log has ended, if that was an input of a kind that no
// recording can hold, and not a limit.
func (l *Log) Refused() error {
	if errors.Is(l.ended, errObject) || errors.Is(l.ended, errNamelessKey) {
		return l.ended
	}
	return nil
}

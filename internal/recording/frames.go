package recording

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
)

// Log gathers the frames of a run. A frame takes in what follows it up to the next,
// as the trace numbers it, and one in which nothing happens takes no room.
type Log struct {
	// frame is the one that is open, and written the last that was closed.
	frame, written int64
	begun          bool
	during, after  wire.Writer
	hasher         Hasher
	closed         wire.Writer
	err            error
}

// Begin says in which frame the host was made. Events before it belong to that one.
func (l *Log) Begin(frame int64) { l.frame, l.written, l.begun = frame, frame-1, true }

// Event takes the next event of the trace.
func (l *Log) Event(e *trace.Event) {
	if l.reach(e.Frame) {
		l.hasher.Add(e)
	}
}

// Input takes an input that came during a frame, or else after it.
func (l *Log) Input(frame int64, in seam.Input[host.KeyValue], inFrame bool) {
	to := &l.after
	if inFrame {
		to = &l.during
	}
	if !l.reach(frame) {
		return
	}
	if err := writeInput(to, in); err != nil {
		l.err = fmt.Errorf("frame %d, agent %d: %w", frame, in.Agent, err)
	}
}

// Reload takes a reload that came after a frame.
func (l *Log) Reload(frame int64, changes []Version) {
	if l.reach(frame) {
		l.after.Count(reloadKind)
		writeVersions(&l.after, changes)
	}
}

// reach opens a frame, and returns false once the log has failed.
func (l *Log) reach(frame int64) bool {
	if l.err == nil && len(l.closed.Data())+len(l.during.Data())+len(l.after.Data()) > MaxSize {
		*l = Log{err: ErrTooLong}
	}
	if l.err == nil && l.begun && frame > l.frame {
		if l.writeOpen(&l.closed) {
			l.written = l.frame
		}
		l.frame = frame
		l.during.Reset()
		l.after.Reset()
		l.hasher.NextFrame()
	}
	return l.err == nil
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

// Frames returns all that has been gathered, for Write. The log can go on.
func (l *Log) Frames() ([]byte, error) {
	var open wire.Writer
	l.writeOpen(&open)
	return slices.Concat(l.closed.Data(), open.Data()), l.err
}

// Frame is what a recording has of one frame.
type Frame struct {
	Number        int64
	During, After Entries
	Digest        Digest
}

// Frames reads a recording's frames in order.
type Frames struct {
	r    *wire.Reader
	last int64
	// next is the one that was read last.
	next Frame
}

// Frames starts at the first frame.
func (rec *Recording) Frames() *Frames {
	return &Frames{r: wire.NewReader(rec.frames, rec.Version), last: rec.Last, next: Frame{Number: rec.First - 1}}
}

// At returns a frame, which must be the one after that of the last call.
func (fs *Frames) At(number int64) Frame {
	if fs.next.Number < number && !fs.r.Done() {
		fs.read()
	}
	if fs.next.Number != number {
		return Frame{Number: number}
	}
	return fs.next
}

func (fs *Frames) read() Frame {
	r, before := fs.r, fs.next.Number
	fs.next = Frame{before + r.Between(1, fs.last-before), Entries{r.Part()}, Entries{r.Part()}, r.Bytes()}
	return fs.next
}

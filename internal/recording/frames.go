package recording

import "github.com/btlua/btlua/internal/wire"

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

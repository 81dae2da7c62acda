package trace

import (
	"bufio"
	"encoding/json"
	"io"
)

// Version is the version of the trace format. The first event of a written
// trace carries it.
const Version = 1

// Writer writes events as JSON Lines. After a failed write it writes no more,
// and Flush returns the error.
type Writer struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
	begun   bool
	err     error
}

// line is an event as it is written.
type line struct {
	*Event
	// These hide the event's own, so that a cleared key and an empty log show.
	Value   *any    `json:"value,omitempty"`
	Text    *string `json:"text,omitempty"`
	Version int     `json:"version,omitempty"`
}

// NewWriter returns a Writer that buffers what it writes to w.
func NewWriter(w io.Writer) *Writer {
	buffer := bufio.NewWriterSize(w, 1<<16)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	return &Writer{buffer: buffer, encoder: encoder}
}

// Write writes one event.
func (w *Writer) Write(e *Event) {
	if w.err != nil {
		return
	}
	l := line{Event: e}
	if e.Kind == Set || e.Value != nil {
		l.Value = &e.Value
	}
	if e.Kind == Log || e.Text != "" {
		l.Text = &e.Text
	}
	if !w.begun {
		l.Version, w.begun = Version, true
	}
	w.err = w.encoder.Encode(l)
}

// Err returns the first error, without flushing.
func (w *Writer) Err() error { return w.err }

// Flush writes out what is buffered and returns the first error.
func (w *Writer) Flush() error {
	if w.err == nil {
		w.err = w.buffer.Flush()
	}
	return w.err
}

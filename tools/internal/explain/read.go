package explain

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/textfile"
)

// maxLineBytes is in bytes.
const maxLineBytes = 16 << 20

// Read reads a whole trace. Its errors begin with name and a line number. A last
// line that was cut short, as by a run that is still going, is left out.
func Read(name string, r io.Reader) ([]trace.Event, error) {
	var events []trace.Event
	err := Scan(name, r, func(e *trace.Event) { events = append(events, *e) })
	if err != nil {
		return nil, err
	}
	return events, nil
}

// Scan is Read for a trace of which only a part is to be kept.
func Scan(name string, r io.Reader, visit func(*trace.Event)) error {
	lines, ended := bufio.NewScanner(textfile.NewReader(r)), true
	lines.Buffer(nil, maxLineBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		ended = bytes.IndexByte(data, '\n') >= 0
		return bufio.ScanLines(data, atEOF)
	})
	number, events, frame := 0, 0, int64(0)
	for lines.Scan() {
		number++
		text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(text) == 0 {
			continue
		}
		if !ended && events > 0 && text[0] == '{' && !json.Valid(text) {
			break
		}
		e, err := parseEvent(text)
		if err == nil && e.Frame < frame {
			err = fmt.Errorf("frame %d follows frame %d; a trace holds one run, in order", e.Frame, frame)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		events, frame = events+1, e.Frame
		visit(e)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: the line is longer than %d MB, so this is no trace", name, number+1, maxLineBytes>>20)
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case events == 0:
		return fmt.Errorf("%s: the trace has no events", name)
	}
	return nil
}

func parseEvent(text []byte) (*trace.Event, error) {
	if text[0] != '{' {
		return nil, errors.New("this is not an event; a trace has one JSON object a line, as btlua run --trace writes it")
	}
	var line struct {
		trace.Event
		Version int `json:"version"`
	}
	line.Frame = -1
	var mistyped *json.UnmarshalTypeError
	err := json.Unmarshal(text, &line)
	switch {
	case line.Version > trace.Version:
		return nil, fmt.Errorf("the trace has format %d, and this btlua reads up to %d; use a newer btlua", line.Version, trace.Version)
	case errors.As(err, &mistyped):
		return nil, fmt.Errorf("the field %.80q cannot be the %.80s that it is here", lastField(mistyped.Field), mistyped.Value)
	case err != nil:
		return nil, fmt.Errorf("this is not JSON: %w", err)
	case line.Kind == "":
		return nil, errors.New(`this is not an event: it has no "event"`)
	case line.Frame < 0:
		return nil, errors.New(`the event needs a "frame" of 0 or more`)
	}
	return &line.Event, nil
}

func lastField(path string) string { return path[bytes.LastIndexByte([]byte(path), '.')+1:] }

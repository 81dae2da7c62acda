// Package wire is the binary encoding of saves: varints, floats, and strings that
// are stored once for a whole file.
package wire

import (
	"encoding/binary"
	"math"
)

// Strings numbers the strings of one file, for all of its Writers.
type Strings struct {
	numbers map[string]int
	list    []string
}

// Writer returns an empty Writer that enters its strings here.
func (s *Strings) Writer() *Writer { return &Writer{strings: s} }

// Encode returns the strings, for ReadStrings. It must come after all other writing.
func (s *Strings) Encode() []byte {
	w := &Writer{}
	w.Count(len(s.list))
	for _, text := range s.list {
		w.Count(len(text))
		w.data = append(w.data, text...)
	}
	return w.data
}

// Writer appends values to a slice. The zero Writer takes all but Text.
type Writer struct {
	data    []byte
	strings *Strings
}

// Sibling returns an empty Writer for the same file.
func (w *Writer) Sibling() *Writer { return &Writer{strings: w.strings} }

// Data returns what has been written.
func (w *Writer) Data() []byte { return w.data }

// Reset empties the Writer.
func (w *Writer) Reset() { w.data = w.data[:0] }

// Uint writes a varint.
func (w *Writer) Uint(n uint64) { w.data = binary.AppendUvarint(w.data, n) }

// Int writes a zigzag varint.
func (w *Writer) Int(n int64) { w.data = binary.AppendVarint(w.data, n) }

// Count writes a length or an index, which is not negative.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Bool writes one byte.
func (w *Writer) Bool(b bool) {
	if b {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// Float writes eight bytes, least significant first.
func (w *Writer) Float(f float64) { w.Hash(math.Float64bits(f)) }

// Text writes a string's number.
func (w *Writer) Text(text string) {
	s := w.strings
	number, known := s.numbers[text]
	if !known {
		if s.numbers == nil {
			s.numbers = map[string]int{}
		}
		number, s.numbers[text], s.list = len(s.list), len(s.list), append(s.list, text)
	}
	w.Count(number)
}

// Bytes writes a length and then the bytes. With another Writer's Data, that makes
// a part which a reader can skip.
func (w *Writer) Bytes(data []byte) {
	w.Count(len(data))
	w.data = append(w.data, data...)
}

// Hash writes eight bytes, least significant first. As a varint a hash would take more.
func (w *Writer) Hash(n uint64) { w.data = binary.LittleEndian.AppendUint64(w.data, n) }

package wire

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Reader reads what a Writer wrote, from data that cannot be trusted. After the
// first fault every method returns a zero value, so a caller can read on and ask
// Err at the end, so long as it checks before using a number as an index.
type Reader struct {
	data []byte
	file *file
}

// file is what the parts of one file share.
type file struct {
	version int
	strings []string
	err     error
}

// NewReader returns a Reader, with no strings yet, for data in a version of its format.
func NewReader(data []byte, version int) *Reader { return &Reader{data, &file{version: version}} }

// Version returns the version of the file's format.
func (r *Reader) Version() int { return r.file.version }

// ReadStrings reads what Strings.Encode returned, for Text to use.
func (r *Reader) ReadStrings() {
	strings := make([]string, r.Count())
	for i := range strings {
		strings[i] = string(r.Bytes())
	}
	r.file.strings = strings
}

// Err returns the first fault in any part of the file.
func (r *Reader) Err() error { return r.file.err }

// Failf notes a fault, unless there is one already.
func (r *Reader) Failf(format string, args ...any) {
	if r.file.err == nil {
		r.file.err = fmt.Errorf(format, args...)
	}
}

// Len returns how many bytes are left.
func (r *Reader) Len() int { return len(r.data) }

// Done tells whether there is nothing more to read.
func (r *Reader) Done() bool { return len(r.data) == 0 || r.file.err != nil }

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.Failf("a number is cut off or too large")
	}
	if r.file.err != nil {
		return 0
	}
	r.data = r.data[size:]
	return n
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Between reads an Int that must lie within bounds. After a fault it gives least.
func (r *Reader) Between(least, most int64) int64 {
	n := r.Int()
	if n < least || n > most {
		r.Failf("the number %d is not from %d to %d", n, least, most)
	}
	if r.file.err != nil {
		return least
	}
	return n
}

// Below reads a Count that must be less than limit. It returns false after a fault.
func (r *Reader) Below(limit int) (int, bool) {
	n := r.Uint()
	if n >= uint64(max(limit, 0)) {
		r.Failf("the index %d is not below %d", n, limit)
	}
	if r.file.err != nil {
		return 0, false
	}
	return int(n), true
}

// Count reads the length of what follows in this part. Each item takes a byte at
// least, so a short file cannot ask for much memory.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.data)) {
		r.Failf("a list of %d items is cut off", n)
		return 0
	}
	return int(n)
}

// Bool reads one byte.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// Float reads eight bytes.
func (r *Reader) Float() float64 { return math.Float64frombits(r.Hash()) }

// Hash reads eight bytes.
func (r *Reader) Hash() uint64 {
	if data := r.take(8); len(data) == 8 {
		return binary.LittleEndian.Uint64(data)
	}
	return 0
}

// Text reads a string by its number.
func (r *Reader) Text() string {
	if i, ok := r.Below(len(r.file.strings)); ok {
		return r.file.strings[i]
	}
	return ""
}

// Bytes reads a length and then that many bytes, which it does not copy.
func (r *Reader) Bytes() []byte { return r.take(r.Count()) }

// Part returns a Reader for what Writer.Bytes wrote.
func (r *Reader) Part() *Reader { return &Reader{r.Bytes(), r.file} }

func (r *Reader) take(n int) []byte {
	if n > len(r.data) {
		r.Failf("the data is cut off")
	}
	if r.file.err != nil {
		return nil
	}
	data := r.data[:n:n]
	r.data = r.data[n:]
	return data
}

// WriteList writes a count and then each item.
func WriteList[T any](w *Writer, items []T, write func(T)) {
	w.Count(len(items))
	for _, item := range items {
		write(item)
	}
}

// ReadList reads what WriteList wrote, and stops at a fault.
func ReadList[T any](r *Reader, read func() T) []T {
	count := r.Count()
	if count == 0 {
		return nil
	}
	items := make([]T, 0, min(count, 1024))
	for len(items) < count && r.Err() == nil {
		items = append(items, read())
	}
	return items
}

// Package textfile turns a file as an editor saved it into clean text: UTF-8
// without a byte order mark, with \n line ends. Every file of a mod passes
// through it, so no other reader needs to know about encodings.
package textfile

import (
	"bytes"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// The sizes in bytes of the largest files that Decode takes. The largest map fits
// also in UTF-16, with Windows' line ends.
const (
	MaxSize    = 8 << 20
	maxMapSize = 40 << 20
)

// MaxSizeOf returns the limit for a file of this name. A caller need read no more
// than one byte beyond it.
func MaxSizeOf(file string) int {
	if ext := strings.ToLower(path.Ext(file)); ext == ".map" || ext == ".txt" {
		return maxMapSize
	}
	return MaxSize
}

const byteOrderMark = "\uFEFF"

// Decode returns the text of a file in UTF-8, or in UTF-16 with a byte order mark.
// For any other content it adds one error to faults and returns false: an encoding
// is never guessed, since a wrong guess would silently change names.
func Decode(file string, data []byte, faults *fault.List) (text []byte, ok bool) {
	if limit := MaxSizeOf(file); len(data) > limit {
		faults.Errorf("too-large", diag.Pos{File: file}, "the file is larger than the limit of %d MiB", limit>>20)
		return nil, false
	}
	text = ToUTF8(data)
	if end := endOfText(text); end < len(text) {
		const format = "byte 0x%02X is not UTF-8 text; save the file as UTF-8, or as UTF-16 with a byte order mark"
		faults.Errorf("encoding", positionAfter(file, clean(text[:end])), format, text[end])
		return nil, false
	}
	// The decoder puts U+FFFD for half a UTF-16 character, so damage shows when the text is written back.
	if before, _, replaced := bytes.Cut(text, []byte("\uFFFD")); replaced && !bytes.Equal(EncodingOf(data).Encode(text), data) {
		faults.Errorf("encoding", positionAfter(file, clean(before)), "the file is in UTF-16, but has only half of a character here; "+
			"it was damaged, or added to in another encoding")
		return nil, false
	}
	return clean(text), true
}

// ToUTF8 decodes a file by its byte order mark, and drops the mark. Unlike Decode, it
// checks nothing and keeps the line ends.
func ToUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

// NewReader is ToUTF8 for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Encoding is how a file was saved. The zero Encoding is UTF-8 without a byte order mark.
type Encoding struct{ marked encoding.Encoding }

var encodingByMark = map[string]encoding.Encoding{
	byteOrderMark: unicode.UTF8BOM,
	"\xFF\xFE":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xFE\xFF":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// EncodingOf returns the encoding that a file's byte order mark names.
func EncodingOf(data []byte) Encoding {
	for mark, marked := range encodingByMark {
		if bytes.HasPrefix(data, []byte(mark)) {
			return Encoding{marked}
		}
	}
	return Encoding{}
}

// Encode undoes ToUTF8: it writes text in the encoding, with its byte order mark.
func (e Encoding) Encode(text []byte) []byte {
	if e.marked == nil {
		return text
	}
	data, _ := e.marked.NewEncoder().Bytes(text) // these encodings hold every character
	return data
}

// endOfText returns the offset of the first byte that is zero or not UTF-8, or else the length.
func endOfText(text []byte) (end int) {
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		end += size
	}
	return end
}

// clean unifies line ends, and drops the second mark that some tools add.
func clean(text []byte) []byte {
	text = bytes.TrimLeft(text, byteOrderMark)
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

func positionAfter(file string, text []byte) diag.Pos {
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	return diag.Pos{File: file, Line: bytes.Count(text, []byte("\n")) + 1, Column: utf8.RuneCount(lastLine) + 1}
}

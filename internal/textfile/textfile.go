// Package textfile turns a file as an editor saved it into clean text: UTF-8
// without a byte order mark, with \n line ends. Every file of a mod passes
// through it, so no other reader needs to know about encodings.
package textfile

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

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

const (
	byteOrderMark = "\uFEFF"
	saveAsUTF8    = "save it as UTF-8"
)

// flaw says why decoding stopped. It lies just after the text decoded so far.
type flaw string

// Decode returns the text of a file in UTF-8 or UTF-16. For any other content it
// adds one error to faults and returns false: a legacy encoding is never guessed,
// since a wrong guess would silently change names. The text may share memory
// with data, which is left unchanged.
func Decode(file string, data []byte, faults *fault.List) (text []byte, ok bool) {
	if limit := MaxSizeOf(file); len(data) > limit {
		faults.Errorf("todo", diag.Pos{File: file}, "the file is larger than the limit of %d MiB", limit>>20)
		return nil, false
	}
	text, cause := toUTF8(data)
	// A tool that does not know the mark may have put a second one before it.
	text = unifyLineEnds(bytes.TrimLeft(text, byteOrderMark))
	if cause != "" {
		faults.Errorf("todo", positionAfter(file, text), "%s", cause)
		return nil, false
	}
	return text, true
}

func toUTF8(data []byte) ([]byte, flaw) {
	if bytes.HasPrefix(data, []byte("\xFF\xFE\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xFE\xFF")) {
		return nil, "the file is in UTF-32; " + saveAsUTF8
	}
	if order := markedOrder(data); order != nil {
		return fromUTF16(data, order)
	}
	if order := unmarkedOrder(data); order != nil {
		if text, cause := fromUTF16(data, order); cause == "" && !bytes.ContainsFunc(text, isBinary) {
			return text, ""
		}
	}
	return checkUTF8(data)
}

const zeroByte = "the file holds a zero byte, so it is binary data, or text in a mix of encodings; " +
	"if it is text, " + saveAsUTF8

func checkUTF8(data []byte) ([]byte, flaw) {
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return data, ""
	}
	end := 0
	for {
		r, size := utf8.DecodeRune(data[end:])
		if r == 0 {
			return data[:end], zeroByte
		}
		if r == utf8.RuneError && size <= 1 {
			break
		}
		end += size
	}
	if bytes.ContainsFunc(data, isBinary) {
		return data[:end], "the file holds binary data, not text"
	}
	return data[:end], flaw(fmt.Sprintf(
		"byte 0x%02X is not UTF-8; the file seems to be in a legacy encoding such as Windows-1252 (\"ANSI\"), so %s",
		data[end], saveAsUTF8))
}

// isBinary tells whether r is a control character that is not white space.
func isBinary(r rune) bool {
	return r < ' ' && (r < '\t' || r > '\r')
}

func unifyLineEnds(text []byte) []byte {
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

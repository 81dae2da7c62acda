package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/btlua/btlua/internal/fault"
)

// MaxFileSize bounds the body of a file, in bytes.
const MaxFileSize = 512 << 20

// The header is the magic, then the version, the body's length and its CRC-32, each
// as four bytes, least significant first.
const (
	magicSize  = 8
	headerSize = magicSize + 12
)

// Format is a kind of file, and the newest version of it.
type Format struct {
	name, magic string
	Version     uint32
}

// The formats.
var (
	Save      = Format{"save", "btluaSAV", 2}
	Recording = Format{"recording", "btluaREC", 2}
)

// Write writes the header, and then the body, which is the slices joined.
func (f Format) Write(w io.Writer, parts ...[]byte) error {
	size, sum := 0, uint32(0)
	for _, part := range parts {
		size, sum = size+len(part), crc32.Update(sum, crc32.IEEETable, part)
	}
	if size > MaxFileSize {
		return fault.New("too-large", "the %s would have %d MiB, and the limit is %d", f.name, size>>20, MaxFileSize>>20)
	}
	header := []byte(f.magic)
	for _, n := range [...]uint32{f.Version, uint32(size), sum} {
		header = binary.LittleEndian.AppendUint32(header, n)
	}
	for _, part := range append([][]byte{header}, parts...) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the body and the version of a file that is whole.
func (f Format) Read(r io.Reader) ([]byte, int, error) {
	var header [headerSize]byte
	n, err := io.ReadFull(r, header[:])
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, 0, err
	}
	magic := string(header[:min(n, magicSize)])
	version, size := binary.LittleEndian.Uint32(header[magicSize:]), binary.LittleEndian.Uint32(header[magicSize+4:])
	switch {
	case n == 0:
		return nil, 0, fault.New("damaged-file", "the %s is empty", f.name)
	case magic != f.magic && (magic == Save.magic || magic == Recording.magic):
		return nil, 0, fault.New("wrong-file", "this is not a %s: saves are for --restore, and recordings for replay", f.name)
	case magic != f.magic[:len(magic)]:
		return nil, 0, fault.New("wrong-file", "this is not a btlua %s", f.name)
	case n < headerSize:
		return nil, 0, fault.New("damaged-file", "the %s is truncated: it ends within its header", f.name)
	case version == 0 || version > f.Version:
		return nil, 0, fault.New("newer-version", "the %s has version %d, and this btlua reads up to version %d; it needs a newer btlua", f.name, version, f.Version)
	case size > MaxFileSize:
		return nil, 0, fault.New("too-large", "the %s is too large: it claims %d MiB, and the limit is %d", f.name, size>>20, MaxFileSize>>20)
	}
	var body bytes.Buffer // grows with what is there, not with what is claimed
	switch read, err := body.ReadFrom(io.LimitReader(r, int64(size)+1)); {
	case err != nil:
		return nil, 0, err
	case read < int64(size):
		return nil, 0, fault.New("damaged-file", "the %s is truncated: it has %d of its %d bytes", f.name, read+headerSize, size+headerSize)
	case read > int64(size):
		return nil, 0, fault.New("damaged-file", "the %s is damaged: it goes on past its end", f.name)
	case crc32.ChecksumIEEE(body.Bytes()) != binary.LittleEndian.Uint32(header[magicSize+8:]):
		return nil, 0, fault.New("damaged-file", "the %s is damaged or was altered: its checksum is wrong", f.name)
	}
	return body.Bytes(), int(version), nil
}

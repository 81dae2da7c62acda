package treeedit

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// orderOf gives the order of a file in UTF-16, or nil for UTF-8. The file must
// have passed textfile.Decode, which takes a zero byte only in UTF-16.
func orderOf(data []byte) byteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xFE\xFF")), bytes.HasPrefix(data, []byte{0}):
		return binary.BigEndian
	case bytes.HasPrefix(data, []byte("\xFF\xFE")), bytes.IndexByte(data, 0) >= 0:
		return binary.LittleEndian
	}
	return nil
}

// toUTF8 keeps the byte order mark and the line ends, unlike textfile.Decode.
func toUTF8(data []byte) string {
	order := orderOf(data)
	if order == nil {
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// encodeLike writes text in the encoding of model.
func encodeLike(model []byte, text string) []byte {
	order := orderOf(model)
	if order == nil {
		return []byte(text)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

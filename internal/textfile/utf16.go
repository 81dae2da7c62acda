package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

// markedOrder returns the order that a UTF-16 byte order mark gives, or nil.
func markedOrder(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return binary.BigEndian
	}
	return nil
}

// unmarkedOrder returns the order of what may be UTF-16 without a mark, or nil.
// TOML, Lua and maps all begin with an ASCII character, whatever script follows,
// so the zero half of that character tells the order.
func unmarkedOrder(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] < utf8.RuneSelf && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0 && data[1] < utf8.RuneSelf:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, flaw) {
	const halfCharacter = "the file is in UTF-16, but has only half of a character here; " +
		"it was damaged, or added to in another encoding"
	text := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if r == 0 {
			return text, zeroByte
		}
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return text, halfCharacter
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, halfCharacter
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return text, halfCharacter
	}
	return text, ""
}

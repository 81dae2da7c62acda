package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	formatItemCost = 8
	maxFormatFlags = 5
	noPrecision    = -1

	// Lua 5.1 does not pass a string of this length or more through C, unless it has a precision.
	verbatimStringBytes = 100
)

// formatItem is what follows a % in a format.
type formatItem struct {
	flags            string
	width, precision int
	verb             byte // zero at the end of the format
}

func (item formatItem) has(flag byte) bool { return strings.IndexByte(item.flags, flag) >= 0 }

func stringFormat(L *lua.LState) int {
	format, out := checkText(L, 1), textBuffer{L: L}
	for n := 1; ; {
		literal, rest, found := strings.Cut(format, "%")
		out.add(literal)
		if !found {
			L.Push(out.value())
			return 1
		}
		charge(L, formatItemCost, 0)
		if format, found = strings.CutPrefix(rest, "%"); found {
			out.add("%")
			continue
		}
		if n++; n > L.GetTop() {
			argError(L, n, "no value")
		}
		var item formatItem
		item, format = parseFormatItem(L, rest)
		item.write(&out, n)
	}
}

// parseFormatItem reads the item at the start of text, and returns the text after it.
func parseFormatItem(L *lua.LState, text string) (item formatItem, rest string) {
	rest = strings.TrimLeft(text[:min(len(text), maxFormatFlags+1)], "-+ #0")
	flags := min(len(text), maxFormatFlags+1) - len(rest)
	if flags > maxFormatFlags {
		raisef(L, "bad-argument", "invalid format (repeated flags)")
	}
	item = formatItem{flags: text[:flags], precision: noPrecision}
	item.width, rest = parseFormatSize(L, text[flags:])
	if digits, found := strings.CutPrefix(rest, "."); found {
		item.precision, rest = parseFormatSize(L, digits)
	}
	if rest != "" {
		item.verb, rest = rest[0], rest[1:]
	}
	return item, rest
}

func parseFormatSize(L *lua.LState, text string) (size int, rest string) {
	for digits := 0; text != "" && escapedSets['d'].has(text[0]); digits++ {
		if digits == 2 {
			raisef(L, "bad-argument", "invalid format (width or precision too long)")
		}
		size, text = 10*size+int(text[0]-'0'), text[1:]
	}
	return size, text
}

// write formats argument n.
func (item formatItem) write(out *textBuffer, n int) {
	L := out.L
	charge(L, (item.width+max(item.precision, 0))/4, 0)
	switch item.verb {
	case 'd', 'i', 'u', 'o', 'x', 'X':
		item.writeInteger(out, checkNumber(L, n))
	case 'e', 'E', 'f', 'g', 'G':
		item.writeFloat(out, checkNumber(L, n))
	case 'c':
		item.writeCharacter(out, checkNumber(L, n))
	case 's':
		item.writeString(out, checkText(L, n))
	case 'q':
		writeQuoted(out, checkText(L, n))
	default:
		raisef(L, "bad-argument", "invalid option '%%%s' to 'format'", beforeZero(string([]byte{item.verb})))
	}
}

// writeField writes a prefix, some zeros and a body, with spaces to make up the width.
func (item formatItem) writeField(out *textBuffer, prefix string, zeros int, body string) {
	spaces := item.width - len(prefix) - zeros - len(body)
	if !item.has('-') {
		out.pad(' ', spaces)
		spaces = 0
	}
	out.add(prefix)
	out.pad('0', zeros)
	out.add(body)
	out.pad(' ', spaces)
}

func (item formatItem) writeCharacter(out *textBuffer, code float64) {
	var c byte
	if whole := signedBits(code); whole == int64(int32(whole)) {
		c = byte(whole)
	}
	if c != 0 {
		item.writeField(out, "", 0, oneByteStrings[c].String())
	} else if !item.has('-') { // Lua 5.1 loses a zero byte and any padding after it
		out.pad(' ', item.width-1)
	}
}

func (item formatItem) writeString(out *textBuffer, text string) {
	if item.precision != noPrecision {
		text = beforeZero(text[:min(len(text), item.precision)])
	} else if len(text) < verbatimStringBytes {
		text = beforeZero(text)
	}
	item.writeField(out, "", 0, text)
}

var quotedBytes = [256]string{0: `\000`, '\n': "\\\n", '\r': `\r`, '"': `\"`, '\\': `\\`}

// writeQuoted writes text as a literal that Lua reads back unchanged.
func writeQuoted(out *textBuffer, text string) {
	charge(out.L, len(text)/scannedPerInstruction, 0)
	out.add(`"`)
	copied := 0
	for i := range len(text) {
		if escape := quotedBytes[text[i]]; escape != "" {
			charge(out.L, 2, 0)
			out.add(text[copied:i])
			out.add(escape)
			copied = i + 1
		}
	}
	out.add(text[copied:])
	out.add(`"`)
}

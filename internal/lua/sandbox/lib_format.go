package sandbox

import (
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/pattern"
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
	for digits := 0; text != "" && isDigit(text[0]); digits++ {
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
	charge(out.L, len(text)/pattern.ScannedPerInstruction, 0)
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

// signedBits converts to an integer of 64 bits. C and Go leave the result out of range to the
// processor; this gives everywhere what Lua 5.1 gives on amd64.
func signedBits(n float64) int64 {
	if n >= -(1<<63) && n < 1<<63 {
		return int64(n)
	}
	return math.MinInt64
}

// unsignedBits is the same for an unsigned integer. Negative numbers wrap around.
func unsignedBits(n float64) uint64 {
	if n >= 1<<63 {
		return uint64(signedBits(n-(1<<63))) ^ 1<<63
	}
	return uint64(signedBits(n))
}

func (item formatItem) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case item.has('+'):
		return "+"
	case item.has(' '):
		return " "
	}
	return ""
}

// inVerbCase gives letters the case of the verb.
func (item formatItem) inVerbCase(text string) string {
	if item.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

// fillingZeros is how many zeros the 0 flag adds to a number of the given length.
func (item formatItem) fillingZeros(size int) int {
	if item.has('0') && !item.has('-') {
		return max(item.width-size, 0)
	}
	return 0
}

func (item formatItem) writeInteger(out *textBuffer, n float64) {
	prefix, magnitude, base := "", unsignedBits(n), 10
	switch item.verb {
	case 'd', 'i':
		signed := signedBits(n)
		prefix, magnitude = item.sign(signed < 0), uint64(signed)
		if signed < 0 {
			magnitude = -magnitude
		}
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if item.has('#') && magnitude != 0 {
			prefix = item.inVerbCase("0x")
		}
	}
	digits := ""
	if magnitude != 0 || item.precision != 0 {
		digits = item.inVerbCase(strconv.FormatUint(magnitude, base))
	}
	charge(out.L, 4+len(digits), 0)
	zeros := max(item.precision-len(digits), 0)
	if item.precision == noPrecision {
		zeros = item.fillingZeros(len(prefix) + len(digits))
	}
	if item.verb == 'o' && item.has('#') && digits != "0" {
		zeros = max(zeros, 1)
	}
	item.writeField(out, prefix, zeros, digits)
}

func (item formatItem) writeFloat(out *textBuffer, n float64) {
	switch {
	case math.IsNaN(n): // never "-nan": the sign differs between processors
		item.writeField(out, item.sign(false), 0, item.inVerbCase("nan"))
	case math.IsInf(n, 0):
		item.writeField(out, item.sign(n < 0), 0, item.inVerbCase("inf"))
	default:
		precision := item.precision
		if precision == noPrecision {
			precision = 6
		}
		charge(out.L, item.floatCost(n, precision), 0)
		sign, digits := item.sign(math.Signbit(n)), item.floatDigits(math.Abs(n), precision)
		item.writeField(out, sign, item.fillingZeros(len(sign)+len(digits)), digits)
	}
}

// floatCost follows strconv, which turns to long arithmetic for more digits than a number holds.
// That takes time in the square of the exponent.
func (item formatItem) floatCost(n float64, precision int) int {
	_, exponent := math.Frexp(n)
	digits := precision + 1
	if item.verb == 'f' {
		digits += max(exponent, 0) / 3
	}
	if digits <= 18 {
		return 24
	}
	exponent = max(exponent, -exponent)
	return 64 + digits + exponent*(exponent+200)/400
}

// floatDigits writes a finite number that is not negative.
func (item formatItem) floatDigits(n float64, precision int) string {
	var mantissa, exponent string
	switch item.verb {
	case 'f':
		mantissa = strconv.FormatFloat(n, 'f', precision, 64)
	case 'e', 'E':
		mantissa, exponent = scientific(n, precision)
	default:
		mantissa, exponent = compactFloat(n, max(precision, 1))
		if !item.has('#') && strings.Contains(mantissa, ".") {
			mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
		}
	}
	if item.has('#') && !strings.Contains(mantissa, ".") {
		mantissa += "."
	}
	return mantissa + item.inVerbCase(exponent)
}

// scientific returns parts such as "1.50" and "e+03".
func scientific(n float64, decimals int) (mantissa, exponent string) {
	text := strconv.FormatFloat(n, 'e', decimals, 64)
	split := strings.LastIndexByte(text, 'e')
	return text[:split], text[split:]
}

// compactFloat is %g with its trailing zeros. The exponent is empty if C would not show one.
func compactFloat(n float64, significant int) (mantissa, exponent string) {
	mantissa, exponent = scientific(n, significant-1)
	power, _ := strconv.Atoi(exponent[1:])
	switch afterPoint := mantissa[min(2, len(mantissa)):]; {
	case power < -4 || power >= significant:
		return mantissa, exponent
	case power < 0:
		return "0.000"[:1-power] + mantissa[:1] + afterPoint, ""
	default:
		return mantissa[:1] + afterPoint[:power] + "." + afterPoint[power:], ""
	}
}

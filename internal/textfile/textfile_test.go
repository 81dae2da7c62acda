package textfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/btlua/btlua/internal/fault"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// savedForms gives a clean text in each way that an editor might save it.
func savedForms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"clean":     text,
		"mark":      byteOrderMark + text,
		"two marks": byteOrderMark + byteOrderMark + text,
		"CRLF":      crlf,
		"CR":        strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16 LE": inUTF16(byteOrderMark+crlf, binary.LittleEndian),
		"UTF-16 BE": inUTF16(byteOrderMark+text, binary.BigEndian),
	}
}

func TestTheLargestMapFitsInAnyEncoding(t *testing.T) {
	const largest = 2 * (100 + 4096*(4096+len("\r\n")))
	if MaxSizeOf("maps/a.MAP") < largest || MaxSizeOf("scenes/a.txt") < largest || MaxSizeOf("scenes/a.toml") != MaxSize {
		t.Error("only maps may be larger than other files, and the largest must fit")
	}
}

func TestEverySavedFormGivesTheSameText(t *testing.T) {
	for _, want := range []string{"", "a", "a = 1\n\n\tb = \"é 😀 \uFFFD\"\n", "#上一个守卫的名字是安娜\n", "# часовой"} {
		for form, data := range savedForms(want) {
			if back := EncodingOf([]byte(data)).Encode(ToUTF8([]byte(data))); string(back) != data {
				t.Errorf("%s: %q was written back as %q", form, data, back)
			}
			var faults fault.List
			got, ok := Decode("f", []byte(data), &faults)
			if !ok || string(got) != want || len(faults) > 0 {
				t.Errorf("%s: got %q, %v, want %q", form, got, faults, want)
			}
		}
	}
}

func TestFaultsNamePlaceAndCause(t *testing.T) {
	marked := inUTF16(byteOrderMark+"a\r\nbc", binary.LittleEndian)
	for name, test := range map[string]struct{ data, want string }{
		"Windows-1252":    {"a\r\né caf\xE9\n", "f:2:6: error: byte 0xE9 is not UTF-8 text"},
		"after a mark":    {byteOrderMark + "ab\x93", "f:1:3: error: byte 0x93 is not UTF-8"},
		"picture":         {"\x89PNG\r\n\x1A\n\x00\x00", "f:1:1: error: byte 0x89 is not UTF-8"},
		"zero padding":    {"a = 1\n\x00\x00", "f:2:1: error: byte 0x00 is not UTF-8"},
		"only zeros":      {"\x00\x00\x00\x00", "f:1:1: error: byte 0x00 is not UTF-8"},
		"small integers":  {"\x01\x00\x02\x00", "f:1:2: error: byte 0x00 is not UTF-8"},
		"UTF-16 appended": {"a = 1\n" + inUTF16("b = 2\n", binary.LittleEndian), "f:2:2: error: byte 0x00 is not UTF-8"},
		"UTF-16, no mark": {inUTF16("a = 1", binary.LittleEndian), "f:1:2: error: byte 0x00 is not UTF-8"},
		"UTF-32":          {"\xFF\xFE\x00\x00a\x00\x00\x00", "f:1:1: error: byte 0x00 is not UTF-8"},
		"odd length":      {marked + "d", "f:2:3: error: the file is in UTF-16, but has only half"},
		"lone surrogate":  {marked + "\x3D\xD8a\x00", "f:2:3: error: the file is in UTF-16, but has only half"},
		"cut pair":        {marked + "\x3D\xD8", "f:2:3: error: the file is in UTF-16, but has only half"},
		"too large":       {strings.Repeat(" ", MaxSize+1), "f: error: the file is larger than the limit of 8 MiB"},
	} {
		var faults fault.List
		text, ok := Decode("f", []byte(test.data), &faults)
		if ok || text != nil || len(faults) != 1 || !strings.HasPrefix(faults.String(), test.want) {
			t.Errorf("%s: got %v, %q, want %q", name, ok, faults.String(), test.want)
		}
	}
}

func TestTheLargestFileIsTaken(t *testing.T) {
	if text, ok := Decode("f", bytes.Repeat([]byte(" "), MaxSize), new(fault.List)); !ok || len(text) != MaxSize {
		t.Errorf("got %d bytes, %v", len(text), ok)
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range savedForms("a = \"é😀\"\nb\n") {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var faults fault.List
		before := bytes.Clone(data)
		text, ok := Decode("f", data, &faults)
		if ok == faults.HasErrors() || !bytes.Equal(data, before) {
			t.Fatalf("ok is %v with faults %v, and the input is now %q", ok, faults, data)
		}
		if !utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00") {
			t.Fatalf("%q is not clean", text)
		}
		if again, ok := Decode("f", text, &faults); !ok || !bytes.Equal(again, text) {
			t.Fatalf("clean text %q became %q", text, again)
		}
	})
}

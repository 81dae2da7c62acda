package modfiles

import (
	"bytes"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

// maxMemory bounds the estimate of what loading takes. It is an estimate, and not the
// heap's size, so that the same mods load on every machine and in every game.
const maxMemory = 384 << 20

// Measured costs in bytes. What is kept adds up over all files. What is needed only while
// a file is parsed counts once, for the file that needs most.
const (
	keptPerFile        = 1 << 10
	keptPerValue       = 128
	keptPerTable       = 256
	keptPerNode        = 1 << 10
	keptPerCopiedValue = 64
	keptPerCell        = 21
	keptPerLuaByte     = 24
	keptPerFunction    = 8 << 10

	parsingPerValue   = 192
	parsingPerTable   = 576
	parsingPerLuaByte = 300

	// maxLuaSize is the size above which a script is refused unparsed.
	maxLuaSize = 512 << 10
)

// FitInMemory tells, before any file is parsed, whether all these mods can be loaded
// together. If not, it reports the file that passes the limit.
func FitInMemory(mods []*Mod, faults *fault.List) bool {
	e := estimate{faults: faults}
	for _, mod := range mods {
		for _, f := range mod.Files {
			kept, parsing := costOf(f)
			e.parsing = max(e.parsing, parsing)
			if !e.keep(f, keptPerFile+int64(len(f.Data))+kept) {
				return false
			}
		}
	}
	return e.keepCopies(mods) // only now is it affordable to outline the files
}

type estimate struct {
	kept, parsing int64
	faults        *fault.List
}

// keep adds to what is kept for a file, and tells whether there is room for it.
func (e *estimate) keep(f File, size int64) bool {
	if e.kept += size; e.kept+e.parsing <= maxMemory {
		return true
	}
	e.faults.Errorf("too-large", diag.Pos{File: f.Shown}, "with this file, loading the mods would take more than %d MiB of memory, which is the limit; "+
		"load fewer mods, or make their files smaller", maxMemory>>20)
	return false
}

// textOf returns nothing for a file that will be refused.
func textOf(f File) []byte {
	text, _ := textfile.Decode(f.Shown, f.Data, new(fault.List))
	return text
}

func costOf(f File) (kept, parsing int64) {
	switch ext := extension(f.Path); {
	case topFolder(f.Path) == "tests":
	case ext == ".toml":
		text := textOf(f)
		size := int64(len(text))
		values, tables := countTOML(text)
		return 2*size + keptPerValue*values + keptPerTable*tables, 4*size + parsingPerValue*values + parsingPerTable*tables
	case ext == ".lua":
		text := textOf(f)
		size := int64(len(text))
		if size > maxLuaSize {
			return size, 0
		}
		return keptPerLuaByte*size + keptPerFunction*int64(bytes.Count(text, []byte("function"))), parsingPerLuaByte * size
	}
	return 0, 0
}

// countTOML counts the values of TOML text, and the tables among them, from its
// punctuation. It may count too many, but builds nothing, whatever the text holds.
func countTOML(text []byte) (values, tables int64) {
	var open []byte // the brackets of values
	inValue := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '#':
			comment, _, _ := bytes.Cut(text[i:], []byte("\n"))
			i += len(comment) - 1
		case c == '"' || c == '\'':
			i += stringLength(text[i:]) - 1
		case c == '=':
			values, inValue = values+1, true
		case c == '{':
			tables, open, inValue = tables+1, append(open, c), false
		case c == '[' && inValue:
			values, open = values+1, append(open, c)
		case (c == '[' || c == '.') && !inValue:
			values, tables = values+1, tables+1
		case len(open) == 0:
			inValue = inValue && c != '\n'
		case c == ']' || c == '}':
			open, inValue = open[:len(open)-1], true
		case c == ',':
			if inValue = open[len(open)-1] == '['; inValue {
				values++
			}
		}
	}
	return values, tables
}

// stringLength measures the TOML string at the start of text, with its quotes.
func stringLength(text []byte) int {
	quotes := text[:1]
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		quotes = text[:3]
	}
	for i := len(quotes); i < len(text); i++ {
		if text[i] == '\\' && text[0] == '"' {
			i++
		} else if bytes.HasPrefix(text[i:], quotes) { // a long string may end in quotes of its own
			return len(text) - len(bytes.TrimLeft(text[i:], string(quotes)))
		}
	}
	return len(text)
}

package btlua

import (
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/textfile"
)

// quoteSources gives each fault the line that it points at.
func quoteSources(faults diag.List, mods []*modfiles.Mod) {
	data := map[string][]byte{}
	for _, mod := range mods {
		for _, f := range mod.Files {
			data[f.Shown] = f.Data
		}
	}
	var file string
	var lines []string
	for i, fault := range faults { // sorted, so each file is split once
		if fault.File != file {
			text, _ := textfile.Decode(fault.File, data[fault.File], new(diag.List))
			file, lines = fault.File, strings.Split(string(text), "\n")
		}
		if 0 < fault.Line && fault.Line <= len(lines) {
			faults[i].Source = lines[fault.Line-1]
		}
	}
}

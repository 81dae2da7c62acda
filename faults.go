package btlua

import (
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/textfile"
)

// quoteSources gives each fault the line that it points at.
func quoteSources(faults fault.List, mods []*modfiles.Mod) {
	data := map[string][]byte{}
	for _, mod := range mods {
		for _, f := range mod.Files {
			data[f.Shown] = f.Data
		}
	}
	var file string
	var lines []string
	for i, f := range faults { // sorted, so each file is split once
		if f.File != file {
			text, _ := textfile.Decode(f.File, data[f.File], new(fault.List))
			file, lines = f.File, strings.Split(string(text), "\n")
		}
		if 0 < f.Line && f.Line <= len(lines) {
			faults[i].Source = lines[f.Line-1]
		}
	}
}

// failedLookup matches the faults of a name that another mod might have supplied.
var failedLookup = regexp.MustCompile(
	`^unknown (task or composite|decorator|service|tree|query|generator|test) "|add it to depends in mod\.toml$`)

// dropEchoes leaves out what only follows from a missing dependency or a faulty
// manifest: the names that such a mod cannot find, unless they look misspelt.
func dropEchoes(faults fault.List, mods []*mod) fault.List {
	incomplete := map[string]bool{}
	for _, mod := range mods {
		for _, f := range mod.Files {
			incomplete[f.Shown] = mod.Incomplete
		}
	}
	return slices.DeleteFunc(faults, func(f diag.Fault) bool {
		return incomplete[f.File] && failedLookup.MatchString(f.Words()) && !strings.Contains(f.Hint, "did you mean")
	})
}

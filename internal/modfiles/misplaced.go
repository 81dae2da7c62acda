package modfiles

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

// meantFolders gives the folder that a wrong name was plainly meant to be.
var meantFolders = map[string]string{
	"tree": "trees", "node": "nodes", "libs": "lib", "patch": "patches", "patchs": "patches",
	"query": "queries", "querys": "queries", "scene": "scenes", "test": "tests",
}

// signs tell a mod's file by its text, since tools keep their own .toml and .lua
// files at the top.
var signs = []struct {
	extension, folder string
	text              *regexp.Regexp
}{
	{".toml", "trees", regexp.MustCompile(`(?m)^\s*root\s*=`)},
	{".toml", "patches", regexp.MustCompile(`(?m)^\s*\[\[edit\]\]`)},
	{".toml", "scenes", regexp.MustCompile(`(?m)^\s*\[\[actors\]\]`)},
	{".toml", "queries", regexp.MustCompile(`(?m)^\s*\[generator\]`)},
	{".lua", "nodes", regexp.MustCompile(`(?m)^[^-\n]*\bbt\.(task|decorator|service|generator|query_test)\s*\(?\s*["']`)},
	{".lua", "tests", regexp.MustCompile(`(?m)^\s*(describe|it)\s*\(`)},
}

func (r *reader) warnIfMisplaced(entry fs.DirEntry) {
	if advice := misplaced(r.fsys, entry); advice != "" {
		r.faults.Warnf("todo", r.at(entry.Name()), "this is not read: %s", advice)
	}
}

// misplaced says what to do with an entry at the top of a mod that was plainly
// meant to be part of it, or is empty.
func misplaced(fsys fs.FS, entry fs.DirEntry) string {
	const enoughToTell = 64 << 10
	name := strings.ToLower(entry.Name())
	switch {
	case entry.IsDir() && meantFolders[name] != "":
		return fmt.Sprintf("rename it to %s/", meantFolders[name])
	case !entry.Type().IsRegular():
		return ""
	case name == manifestName+".txt", name == manifestName+".toml", name == "mods.toml":
		return "rename it to " + manifestName
	case extension(name) != ".toml" && extension(name) != ".lua":
		return ""
	}
	data, _ := readStart(fsys, entry.Name(), enoughToTell)
	text, _ := textfile.Decode(name, data, new(fault.List))
	for _, sign := range signs {
		if sign.extension == extension(name) && sign.text.Match(text) {
			return fmt.Sprintf("move it into %s/", sign.folder)
		}
	}
	return ""
}

// misnamed says what is wrong with a file inside one of a mod's folders, or is empty.
func misnamed(name string) string {
	ext := extension(name)
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch inner := extension(stem); {
	case ext == ".txt" && (inner == ".toml" || inner == ".lua"):
		return fmt.Sprintf("its name ends in .txt, which Windows may be hiding; rename it to %s", path.Base(stem))
	case belongs(name), topFolder(name) == "tests":
	case ext == ".lua":
		return "scripts belong in nodes/, lib/ or tests/"
	case ext == ".toml":
		return "TOML files belong in trees/, patches/, queries/ or scenes/"
	}
	return ""
}

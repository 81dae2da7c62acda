package modfiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

// Bounds on one mod, far above real use.
const (
	maxEntries = 20000
	maxBytes   = 256 << 20
	maxFolders = 32 // nested in one another
)

const notFollowed = "this is a symbolic link, which could lead out of the mod, so it is not followed"

// readMod fills in the files of the mod at the root of fsys.
func readMod(fsys fs.FS, mod *Mod, faults *fault.List) {
	r := modReader{fsys: fsys, faults: faults, mod: mod}
	for _, entry := range r.list(".") {
		if name := entry.Name(); extensionsIn[topFolder(name)] != nil || isManifest(name) && !entry.IsDir() {
			r.visit(name, entry)
		} else if !Stray(name) {
			r.warnIfMisplaced(entry)
		}
	}
	slices.SortFunc(mod.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

type modReader struct {
	fsys           fs.FS
	faults         *fault.List
	mod            *Mod
	entries, bytes int
}

func (r *modReader) at(name string) diag.Pos { return diag.Pos{File: path.Join(r.mod.Prefix, name)} }

func (r *modReader) unreadable(name string, err error) {
	r.faults.Errorf("unreadable-file", r.at(name), "cannot be read: %v", withoutPath(err))
}

// withoutPath drops an error's path, which the fault has already.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (r *modReader) list(folder string) []fs.DirEntry {
	entries, err := fs.ReadDir(r.fsys, folder)
	if err != nil {
		r.unreadable(folder, err)
	}
	return entries
}

// Stray tells whether a name is that of a file which an editor or an operating
// system has left behind.
func Stray(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasPrefix(name, "~$") ||
		strings.HasSuffix(name, "~") || name == "__MACOSX"
}

func (r *modReader) visit(name string, entry fs.DirEntry) {
	if r.entries > maxEntries || r.bytes > maxBytes || Stray(entry.Name()) {
		return
	}
	r.entries++
	switch {
	case entry.Type()&fs.ModeSymlink != 0:
		r.faults.Warnf("unreadable-file", r.at(name), notFollowed)
	case entry.IsDir() && strings.Count(name, "/") >= maxFolders:
		r.faults.Errorf("limit", r.at(name), "folders are nested more than %d deep, which is the limit", maxFolders)
	case entry.IsDir():
		for _, inner := range r.list(name) {
			r.visit(path.Join(name, inner.Name()), inner)
		}
		return
	case misnamed(name) != "":
		r.faults.Warnf("misplaced-file", r.at(name), "this file is not read: %s", misnamed(name))
	case !belongs(name):
	case !entry.Type().IsRegular():
		r.faults.Errorf("unreadable-file", r.at(name), "this is not an ordinary file")
	default:
		r.read(name)
	}
	if r.entries > maxEntries || r.bytes > maxBytes {
		r.faults.Errorf("too-large", r.at(name), "the mod has more than %d files or %d MiB, which is the limit", maxEntries, maxBytes>>20)
	}
}

func readStart(fsys fs.FS, name string, most int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return io.ReadAll(io.LimitReader(file, most))
}

func (r *modReader) read(name string) {
	// One byte more than the limit is enough for the file to be refused.
	data, err := readStart(r.fsys, name, int64(textfile.MaxSizeOf(name))+1)
	if err != nil {
		r.unreadable(name, err)
		return
	}
	r.bytes += len(data)
	r.mod.Files = append(r.mod.Files, File{Path: name, Shown: r.at(name).File, Data: data})
}

// meantFolders gives the folder that a wrong name was plainly meant to be.
var meantFolders = map[string]string{
	"tree": "trees", "node": "nodes", "libs": "lib", "patch": "patches", "patchs": "patches",
	"query": "queries", "querys": "queries", "scene": "scenes", "blackboard": "blackboards", "test": "tests",
}

// fileSignatures tell a mod's file by its text, since tools keep their own .toml and .lua
// files at the top.
var fileSignatures = []struct {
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

func (r *modReader) warnIfMisplaced(entry fs.DirEntry) {
	if advice := misplaced(r.fsys, entry); advice != "" {
		r.faults.Warnf("misplaced-file", r.at(entry.Name()), "this is not read: %s", advice)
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
	for _, sign := range fileSignatures {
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
	case belongs(name), topFolder(name) == "tests", topFolder(name) == "data":
	case ext == ".lua":
		return "scripts belong in nodes/, lib/ or tests/"
	case ext == ".toml":
		return "TOML files belong in trees/, blackboards/, data/, patches/, queries/ or scenes/"
	}
	return ""
}

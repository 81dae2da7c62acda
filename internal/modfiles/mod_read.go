package modfiles

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

// Bounds on one mod, far above real use.
const (
	maxEntries = 20000
	maxFolders = 32 // nested in one another
)

const notFollowed = "this is a %s, which could lead out of the mod, so it is not followed"

// modReader fills in the files of one mod.
type modReader struct {
	*modSource
	from candidate
	mod  *Mod
	// sizes has the files to read, by their paths.
	sizes      map[string]int64
	ownEntries int
	// refused is set once a limit is passed or a zip proves damaged, which ends all reading.
	refused bool
}

func (r *modReader) listFiles() {
	r.sizes = map[string]int64{}
	for _, entry := range r.list(".") {
		if name := entry.Name(); extensionsIn[topFolder(name)] != nil || isManifest(name) && !entry.IsDir() {
			r.visit(name, entry)
		} else if !Stray(name) {
			r.warnIfMisplaced(entry)
		}
	}
}

func (r *modReader) readFiles() {
	for _, name := range slices.Sorted(maps.Keys(r.sizes)) {
		if !r.refused {
			r.read(name)
		}
	}
}

// refuse names the zip if there is one, since the file's own name may not lead to it.
func (r *modReader) refuse(name string, err error) {
	r.refused = true
	if r.from.zip == "" {
		r.faults.Errorf("", r.at(name), "%v", err)
		return
	}
	r.faults.Errorf("", diag.Pos{File: r.from.zip}, "at %.200q: %v", strings.TrimPrefix(r.from.inZip()+"/"+name, "/"), err)
}

func (r *modReader) at(name string) diag.Pos { return diag.Pos{File: path.Join(r.mod.Prefix, name)} }

func (r *modReader) unreadable(name string, err error) {
	if r.from.zip != "" {
		r.refuse(name, fault.New("unreadable-file", "the zip cannot be read: %v", readError(err)))
		return
	}
	r.faults.Errorf("unreadable-file", r.at(name), "cannot be read: %v", readError(err))
}

// readError drops an error's path, which the fault has already, and says what is wrong with a zip.
func readError(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return errors.New("it is compressed by another method than Deflate")
	case errors.Is(err, zip.ErrChecksum):
		return errors.New("it is damaged, since a checksum is wrong")
	case corrupt, errors.Is(err, zip.ErrFormat), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("it is damaged, cut short, or not a zip")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (r *modReader) list(folder string) []fs.DirEntry {
	entries, err := disk.ReadDir(r.from.fsys, folder)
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
	if r.refused || Stray(entry.Name()) {
		return
	}
	r.entries++
	r.ownEntries++
	switch {
	case r.ownEntries > maxEntries:
		r.refuse(name, fault.New("too-large", "the mod has more than %d files and folders, which is the limit", maxEntries))
	case r.entries > maxAllEntries:
		r.refuse(name, fault.New("too-large", "the mods have more than %d files and folders together, which is the limit", maxAllEntries))
	case entry.Type()&fs.ModeSymlink != 0:
		r.faults.Warnf("unreadable-file", r.at(name), notFollowed, "symbolic link")
	case disk.IsJunction(entry):
		r.faults.Warnf("unreadable-file", r.at(name), notFollowed, "junction")
	case entry.IsDir() && strings.Count(name, "/") >= maxFolders:
		r.faults.Errorf("limit", r.at(name), "folders are nested more than %d deep, which is the limit", maxFolders)
	case entry.IsDir():
		for _, inner := range r.list(name) {
			r.visit(path.Join(name, inner.Name()), inner)
		}
	case misnamed(name) != "":
		r.faults.Warnf("misplaced-file", r.at(name), "this file is not read: %s", misnamed(name))
	case !belongs(name):
	case !entry.Type().IsRegular():
		r.faults.Errorf("unreadable-file", r.at(name), "this is not an ordinary file")
	default:
		r.add(name, entry)
	}
}

// enoughOf returns how much of a file to read: one byte more than the limit has it refused.
func enoughOf(name string) int64 { return int64(textfile.MaxSizeOf(name)) + 1 }

func (r *modReader) add(name string, entry fs.DirEntry) {
	info, err := entry.Info()
	if err != nil {
		r.unreadable(name, err)
		return
	}
	r.sizes[name] = min(max(info.Size(), 0), enoughOf(name))
	if err := r.count(r.sizes[name], r.from.zip != ""); err != nil {
		r.refuse(name, err)
	}
}

// readStart reads no more than most bytes, into a buffer that fits the expected number.
func readStart(fsys fs.FS, name string, expected, most int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	data := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, most))
	return data.Bytes(), err
}

func (r *modReader) read(name string) {
	data, err := readStart(r.from.fsys, name, r.sizes[name], enoughOf(name))
	if err != nil {
		r.unreadable(name, err)
		return
	}
	if err := r.count(int64(len(data))-r.sizes[name], r.from.zip != ""); err != nil { // it may have grown
		r.refuse(name, err)
	}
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
	if advice := misplaced(r.from.fsys, entry); advice != "" {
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
	data, _ := readStart(fsys, entry.Name(), 0, enoughToTell)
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

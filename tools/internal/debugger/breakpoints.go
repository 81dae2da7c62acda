package debugger

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/go-dap"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/textfile"
)

// sources knows the mods' files and the client's breakpoints.
type sources struct {
	mutex sync.Mutex
	// dirs has the folder of each mod, and paths the place on disk of each file, by the name that scripts have for it.
	dirs, paths map[string]string
	marked      []*markedFile
	lastID      int
	// active has the breakpoints that can be hit. The command reads it at every line.
	active atomic.Pointer[map[place][]*breakpoint]
}

// markedFile is a file with breakpoints, by the client's path for it.
type markedFile struct {
	path        string
	breakpoints []*breakpoint
}

type breakpoint struct {
	id, wanted int
	condition  string
	// unknownKind marks one with a hit count or a message, which would be misread as a plain one.
	unknownKind bool
	told        dap.Breakpoint
}

type place struct {
	line int
	file string
}

// addFiles is told of each load. A replay compiles its mods again from memory, under the names that
// they were recorded with, so a mod without a folder is taken for one that was seen before.
func (s *session) addFiles(mods []btlua.ModInfo) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.dirs == nil {
		s.dirs, s.paths = map[string]string{}, map[string]string{}
	}
	for _, mod := range mods {
		dir, known := s.dirs[mod.Name]
		switch {
		case mod.Dir != "" || mod.Zip != "":
			dir, s.dirs[mod.Name] = mod.Dir, mod.Dir
		case !known && len(s.dirs) == 1:
			dir = slices.Collect(maps.Values(s.dirs))[0]
		}
		for _, f := range mod.Files {
			if dir != "" {
				s.paths[f.Shown] = filepath.Join(dir, filepath.FromSlash(f.Path))
			}
		}
	}
	s.placeAll()
}

func (s *session) setBreakpoints(arguments dap.SetBreakpointsArguments) dap.SetBreakpointsResponseBody {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wanted := arguments.Breakpoints
	for _, line := range arguments.Lines {
		if len(arguments.Breakpoints) == 0 {
			wanted = append(wanted, dap.SourceBreakpoint{Line: line})
		}
	}
	file := &markedFile{path: arguments.Source.Path}
	for _, b := range wanted {
		s.lastID++
		file.breakpoints = append(file.breakpoints, &breakpoint{
			id: s.lastID, wanted: b.Line + s.lineOffset, condition: strings.TrimSpace(b.Condition), unknownKind: b.HitCondition+b.LogMessage != "",
		})
	}
	s.marked = slices.DeleteFunc(s.marked, func(old *markedFile) bool { return sameFile(old.path, file.path) })
	if len(wanted) > 0 {
		s.marked = append(s.marked, file)
	}
	s.placeAll()
	body := dap.SetBreakpointsResponseBody{Breakpoints: []dap.Breakpoint{}}
	for _, b := range file.breakpoints {
		body.Breakpoints = append(body.Breakpoints, b.told)
	}
	return body
}

// placeAll moves each breakpoint to a line with code, and tells the client of those that have changed.
func (s *session) placeAll() {
	active := map[place][]*breakpoint{}
	for _, file := range s.marked {
		var names []string
		for name, at := range s.paths {
			if sameFile(at, file.path) {
				names = append(names, name)
			}
		}
		var lines []int
		problem := errors.New("this file is in no mod that is loaded")
		if len(names) > 0 || s.paths == nil && scriptPath.MatchString(filepath.ToSlash(file.path)) {
			lines, problem = linesWithCode(file.path)
		}
		for _, b := range file.breakpoints {
			now := dap.Breakpoint{Id: b.id, Line: b.wanted - s.lineOffset}
			line, err := b.find(file.path, lines)
			if err = cmp.Or(problem, err); err != nil {
				now.Message = err.Error()
			} else {
				now.Verified, now.Line = true, line-s.lineOffset
				for _, name := range names {
					active[place{line, name}] = append(active[place{line, name}], b)
				}
			}
			if b.told.Id != 0 && b.told != now {
				s.event("breakpoint", dap.BreakpointEventBody{Reason: "changed", Breakpoint: now})
			}
			b.told = now
		}
	}
	s.active.Store(&active)
}

func (b *breakpoint) find(file string, lines []int) (int, error) {
	i, exact := slices.BinarySearch(lines, b.wanted)
	switch {
	case b.unknownKind:
		return 0, errors.New("a breakpoint can have a condition, but no hit count and no message to log")
	case isTOML(file) && !exact:
		return 0, errors.New("in a tree, only the test of an If can have a breakpoint")
	case i == len(lines):
		return 0, errors.New("there is no code on this line or below it")
	case b.condition != "":
		if _, err := sandbox.CompileWatch(b.condition, nil); err != nil {
			return 0, errors.New("the condition is faulty: " + fault.Join(err.Message, err.Hint))
		}
	}
	return lines[i], nil
}

// scriptPath matches the files that may turn out to be a mod's, for breakpoints that come before the launch.
var scriptPath = regexp.MustCompile(`(?i)(^|/)((nodes|lib|tests)/.*\.lua|(trees|patches)/.*\.toml)$`)

// sameFile leaves case, slashes and links to the file system.
func sameFile(a, b string) bool {
	if a == b || !strings.EqualFold(filepath.Base(a), filepath.Base(b)) {
		return a == b
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func isTOML(file string) bool { return strings.EqualFold(filepath.Ext(file), ".toml") }

// ifTest matches the start of the test of an If, up to the line on which its text begins.
var ifTest = regexp.MustCompile(`\btest[ \t]*=[ \t]*(("""|''')\s*|["'])`)

// linesWithCode reads a file as the editor shows it.
func linesWithCode(file string) (lines []int, err error) {
	const maxBytes = 16 << 20
	if info, err := os.Stat(file); err != nil || !disk.IsRegular(info.Mode()) || info.Size() > maxBytes {
		return nil, errors.New("this file cannot be read")
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, _ := textfile.Decode(file, data, new(fault.List))
	if isTOML(file) {
		line, counted := 1, 0
		for _, match := range ifTest.FindAllIndex(text, -1) {
			line, counted = line+strings.Count(string(text[counted:match[1]]), "\n"), match[1]
			lines = append(lines, line)
		}
		return lines, nil
	}
	chunk, failure := sandbox.Compile(filepath.Base(file), text)
	if failure != nil {
		return nil, failure
	}
	lines = slices.DeleteFunc(slices.Concat(chunk.Lines()...), func(line int) bool { return line <= 0 })
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

// source describes a script's file, by the client's own path for it if that is known.
func (s *session) source(name string) *dap.Source {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	source := &dap.Source{Name: path.Base(name), Path: s.paths[name]}
	if source.Path == "" {
		source.Name, source.PresentationHint = name, "deemphasize"
	}
	for _, file := range s.marked {
		if filepath.IsAbs(file.path) && sameFile(file.path, source.Path) {
			source.Path = file.path
		}
	}
	return source
}

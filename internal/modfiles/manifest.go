package modfiles

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

const maxModNameLength = 100 // bytes

// Manifest says what a mod is called and what it needs.
type Manifest struct {
	Name, Version, Description string
	Author, License, Homepage  string
	// Depends names the loaded mods that this one may use, and Absent the optional
	// dependencies that are not loaded. Order fills in both.
	Depends, Absent []string
	// Incomplete is set if the mod may lack something that it needs. That has been
	// reported, so the names that it cannot find need not be.
	Incomplete bool

	namePos, versionPos diag.Pos
	needs, conflicts    []relation
	// faulty is set if mod.toml has errors, and so may say more than was read.
	faulty bool
	// listed has the names of all needs, loaded or not.
	listed map[string]bool
}

// ImpliedManifest returns the manifest of a mod that has none. at stands for its folder.
func ImpliedManifest(folder string, at diag.Pos, faults *fault.List) *Manifest {
	if flaw := whyBadName(folder); flaw != "" {
		faults.Errorf("bad-name", at, `the mod is named after its folder, %q, but a mod's name %s; write name = "..." in mod.toml`, folder, flaw)
	}
	return &Manifest{Name: folder, namePos: at}
}

// ParseManifest reads the manifest of the mod in a folder. The result is never nil.
func ParseManifest(folder, file string, data []byte, faults *fault.List) *Manifest {
	start := diag.Pos{File: file, Line: 1, Column: 1}
	doc, ok := tomldoc.Parse(file, data, faults)
	if !ok {
		return &Manifest{Name: nameInBrokenFile(folder, data), namePos: start, Incomplete: true, faulty: true}
	}
	before := len(*faults)
	top := tomldoc.NewTable("a mod's manifest", start, doc, faults)
	m := &Manifest{Name: top.String("name", folder), namePos: top.Pos("name")}
	if _, named := top.Field("name"); !named {
		m = ImpliedManifest(folder, start, faults)
	} else if flaw := whyBadName(m.Name); flaw != "" {
		faults.Errorf("bad-name", m.namePos, "a mod's name %s", flaw)
		m.Name = folder
	}
	m.Version, m.Description = top.String("version", ""), top.String("description", "")
	m.Author, m.License, m.Homepage = top.String("author", ""), top.String("license", ""), top.String("homepage", "")
	m.versionPos = top.Pos("version")
	m.readRelations(top, faults)
	top.RejectUnknown()
	m.faulty = (*faults)[before:].HasErrors()
	m.Incomplete = m.faulty
	return m
}

var nameLine = regexp.MustCompile(`(?m)^[ \t]*name[ \t]*=[ \t]*["'“‘]([^"'”’\r\n]+)`)

// nameInBrokenFile finds the name in a manifest that does not parse, so that the mods that
// depend on it are not told that it is not loaded.
func nameInBrokenFile(folder string, data []byte) string {
	if text, ok := textfile.Decode("", data, new(fault.List)); ok {
		data = text
	}
	if match := nameLine.FindSubmatch(data); match != nil && whyBadName(string(match[1])) == "" {
		return string(match[1])
	}
	return folder
}

func (m *Manifest) readRelations(top *tomldoc.Table, faults *fault.List) {
	m.listed = map[string]bool{}
	written := map[string]bool{}
	for _, list := range []string{"depends", "optional_depends", "conflicts"} {
		for _, item := range top.List(list) {
			text, isText := item.Data.(string)
			r := parseRelation(text, item.Pos)
			r.optional = list == "optional_depends"
			switch {
			case !isText:
				faults.Errorf("wrong-type", item.Pos, "each entry of %q must be the name of a mod in quotes, not %s", list, tomldoc.Describe(item))
			case whyBadName(r.name) != "":
				faults.Errorf("bad-name", item.Pos, "a mod's name %s", whyBadName(r.name))
			case list == "conflicts" && r.name == m.Name:
				faults.Errorf("mod-conflict", item.Pos, "the mod %q cannot conflict with itself", m.Name)
			case list == "conflicts":
				m.conflicts = append(m.conflicts, r)
			case r.name == m.Name, text == m.Name:
				faults.Errorf("cycle", item.Pos, "the mod %q cannot depend on itself", m.Name)
			case written[text]:
				faults.Warnf("duplicate", item.Pos, "%q is listed as a dependency already", text)
			default:
				written[text], m.listed[r.name] = true, true
				m.needs = append(m.needs, r)
			}
		}
	}
}

// whyBadName ends the sentence "a mod's name ...", or is empty for a good name.
func whyBadName(name string) string {
	switch {
	case name == "":
		return "cannot be empty"
	case len(name) > maxModNameLength:
		return "cannot be longer than 100 bytes"
	case strings.Contains(name, ":"):
		return `cannot have a colon, which divides "mod:name"`
	case strings.ContainsAny(name, `/\`):
		return "cannot have a slash; it is not a path"
	case strings.TrimSpace(name) != name:
		return "cannot begin or end with a space"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "cannot have characters that are not text"
	}
	return ""
}

// Pos returns where the mod's name is given.
func (m *Manifest) Pos() diag.Pos { return m.namePos }

// Lists tells whether the mod depends on another, perhaps optionally.
func (m *Manifest) Lists(name string) bool { return m.listed[name] }

// Needs names the dependencies that are not optional.
func (m *Manifest) Needs() (names []string) {
	for _, need := range m.needs {
		if !need.optional {
			names = append(names, need.name)
		}
	}
	return names
}

// CheckNeeds reports those of them that are not loaded. Unlike Order, it changes nothing.
func (m *Manifest) CheckNeeds(loaded func(name string) bool, faults *fault.List) {
	for _, need := range m.needs {
		if !need.optional && !loaded(need.name) && !loaded(need.text) {
			faults.Errorf("unknown-mod", need.pos, "the mod %q depends on the mod %q, which is not loaded", m.Name, need.name)
		}
	}
}

package modfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// The folders whose files are documents.
const (
	Data        = "data"
	Blackboards = "blackboards"
	Queries     = "queries"
	Scenes      = "scenes"
)

var documentFolders = []string{Data, Blackboards, Queries, Scenes}

// Document is a TOML file that is patched as plain tables and lists, before it is
// read as a scene, a query, a blackboard or data.
type Document struct {
	Mod, Name string
	Pos       diag.Pos
	Fields    []ast.Field
	// Unreadable is set if the file is not TOML, which has been reported.
	Unreadable bool
	// Patches names the files that have edited it.
	Patches []string

	folder, path string
}

// ParseDocument reads the document called name, of the given mod, from the bytes of a file.
func ParseDocument(mod, name, file string, data []byte, faults *fault.List) *Document {
	fields, ok := tomldoc.Parse(file, data, faults)
	return &Document{Mod: mod, Name: name, Pos: diag.Pos{File: file, Line: 1, Column: 1}, Fields: fields, Unreadable: !ok}
}

// Path is that of the file within its mod.
func (d *Document) Path() string { return d.path }

// fullName is how a patch names the document.
func (d *Document) fullName() string { return d.Mod + ":" + d.folder + "/" + d.Name }

// belowFolder gives "items/tools" for "data/items/tools.toml".
func belowFolder(file string) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(file, path.Ext(file)), "/")
	return name
}

// Definitions holds the TOML files of all mods, read but not yet patched or checked.
type Definitions struct {
	trees     []*treeFile
	documents []*Document
	patches   []*Patch
	files     map[string]source // by the name that faults show
	mods      []*Manifest
	order     map[string]int     // in mods
	needs     map[[2]string]bool // what dependsOn has found
}

// source tells where a file lies.
type source struct {
	mod    *Manifest
	folder string
}

// Read adds the files of a mod. Mods must come in the order of loading.
func (d *Definitions) Read(mod *Mod, manifest *Manifest, faults *fault.List) {
	if d.files == nil {
		d.files, d.order, d.needs = map[string]source{}, map[string]int{}, map[[2]string]bool{}
	}
	d.order[manifest.Name], d.mods = len(d.mods), append(d.mods, manifest)
	for _, f := range mod.Files {
		d.files[f.Shown] = source{manifest, topFolder(f.Path)}
	}
	for _, f := range mod.In("trees", ".toml") {
		d.trees = append(d.trees, parseTreeFile(manifest, f.Stem(), f.Shown, f.Data, faults))
	}
	for _, f := range mod.In("patches", ".toml") {
		if patch := parsePatch(manifest, f.Shown, f.Data, faults); patch != nil {
			d.patches = append(d.patches, patch)
		}
	}
	for _, folder := range documentFolders {
		for _, f := range mod.In(folder, ".toml") {
			doc := ParseDocument(manifest.Name, f.Stem(), f.Shown, f.Data, faults)
			if doc.folder, doc.path = folder, f.Path; folder == Data {
				doc.Name = belowFolder(f.Path)
			}
			d.documents = append(d.documents, doc)
		}
	}
}

// ModAt returns the mod whose file holds a place. A name is looked up in the mod
// that wrote it, which after a patch need not be the document's.
func (d *Definitions) ModAt(at diag.Pos) string {
	if mod := d.files[at.File].mod; mod != nil {
		return mod.Name
	}
	return ""
}

// related tells whether two mods are the same, or one depends on the other, even through others.
func (d *Definitions) related(a, b string) bool { return d.dependsOn(a, b) || d.dependsOn(b, a) }

func (d *Definitions) dependsOn(mod, other string) bool {
	pair := [2]string{mod, other}
	if _, known := d.needs[pair]; !known && mod != other {
		d.needs[pair] = false // ends a cycle
		d.needs[pair] = slices.ContainsFunc(d.mods[d.order[mod]].Depends, func(next string) bool { return d.dependsOn(next, other) })
	}
	return mod == other || d.needs[pair]
}

// FolderAt returns the folder, such as "patches", whose file holds a place.
func (d *Definitions) FolderAt(at diag.Pos) string { return d.files[at.File].folder }

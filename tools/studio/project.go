package studio

import (
	"bytes"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/drafts"
)

// sourceContext is how many lines are shown to either side of one that is asked for.
const sourceContext = 5

type projectView struct {
	Title    string     `json:"title"`
	Source   string     `json:"source"`
	Editable bool       `json:"editable"`
	Hz       int        `json:"hz"`
	Trees    []string   `json:"trees"`
	Types    []typeView `json:"types"`
	Mods     []modView  `json:"mods"`
}

type modView struct {
	Name     string   `json:"name"`
	Depends  []string `json:"depends"`
	ReadOnly string   `json:"readOnly,omitempty"`
}

type typeView struct {
	Name   string      `json:"name"`
	Kind   string      `json:"kind"`
	Doc    string      `json:"doc"`
	Script bool        `json:"script"`
	Mod    string      `json:"mod,omitempty"`
	Aborts []string    `json:"aborts"`
	Params []paramView `json:"params"`
}

type paramView struct {
	Name     string   `json:"name"`
	Doc      string   `json:"doc"`
	Types    []string `json:"types"`
	Form     string   `json:"form"`
	Values   []string `json:"values,omitempty"`
	Default  string   `json:"default,omitempty"`
	Required bool     `json:"required"`
	Literal  bool     `json:"literal,omitempty"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`
}

// viewOfProject lists the trees and types of mods, which may be nil.
func viewOfProject(mods *btlua.Mods) projectView {
	view := projectView{Trees: []string{}, Types: []typeView{}, Mods: []modView{}}
	if mods == nil {
		return view
	}
	files := drafts.NewFiles(mods, nil)
	for _, mod := range mods.List() {
		entry := modView{Name: mod.Name, Depends: append([]string{}, mod.Depends...)}
		if err := files.ReadOnly(mod.Name); err != nil {
			entry.ReadOnly = err.Error()
		}
		view.Mods = append(view.Mods, entry)
	}
	for _, tree := range mods.Library().Trees() {
		view.Trees = append(view.Trees, tree.String())
	}
	types := mods.Library().Types()
	uses := map[string]int{}
	for _, t := range types {
		uses[t.Name]++
	}
	for _, t := range types {
		entry := viewOfType(t)
		if t.Mod != "" && uses[t.Name] > 1 {
			entry.Name = t.Mod + ":" + t.Name
		}
		view.Types = append(view.Types, entry)
	}
	return view
}

func viewOfType(t *host.Type) typeView {
	view := typeView{Name: t.Name, Kind: t.Kind.String(), Doc: t.Doc, Script: t.Mod != "", Mod: t.Mod, Aborts: []string{}, Params: []paramView{}}
	if t.Kind == host.Decorator || t.Kind == host.Composite {
		for _, mode := range backend.AbortModes(t) {
			view.Aborts = append(view.Aborts, mode.String())
		}
	}
	for _, p := range slices.Concat(t.Params, backend.Settings(t.Kind)) {
		if !slices.ContainsFunc(view.Params, func(known paramView) bool { return known.Name == p.Name }) {
			view.Params = append(view.Params, viewOfParam(t, p))
		}
	}
	return view
}

func viewOfParam(owner *host.Type, p host.Param) paramView {
	view := paramView{Name: p.Name, Doc: p.Doc, Types: []string{}, Form: "value", Values: p.Values, Required: backend.Required(&p)}
	for _, t := range p.Type.Each() {
		view.Types = append(view.Types, t.String())
	}
	view.Literal = p.Form == host.LiteralOnly
	view.Min, view.Max = finiteBound(p.Min), finiteBound(p.Max)
	if p.Default.Type() != 0 {
		view.Default = describe.Literal(p.Default)
	}
	runsTree := owner.Mod == "" && strings.HasPrefix(owner.Name, "RunBehavior")
	switch {
	case p.Form == host.KeyName:
		view.Form = "key"
	case p.Form == host.Group:
		view.Form = "other"
	case runsTree && p.Name == "tree":
		view.Form = "tree"
	}
	return view
}

// finiteBound drops what JSON cannot hold.
func finiteBound(bound *float64) *float64 {
	if bound == nil || finite(*bound) != *bound {
		return nil
	}
	return bound
}

func findTree(mods *btlua.Mods, id string) (treeView, error) {
	tree, err := mods.Library().Tree("", id)
	if err != nil {
		return treeView{}, notFound("%v", err)
	}
	view := viewOf(tree)
	// The compiled tree does not know its parent, nor what patches have taken out of it.
	work := editing{files: drafts.NewFiles(mods, nil), mods: mods, tree: view.ID, mod: tree.Mod}
	if written, err := work.openTree(); err == nil && view.Root != nil {
		view.Extends = written.Extends
		draw(written, nil).credit(view.Root)
	}
	return view, nil
}

// findFile looks only among the files that were loaded, and never on disk.
func findFile(mods *btlua.Mods, shown string) (btlua.ModInfo, btlua.File, bool) {
	if mods != nil {
		for _, mod := range mods.List() {
			if i := slices.IndexFunc(mod.Files, func(f btlua.File) bool { return f.Shown == shown }); i >= 0 {
				return mod, mod.Files[i], true
			}
		}
	}
	return btlua.ModInfo{}, btlua.File{}, false
}

func excerpt(mods *btlua.Mods, shown string, line int) (sourceView, error) {
	_, file, found := findFile(mods, shown)
	if !found {
		return sourceView{}, notFound("no loaded mod has the file %.200q", shown)
	}
	return linesAround(shown, file.Data, line), nil
}

func linesAround(shown string, data []byte, line int) sourceView {
	view, number := sourceView{File: shown, First: max(line-sourceContext, 1), Lines: []string{}}, 0
	for text := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if number++; number >= view.First && number-sourceContext <= line {
			view.Lines = append(view.Lines, clipped(strings.TrimRight(string(text), "\r\n")))
		}
	}
	return view
}

package btlua

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

// ModInfo describes a loaded mod.
type ModInfo struct {
	Name, Version, Description string
	// Dir is the full path of its folder, or empty if it came from an fs.FS.
	Dir string
	// Depends names its dependencies, with the optional ones that are loaded.
	Depends []string
	// Files are in the order of their paths.
	Files []File
}

// File is one file of a mod.
type File struct {
	// Path is relative to the mod, with slashes.
	Path string
	// Shown names the file in faults and in scripts' errors.
	Shown string
	// Data is as it was saved, in any encoding. It must not be changed.
	Data []byte
}

// List describes the mods, in the order of loading.
func (m *Mods) List() []ModInfo {
	list := make([]ModInfo, len(m.mods))
	for i, mod := range m.mods {
		list[i] = ModInfo{
			Name: mod.Name, Version: mod.Version, Description: mod.Description,
			Dir: mod.Dir, Depends: slices.Clone(mod.Depends),
		}
		for _, f := range mod.Files {
			list[i].Files = append(list[i].Files, File(f))
		}
	}
	return list
}

// only loads one of the mods again from memory, with its dependencies and without
// the others, whose patches may have changed it.
func (m *Mods) only(name string) (*Mods, error) {
	o := m.origin
	o.folders = nil
	needed := map[string]bool{name: true}
	for _, mod := range slices.Backward(m.mods) { // a mod comes after its dependencies
		if needed[mod.Name] {
			o.folders = append(o.folders, mod.Mod)
			for _, dependency := range mod.Depends {
				needed[dependency] = true
			}
		}
	}
	switch len(o.folders) {
	case 0:
		return nil, fmt.Errorf("no mod %q is loaded", name)
	case len(m.mods):
		return m, nil
	}
	return compile(o)
}

// mod is a folder together with what its manifest says.
type mod struct {
	*modfiles.Mod
	*modfiles.Manifest
}

// arrange reads the manifests, and puts the mods in the order of loading.
func arrange(folders []*modfiles.Mod, faults *fault.List) []*mod {
	var manifests []*modfiles.Manifest
	folderOf := map[*modfiles.Manifest]*modfiles.Mod{}
	for _, folder := range folders {
		m := readManifest(folder, faults)
		manifests, folderOf[m] = append(manifests, m), folder
	}
	var mods []*mod
	for _, m := range modfiles.Order(manifests, faults) {
		mods = append(mods, &mod{folderOf[m], m})
	}
	return mods
}

func readManifest(folder *modfiles.Mod, faults *fault.List) *modfiles.Manifest {
	files := folder.Manifests()
	if len(files) == 0 {
		return modfiles.ImpliedManifest(folder.Folder, diag.Pos{File: cmp.Or(folder.Prefix, folder.Folder)}, faults)
	}
	for _, f := range files[1:] {
		faults.Errorf("todo", diag.Pos{File: f.Shown}, "the mod already has a manifest, %s", files[0].Shown)
	}
	return modfiles.ParseManifest(folder.Folder, files[0].Shown, files[0].Data, faults)
}

package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua/host/diag"
)

// pointToNeighbours names the folder of a missing dependency, if one of its name
// lies beside a folder that was given.
func pointToNeighbours(faults diag.List, dirs []string) diag.List {
	faults = slices.Clone(faults)
	for i, fault := range faults {
		name := fault.MissingMod
		if name == "" || name == "." || name == ".." {
			continue
		}
		for _, dir := range dirs {
			beside := filepath.Join(dir, "..", name)
			if info, err := os.Stat(beside); err == nil && info.IsDir() && !slices.ContainsFunc(dirs, isFolder(info)) {
				faults[i].Hint += ": add " + filepath.ToSlash(beside) + " to the command"
				break
			}
		}
	}
	return faults
}

func isFolder(folder os.FileInfo) func(dir string) bool {
	return func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && os.SameFile(info, folder)
	}
}

package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua/host/diag"
)

// pointToNeighbours names the folder or zip of a missing dependency, if one of its name
// lies beside a folder that was given.
func pointToNeighbours(faults diag.List, dirs []string) diag.List {
	faults = slices.Clone(faults)
	for i, fault := range faults {
		name := fault.MissingMod
		if name == "" || name == "." || name == ".." {
			continue
		}
		for _, dir := range dirs {
			if beside, found := modBeside(dir, name, dirs); found {
				faults[i].Hint += ": add " + filepath.ToSlash(beside) + " to the command"
				break
			}
		}
	}
	return faults
}

// modBeside finds a folder or a zip of this name beside dir, unless it was given.
func modBeside(dir, name string, given []string) (string, bool) {
	for _, extension := range []string{"", ".zip", ".ZIP"} {
		beside := filepath.Join(dir, "..", name+extension)
		if info, err := os.Stat(beside); err == nil && info.IsDir() == (extension == "") && !slices.ContainsFunc(given, isFolder(info)) {
			return beside, true
		}
	}
	return "", false
}

func isFolder(folder os.FileInfo) func(dir string) bool {
	return func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && os.SameFile(info, folder)
	}
}

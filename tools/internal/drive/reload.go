package drive

import (
	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/display"
)

// Reload is [btlua.Host.Reload] for mods that somebody is editing. Mods that
// lack an agent's tree count as a broken edit: editors and version control remove files for
// a moment, and no later edit would bring the agent back.
func Reload(h *btlua.Host, mods *btlua.Mods, loadErr error) error {
	if loadErr == nil {
		if faults := missingTrees(h, mods); len(faults) > 0 {
			loadErr = diag.List(faults)
		}
	}
	_, err := h.Reload(mods, loadErr)
	return err
}

// missingTrees has a fault for each tree that agents have and the mods do not.
func missingTrees(h *btlua.Host, mods *btlua.Mods) (faults fault.List) {
	agents := map[*host.Tree]int{}
	for agent := range h.Agents() {
		agents[agent.Tree()]++
	}
	present := map[string]bool{}
	for _, tree := range mods.Library().Trees() {
		present[tree.String()] = true
	}
	for _, tree := range h.Library().Trees() {
		if agents[tree] > 0 && !present[tree.String()] {
			faults.Errorf("unknown-tree", diag.Pos{File: tree.Pos.File}, "the tree %q is gone, which would remove %s; put it back, or start the run again",
				tree, display.Count(agents[tree], "agent"))
		}
	}
	return faults
}

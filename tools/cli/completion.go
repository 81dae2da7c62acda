package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/reference"
)

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// addCompletion adds the completion command, and completes the mods, trees and
// scenes of every command that root has by now.
func (a *app) addCompletion(root *cobra.Command) {
	for _, command := range root.Commands() {
		if strings.HasPrefix(command.Use, command.Name()+" MOD...") {
			command.ValidArgsFunction = completeFolders
		}
		completeFlag(command, "tree", a.completeFromMods(treeNames))
		completeFlag(command, "scene", a.completeFromMods(sceneNames))
	}
	root.InitDefaultCompletionCmd("completion")
	// Left alone, cobra answers an unknown shell with its help and status 0.
	if completion, _, err := root.Find([]string{"completion"}); err == nil && completion != root {
		completion.Short, completion.Args = "Print a script that makes a shell complete these commands", cobra.ArbitraryArgs
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("name a shell: bash, zsh, fish or powershell")
		}
	}
}

// completeFlag does nothing if the command has no such flag.
func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(flag, complete)
}

func (a *app) completeFromMods(list func(*btlua.Mods) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, dirs []string, typed string) ([]string, cobra.ShellCompDirective) {
		// Faults are not shown, since they would land in the line that is being typed.
		mods, err := btlua.LoadDirs(dirs, a.options...)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return matching(list(mods), typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeNodeNames leaves the word to the shell if it begins no name, since it may be a mod.
func (a *app) completeNodeNames(command *cobra.Command, dirs []string, typed string) ([]string, cobra.ShellCompDirective) {
	if names, directive := a.completeFromMods(nodeNames)(command, dirs, typed); len(names) > 0 {
		return names, directive
	}
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// matching drops names with control characters too, which a shell would pass to the terminal.
func matching(names []string, typed string) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, typed) || display.Escape(name) != name
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func treeNames(mods *btlua.Mods) (names []string) {
	for _, tree := range mods.Library().Trees() {
		if _, err := mods.Library().Tree("", tree.Name); err == nil {
			names = append(names, tree.Name)
		} else { // several mods have the name
			names = append(names, tree.String())
		}
	}
	return names
}

func sceneNames(mods *btlua.Mods) (names []string) {
	for _, scene := range mods.Scenes() {
		if found, _ := mods.Scene(scene.Name); found == scene {
			names = append(names, scene.Name)
		} else {
			names = append(names, scene.String())
		}
	}
	return names
}

func nodeNames(mods *btlua.Mods) (names []string) {
	for _, entry := range reference.Of(mods) {
		names = append(names, entry.Name)
	}
	return names
}

package cli

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/scaffold"
	"github.com/spf13/cobra"
)

const newHelp = `New writes a small mod to start from: a tree, three Lua nodes, a test, and the
files with which editors complete and check it. DIR must be new or empty.

With --demo it writes a demo instead: heist, or colony if DIR is called that.
--demo=NAME chooses one for any folder. DIR defaults to the demo's name.`

// demoStories has a few words on each demo, by its name.
var demoStories = map[string]string{
	"heist":  "a thief robs a guarded manor",
	"colony": "a hamlet lives with wolves and raiders",
}

// anyDemo is the value of a bare --demo, which goes by the folder's name.
const anyDemo = "auto"

// chooseDemo gives the demo's name and its folder.
func chooseDemo(flag string, args []string) (name string, dirs []string, err error) {
	name = flag
	if flag == anyDemo {
		name = "heist"
		if len(args) == 1 && demoStories[filepath.Base(args[0])] != "" {
			name = filepath.Base(args[0])
		}
	}
	if demoStories[name] == "" {
		return "", nil, fmt.Errorf("there is no demo called %q; choose heist or colony", name)
	}
	if len(args) == 0 {
		args = []string{name}
	}
	return name, args, nil
}

func (a *app) newCommand() *cobra.Command {
	var demo string
	command := &cobra.Command{
		Use:               "new DIR",
		Short:             "Write a small mod to start from, or a demo",
		Long:              newHelp,
		Example:           "  btlua new village\n  btlua new --demo\n  btlua new --demo colony\n  btlua new --demo=colony hamlet",
		ValidArgsFunction: completeFolders,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if command.Flags().Changed("demo") {
				if demo, args, err = chooseDemo(demo, args); err != nil {
					return err
				}
			}
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one folder for the mod, as in: " + command.CommandPath() + " village")
			}
			program, path := command.Root().Name(), display.Escape(shellPath(args[0]))
			if demo != "" {
				if err := scaffold.NewDemo(demo, args[0], a.options...); err != nil {
					return failure{err}
				}
				return a.print(fmt.Sprintf("Made the demo, in which %[3]s. Try:\n\n"+
					"  %[1]s run %[2]s --view\n  %[1]s studio %[2]s\n  %[1]s test %[2]s\n", program, path, demoStories[demo]))
			}
			name, err := scaffold.NewMod(args[0], a.options...)
			if err != nil {
				return failure{err}
			}
			return a.print(fmt.Sprintf("Made the mod %q. Read trees/main.toml in it, and try:\n\n  %s run %s\n  %[2]s graph %[3]s\n", name, program, path))
		},
	}
	command.Flags().StringVar(&demo, "demo", "", "write the demo `NAME`, heist or colony, with its scene and its tests")
	command.Flags().Lookup("demo").NoOptDefVal = anyDemo
	completeFlag(command, "demo", cobra.FixedCompletions(slices.Sorted(maps.Keys(demoStories)), cobra.ShellCompDirectiveNoFileComp))
	return command
}

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN_./:-]+$`)

// shellPath spells a path so that it can be pasted into a shell as an argument.
func shellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if needsNoQuotes.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

const typesHelp = `Types writes what editors need to complete and check a mod: definitions for the
Lua Language Server, and a JSON Schema for each kind of TOML file. They include
the mods' own node types and keys, so run it again after changing those.`

func (a *app) typesCommand() *cobra.Command {
	var out text
	command := &cobra.Command{
		Use:     "types MOD... --out DIR",
		Short:   "Write Lua definitions and JSON Schemas for editors",
		Long:    typesHelp,
		Example: "  btlua types . --out types",
		Args:    needMods,
		RunE: func(_ *cobra.Command, dirs []string) error {
			if out == "" {
				return errors.New("name the folder to write to, as in: --out types")
			}
			mods, err := a.load(dirs)
			if err != nil {
				return err
			}
			names, err := scaffold.WriteTypes(string(out), mods)
			if err != nil {
				return failure{cannotWrite("the types to "+string(out), err)}
			}
			var report strings.Builder
			for _, name := range names {
				fmt.Fprintf(&report, "wrote %s\n", display.Escape(filepath.Join(string(out), name)))
			}
			return a.print(report.String())
		},
	}
	command.Flags().Var(&out, "out", "write the files into `DIR`")
	completeFlag(command, "out", completeFolders)
	return command
}

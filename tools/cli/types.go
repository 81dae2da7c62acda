package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/scaffold"
)

const typesHelp = `Types writes what editors need to complete and check a mod: definitions for the
Lua Language Server, and a JSON Schema for each kind of TOML file. They include
the mods' own node types, so run it again after changing one's parameters.`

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

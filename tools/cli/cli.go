// Package cli is the btlua command: its flags, its output and its exit status.
// A game can ship the command with its own nodes by calling [Main].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/display"
)

// Main runs the command that the process was given, and loads mods with the
// options. It returns the exit status: 0 if all went well, 1 if a mod did not
// load, a script raised an error or output could not be written, and 2 for
// wrong usage.
func Main(options ...btlua.Option) int {
	ctx, release := catchSignals()
	defer release()
	a := &app{stdout: streamOf(os.Stdout), stderr: streamOf(os.Stderr), options: options}
	return a.execute(ctx, os.Args[1:])
}

// app is what every command works with.
type app struct {
	stdout, stderr stream
	options        []btlua.Option
}

func (a *app) execute(ctx context.Context, args []string) int {
	help := &checkedWriter{to: a.stdout} // cobra drops some errors of writing, and takes others for wrong usage
	root := a.rootCommand(help)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	command, err := refuseUnknown(root, args)
	if err == nil {
		command, err = root.ExecuteContextC(ctx)
	}
	if help.err != nil {
		err = failure{cannotWrite("the output", help.err)}
	}
	if err == nil {
		return statusOK
	}
	if !errors.Is(err, errShown) {
		fmt.Fprintf(a.stderr, "btlua: %s\n", display.Escape(err.Error()))
	}
	if errors.As(err, new(failure)) {
		return statusFailed
	}
	fmt.Fprintf(a.stderr, "See '%s --help'.\n", command.CommandPath())
	return statusUsage
}

func (a *app) rootCommand(help io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "btlua",
		Short: "btlua runs Unreal-style behaviour trees, written in TOML, with nodes written in Lua.",
		Args:  cobra.ArbitraryArgs,
		RunE:  refuseCommand,
		// A mistyped command is the news, not the flags that follow it.
		FParseErrWhitelist:    cobra.FParseErrWhitelist{UnknownFlags: true},
		DisableFlagsInUseLine: true,
		SilenceErrors:         true,
		SilenceUsage:          true,
		Version:               version(),
	}
	root.InitDefaultHelpFlag() // or in "--help run" the command is taken for the flag's value
	root.SetFlagErrorFunc(rewordFlagError)
	root.SetOut(help)
	root.SetErr(a.stderr)
	root.AddCommand(a.runCommand(), a.replayCommand(), a.checkCommand(), a.testCommand())
	root.AddCommand(a.newCommand(), a.graphCommand(), a.nodesCommand(), a.typesCommand())
	root.AddCommand(a.exploreCommand())
	root.AddCommand(a.whyCommand())
	root.AddCommand(a.studioCommand())
	a.addCompletion(root)
	return root
}

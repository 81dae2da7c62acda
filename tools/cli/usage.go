package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/btlua/btlua/internal/fault"
)

// refuseUnknown finds a mistyped command ahead of cobra, which would answer help,
// --help and --version for the command above it. It returns that one.
func refuseUnknown(root *cobra.Command, args []string) (*cobra.Command, error) {
	words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return slices.Contains([]string{"-h", "--help", "-v", "--version"}, arg)
	})
	for len(words) > 0 && words[0] == "help" {
		words = words[1:]
	}
	command, rest, err := root.Find(words)
	if err != nil || !command.HasSubCommands() || len(rest) == 0 ||
		strings.HasPrefix(rest[0], "-") || strings.HasPrefix(rest[0], cobra.ShellCompRequestCmd) {
		return command, nil //nolint:nilerr // cobra reports it
	}
	return command, command.RunE(command, rest)
}

func refuseCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name a command, as in: btlua run MOD")
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	return fmt.Errorf("unknown command %.80q%s", args[0], fault.Suggest(args[0], names))
}

// rewordFlagError keeps strconv's words from the user. Only switches can give them,
// since numbers are parsed by flags of our own.
func rewordFlagError(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok || !errors.As(err, new(*strconv.NumError)) {
		return err
	}
	return fmt.Errorf("--%s is a switch: give it alone, or with =true or =false, not with %.80q", invalid.GetFlag().Name, invalid.GetValue())
}

// Package cli is the btlua command: its flags, its output and its exit status.
// A game can ship the command with its own nodes by calling [Main].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/display"
)

// Main runs the command that the process was given, and loads mods with the
// options. It returns the exit status: 0 if all went well, 1 if a mod did not
// load, a script raised an error or output could not be written, and 2 for
// wrong usage.
func Main(options ...btlua.Option) int {
	// Go collects garbage whenever the heap has doubled, which with a small mod is all the time.
	// These bytes are never touched, so they take no memory.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	ctx, release := catchSignals()
	defer release()
	a := &app{stdout: streamOf(os.Stdout), stderr: streamOf(os.Stderr), options: options}
	return a.execute(ctx, os.Args[1:])
}

// app is what every command works with.
type app struct {
	stdout, stderr stream
	options        []btlua.Option
	// debugOutput is given the output of a run that is being debugged.
	debugOutput func(*output)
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
		// Report a mistyped command rather than the flags that follow it.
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
	root.AddCommand(a.whyCommand(), a.debugCommand())
	root.AddCommand(a.studioCommand())
	a.addCompletion(root)
	return root
}

// The exit statuses.
const (
	statusOK     = 0
	statusFailed = 1
	statusUsage  = 2
)

// failure marks an error that gives statusFailed. Any other error, cobra's
// included, counts as wrong usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks an error, if there is one, as a failure.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// errShown is a failure that the user has been told of already.
var errShown error = failure{errors.New("shown already")}

// both makes one line of two errors, either of which may be nil.
func both(first, second error) error {
	switch {
	case first == nil:
		return second
	case second == nil || errors.Is(second, errShown):
		return first
	}
	return fmt.Errorf("%w; and %w", first, second)
}

// cannotWrite words the error of a write, if there was one.
func cannotWrite(what string, err error) error { return fileError(text("cannot write "+what), err) }

// fileError puts a file's name before an error, if there is one, in place of the system's own mention of it.
func fileError(file text, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", file, err)
}

// refuseUnknown reports a mistyped command, and returns the command above it. Given help,
// --help or --version too, cobra would ignore the mistake.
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

const modulePath = "github.com/btlua/btlua"

func version() string {
	build, _ := debug.ReadBuildInfo()
	return versionOf(build)
}

// versionOf gives btlua's own version, also where a game's module is the main one.
func versionOf(build *debug.BuildInfo) string {
	const unknown = "(development build)"
	if build == nil {
		return unknown
	}
	for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if module.Path != modulePath {
			continue
		}
		if module.Replace != nil {
			module = module.Replace
		}
		if module.Version != "" && module.Version != "(devel)" {
			return module.Version
		}
	}
	return unknown
}

// repeatWindow is how long a second signal counts as the first. Programs such as timeout
// send theirs to the process and then to its group.
const repeatWindow = 200 * time.Millisecond

var errInterrupted = errors.New("interrupted")

// catchSignals returns a context that ends on Ctrl-C, SIGTERM or SIGHUP. A second Ctrl-C
// ends the process at once. A second SIGHUP never does, since a terminal that is closed
// and its shell each send one.
func catchSignals() (_ context.Context, release func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(repeatWindow, stop) })

	stopHangup := func() {}
	if !signal.Ignored(syscall.SIGHUP) { // catching it would undo nohup
		ctx, stopHangup = signal.NotifyContext(ctx, syscall.SIGHUP)
	}

	// With the signal caught, a closed pipe is an ordinary failed write.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	return ctx, func() {
		stop()
		stopHangup()
		signal.Stop(brokenPipe)
	}
}

// unlessInterrupted waits for a read that may be long or endless, such as that of a
// pipe. If ctx ends first, the read is left behind, so it must write nothing.
func unlessInterrupted[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		// Ctrl-C also ends whoever feeds the pipe, and half an input gives a wrong answer.
		if ctx.Err() == nil {
			return value, err
		}
	case <-ctx.Done():
	}
	return none, errInterrupted
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/tools/internal/debugger"
)

const debugHelp = `Debug lets an editor stop in a mod's Lua, step through it and look at its values.
It speaks the Debug Adapter Protocol on standard input and output, so it is the
editor that starts it.

The launch request has "args", the rest of a run, test or replay command line,
as in ["run", "my_mod"], and may have "cwd". Debugging never changes the run.`

func (a *app) debugCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "debug",
		Short: "Let an editor debug the Lua of a run, a test or a replay",
		Long:  debugHelp,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New(`debug takes no arguments; an editor starts it, and gives the command line as "args" of the launch request`)
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			return failed(debugger.Serve(command.Context(), command.InOrStdin(), a.stdout, a.launch))
		},
	}
}

// launch is a debugger.Launcher.
func (a *app) launch(what debugger.Launch) (func(context.Context, *debugger.Program) int, error) {
	if len(what.Args) == 0 || !slices.Contains([]string{"run", "test", "replay"}, what.Args[0]) {
		return nil, errors.New(`"args" must begin with run, test or replay, as in ["run", "my_mod"]`)
	}
	if i := slices.IndexFunc(what.Args, isStandardStream); i >= 0 {
		return nil, fmt.Errorf("%s carries the debugger's own messages; for a trace, write --trace -", what.Args[i])
	}
	if what.Cwd != "" {
		if err := os.Chdir(what.Cwd); err != nil {
			return nil, fileError(text("cwd "+what.Cwd), err)
		}
	}
	return func(ctx context.Context, p *debugger.Program) int {
		if what.Args[0] == "test" { // files of tests run on as many goroutines as there are processors
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		}
		restore, err := divertStdout(p.Stdout)
		if err != nil {
			fmt.Fprintf(p.Stderr, "btlua: %v\n", err)
			return statusFailed
		}
		defer restore()
		debugged := &app{stdout: stream{Writer: p.Stdout}, stderr: stream{Writer: p.Stderr}, options: append(slices.Clip(a.options), p.Option)}
		debugged.debugOutput = func(out *output) {
			out.betweenFrames = p.BetweenFrames
			p.Flush = func() {
				out.account.TellSoFar()
				_ = out.flush() // the run's next flush tells of a failure
			}
		}
		return debugged.execute(ctx, what.Args)
	}, nil
}

// isStandardStream tells whether an argument names the file of standard input or output, as /dev/stdout does.
func isStandardStream(arg string) bool {
	if _, value, isFlag := strings.Cut(arg, "="); isFlag && strings.HasPrefix(arg, "--") {
		arg = value
	}
	named, err := os.Stat(arg)
	return err == nil && arg != os.DevNull && slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(info, named)
	})
}

// divertStdout keeps what a game's own nodes print out of the protocol.
func divertStdout(to io.Writer) (restore func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	original, copied := os.Stdout, make(chan struct{})
	os.Stdout = w
	go func() {
		defer close(copied)
		_, _ = io.Copy(to, r) // events cannot fail
	}()
	return func() {
		os.Stdout = original
		_ = w.Close()
		<-copied
		_ = r.Close()
	}, nil
}

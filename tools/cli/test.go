package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/cover"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/suite"
	"github.com/btlua/btlua/tools/internal/watch"
)

const testHelp = `Test runs the mods' tests/**/*_test.lua in simulated time. The last line is
"N passed, N failed".

--filter is plain text, looked for in a test's name with those of its describe
blocks before it.

The exit status is 0 if all went well, 1 if a mod did not load, a test failed or
none was found, and 2 for wrong usage.`

const testExamples = `  btlua test scripts/heist
  btlua test scripts/heist --filter "a guard" --watch
  btlua test scripts --junit report.xml`

type testFlags struct {
	suite.Options
	junit, lcov           string
	cover, watch, verbose bool
}

func (f testFlags) junitTarget() target {
	return target{path: text(f.junit), what: "the results to " + f.junit}
}

func (f testFlags) lcovTarget() target {
	return target{path: text(f.lcov), what: "the coverage to " + f.lcov}
}

// check refuses, before any test runs, reports that could not be written.
func (f testFlags) check() error {
	return checkTargets(func() error {
		if sameFile(text(f.junit), text(f.lcov)) {
			return errors.New("--junit and --lcov each need a file of their own")
		}
		return nil
	}, f.junitTarget(), f.lcovTarget())
}

func (a *app) testCommand() *cobra.Command {
	var how testFlags
	command := &cobra.Command{
		Use:     "test MOD...",
		Short:   "Run the scripted tests of mods",
		Long:    testHelp,
		Example: testExamples,
		Args:    needMods,
		RunE: func(command *cobra.Command, dirs []string) error {
			if err := how.check(); err != nil {
				return err
			}
			if how.watch {
				return a.testOnSave(command.Context(), dirs, how)
			}
			return a.test(command.Context(), dirs, how)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&how.Filter, "filter", "", "run only the tests whose name contains `TEXT`")
	flags.StringVar(&how.junit, "junit", "", "write the results to `FILE` as JUnit XML")
	flags.BoolVar(&how.cover, "cover", false, "tell which nodes and lines the tests have not reached")
	flags.StringVar(&how.lcov, "lcov", "", "write the coverage to `FILE` as LCOV")
	flags.BoolVar(&how.Update, "update", false, "write snapshots in place of comparing with them")
	flags.BoolVar(&how.watch, "watch", false, "run again whenever a file is saved, until Ctrl-C")
	flags.BoolVarP(&how.verbose, "verbose", "v", false, "list the tests that pass too")
	return command
}

func (a *app) testOnSave(ctx context.Context, dirs []string, how testFlags) error {
	watcher, err := watch.Start(dirs, a.warnUnwatched)
	if err != nil {
		return failure{fmt.Errorf("cannot watch: %w", err)}
	}
	defer watcher.Close()
	for {
		if err := a.test(ctx, dirs, how); err != nil && !errors.Is(err, errShown) && ctx.Err() == nil {
			return err
		}
		if ctx.Err() != nil {
			return nil
		}
		fmt.Fprintln(a.stderr, a.stderr.colour.Paint(display.Faint, "Watching for changes; Ctrl-C ends it."))
		select {
		case <-ctx.Done():
			return nil
		case <-watcher.Changes:
			fmt.Fprintln(a.stdout)
		}
	}
}

func (a *app) warnUnwatched(err error) {
	fmt.Fprintf(a.stderr, "btlua: warning: %s; changes there will be missed\n", display.Escape(err.Error()))
}

func (a *app) test(ctx context.Context, dirs []string, how testFlags) error {
	mods, err := a.load(dirs)
	if err != nil {
		return err
	}
	var coverage *cover.Coverage
	if how.cover || how.lcov != "" {
		coverage = cover.New(mods)
		how.Attach = func(options *btlua.Options) func(*btlua.Host) {
			*options = backend.Monitored(*options, coverage.Recorder())
			return nil
		}
	}
	out := bufio.NewWriter(a.stdout)
	var results []suite.Result
	running, giveUp := context.WithCancel(ctx)
	defer giveUp()
	suite.Run(running, mods, how.Options, func(ofFile []suite.Result) {
		for _, r := range ofFile {
			writeResult(out, a.stdout.colour, r, how.verbose)
		}
		if out.Flush() != nil && how.junit == "" && how.lcov == "" && !how.Update {
			giveUp() // nobody would learn of the rest; the last Flush tells why
		}
		results = append(results, ofFile...)
	})

	var problems []error
	switch {
	case ctx.Err() != nil:
		problems = append(problems, errInterrupted)
	case len(results) == 0 && how.Filter != "":
		problems = append(problems, fmt.Errorf("found no tests with %q in their names", how.Filter))
	case len(results) == 0:
		problems = append(problems, errors.New("found no tests; they go in tests/**/*_test.lua"))
	}
	if how.junit != "" {
		problems = append(problems, cannotWrite(how.junitTarget().what, os.WriteFile(how.junit, suite.JUnit(results), 0o666)))
	}
	if coverage != nil {
		problems = append(problems, writeCoverage(out, coverage.Report(), how))
	}
	_ = out.Flush()
	for _, problem := range problems {
		if problem != nil { // told first, so that the count is the last line on a terminal too
			fmt.Fprintf(a.stderr, "btlua: %s\n", display.Escape(problem.Error()))
		}
	}
	tally := suite.Count(results)
	writeTally(out, a.stdout.colour, tally)
	if err := out.Flush(); err != nil {
		return failure{cannotWrite("the output", err)}
	}
	if tally.Failed > 0 || errors.Join(problems...) != nil {
		return errShown
	}
	return nil
}

func writeCoverage(out *bufio.Writer, report *cover.Report, how testFlags) error {
	if how.cover {
		_ = report.WriteSummary(out) // the last Flush tells of a failure
	}
	if how.lcov == "" {
		return nil
	}
	var lcov bytes.Buffer
	return cmp.Or(report.WriteLCOV(&lcov), cannotWrite(how.lcovTarget().what, os.WriteFile(how.lcov, lcov.Bytes(), 0o666)))
}

func writeResult(out *bufio.Writer, colour display.Colour, r suite.Result, verbose bool) {
	title := display.Escape(r.Title())
	switch {
	case r.Failure != "":
		fmt.Fprintln(out, colour.Paint(display.Alarm, "FAIL"), colour.Paint(display.Bold, title))
		for _, line := range r.Report() {
			fmt.Fprintln(out, " ", line)
		}
		fmt.Fprintln(out)
	case r.Pending:
		fmt.Fprintln(out, colour.Paint(display.Yellow, "PENDING"), title)
	case verbose:
		fmt.Fprintln(out, colour.Paint(display.Green, "ok"), title)
	}
}

func writeTally(out *bufio.Writer, colour display.Colour, tally suite.Tally) {
	if tally.Pending > 0 {
		fmt.Fprintf(out, "%d pending\n", tally.Pending)
	}
	style := display.Green
	if tally.Failed > 0 || tally.Passed == 0 {
		style = display.Red
	}
	fmt.Fprintln(out, colour.Paint(style, fmt.Sprintf("%d passed, %d failed", tally.Passed, tally.Failed)))
}

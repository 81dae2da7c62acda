package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/spf13/cobra"
)

const checkHelp = `Check loads mods, runs no tree, and lists every fault with its place.

With --json it prints only an array of {file, line, column, severity, code,
message, hint}, in which a line or a column of 0 is unknown.

The exit status is 1 if there is an error, 2 for wrong usage, and otherwise 0,
even with warnings.`

func (a *app) checkCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "check MOD...",
		Short:   "List the errors and warnings of mods",
		Long:    checkHelp,
		Example: "  btlua check scripts/sentry\n  btlua check scripts/sentry --json",
		Args:    needMods,
		RunE:    func(_ *cobra.Command, dirs []string) error { return a.check(dirs, asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the faults as JSON")
	return command
}

func (a *app) check(dirs []string, asJSON bool) error {
	mods, err := btlua.LoadDirs(dirs, a.options...)
	faults, refused := errors.AsType[diag.List](err)
	switch {
	case err == nil:
		faults = mods.Warnings()
	case !refused:
		return failure{err}
	default:
		faults = pointToNeighbours(faults, dirs)
	}
	if asJSON {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(append(diag.List{}, faults...)) // nil would give null
	} else if err = writeFaults(a.stdout, faults); err == nil {
		_, err = fmt.Fprintln(a.stdout, checkSummary(mods, faults))
	}
	switch {
	case err != nil:
		return failure{cannotWrite("the output", err)}
	case refused:
		return errShown
	}
	return nil
}

// checkSummary is given no mods if they did not load.
func checkSummary(mods *btlua.Mods, faults diag.List) string {
	counts := map[diag.Severity]int{}
	for _, fault := range faults {
		counts[fault.Severity]++
	}
	summary := display.Count(counts[diag.Error], "error") + ", " + display.Count(counts[diag.Warning], "warning")
	if mods != nil {
		summary += " in " + countFiles(mods)
	}
	return summary + "."
}

// countFiles gives "2 trees, 1 blackboard and 3 data files". It always names trees, and other kinds if there are any.
func countFiles(mods *btlua.Mods) string {
	counts := []string{display.Count(len(mods.Library().Trees()), "tree")}
	list := mods.List()
	for _, kind := range []struct{ folder, noun string }{{modfiles.Blackboards, "blackboard"}, {modfiles.Data, "data file"}} {
		n := 0
		for _, mod := range list {
			for _, f := range mod.Files {
				if name := strings.ToLower(f.Path); strings.HasPrefix(name, kind.folder+"/") && strings.HasSuffix(name, ".toml") {
					n++
				}
			}
		}
		if n > 0 {
			counts = append(counts, display.Count(n, kind.noun))
		}
	}
	if last := len(counts) - 1; last > 0 {
		return strings.Join(counts[:last], ", ") + " and " + counts[last]
	}
	return counts[0]
}

// outsideCheck returns the faults that the other commands show.
func outsideCheck(faults diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(faults), func(f diag.Fault) bool { return f.OnlyInCheck })
}

// writeFaults gives each fault its own line, then the source line and a caret.
func writeFaults(to stream, faults diag.List) error {
	out := bufio.NewWriter(to)
	var source []rune
	for i, fault := range faults {
		// A generated tree may be one line with thousands of faults.
		if i == 0 || fault.Source != faults[i-1].Source {
			source = []rune(strings.TrimRight(fault.Source, " \t\r"))
		}
		style := display.Alarm
		if fault.Severity == diag.Warning {
			style = display.Yellow
		}
		fault.File, fault.Message, fault.Hint = display.Escape(fault.File), display.Escape(fault.Message), display.Escape(fault.Hint)
		fault.Severity = diag.Severity(to.colour.Paint(style, string(fault.Severity)))
		fmt.Fprintln(out, fault)
		if len(source) == 0 {
			continue
		}
		text, caret := excerpt(source, fault.Column)
		fmt.Fprintf(out, "%5d | %s\n", fault.Line, text)
		if fault.Column > 0 {
			margin := max(5, len(fmt.Sprint(fault.Line)))
			fmt.Fprintf(out, "%*s | %*s%s\n", margin, "", caret, "", to.colour.Paint(style, "^"))
		}
	}
	return out.Flush()
}

// excerptCells is how much of a line is shown. A longer one would wrap, away from its caret.
const excerptCells = 100

// excerpt returns the part of a line around a column, and how many cells come before that column.
func excerpt(line []rune, column int) (text string, caret int) {
	at := min(max(column-1, 0), len(line))
	from, past, used := at, at, 0
	// Each character counts as at least one cell, which bounds those without width too.
	fits := func(i, room int) bool {
		_, cells := shown(line[i])
		if cells = max(cells, 1); used+cells > room {
			return false
		}
		used += cells
		return true
	}
	for past < len(line) && fits(past, excerptCells/3) {
		past++
	}
	for from > 0 && fits(from-1, excerptCells) {
		from--
	}
	for past < len(line) && fits(past, excerptCells) {
		past++
	}
	var b strings.Builder
	if from > 0 {
		caret, _ = b.WriteString("...")
	}
	for i := from; i < past; i++ {
		piece, cells := shown(line[i])
		b.WriteString(piece)
		if i < at {
			caret += cells
		}
	}
	if past < len(line) {
		b.WriteString("...")
	}
	return b.String(), caret
}

// shown gives a character as it is printed, and the cells that a terminal gives that.
func shown(r rune) (text string, cells int) {
	text = display.Escape(strings.ReplaceAll(string(r), "\t", "    "))
	return text, display.Width(text)
}

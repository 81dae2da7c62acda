package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/drive"
)

const replayHelp = `Replay runs a recording again, with the seed, the inputs and the reloads that it
holds, and compares what the agents do with what they did. It stops at the first
difference, and names the frame and the agent.

A file that still holds an edit which was reloaded during the recording starts as
it did then. Any other edit counts, so a replay shows what a change has changed.

The exit status is 0 if the replay matches and no script raised an error, 2 for
wrong usage, and otherwise 1.`

const replayExamples = `  btlua run scripts/heist --seed 3 --record bug.rec
  btlua replay bug.rec scripts/heist --trace bug.jsonl`

func (a *app) replayCommand() *cobra.Command {
	var how outputFlags
	command := &cobra.Command{
		Use:     "replay FILE MOD...",
		Short:   "Run a recording again and name the first difference",
		Long:    replayHelp,
		Example: replayExamples,
		Args:    needRecordingAndMods,
		RunE: func(command *cobra.Command, args []string) error {
			name := text(args[0])
			if sameFile(name, how.traceTarget().path) {
				return errTraceClash
			}
			recording, err := unlessInterrupted(command.Context(), func() (*btlua.Recording, error) { return readRecording(name) })
			if err != nil {
				return failure{fileError(name, err)}
			}
			mods, err := a.load(args[1:])
			if err != nil {
				return err
			}
			plan := drive.Plan{Origin: drive.Origin{Recording: recording, Scene: recording.SceneName(), Title: args[0]}}
			plan.Origin.Frame, plan.Frames = recording.Frames()
			options := btlua.Options{Hz: recording.Hz()}
			if err := a.checkView(plan, options, how); err != nil {
				return err
			}
			return failed(a.run(command.Context(), mods, plan, options, how))
		},
	}
	command.Flags().SortFlags = false
	how.register(command.Flags())
	return command
}

func needRecordingAndMods(command *cobra.Command, args []string) error {
	const example = "as in: %s bug.rec scripts/sentry"
	if len(args) < 2 {
		return fmt.Errorf("name a recording and the folder of a mod, "+example, command.CommandPath())
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return fmt.Errorf("the recording comes before the mods, "+example, command.CommandPath())
	}
	return needMods(command, args[1:])
}

func readRecording(name text) (*btlua.Recording, error) {
	file, err := os.Open(string(name))
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return btlua.ReadRecording(file)
}

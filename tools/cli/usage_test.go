package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestEveryFlagRefusesNonsenseInPlainWords(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		command.InitDefaultHelpFlag()
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			for _, value := range []string{"anna", "", "1.5", strings.Repeat("9", 400)} {
				err := command.ParseFlags([]string{"--" + flag.Name + "=" + value})
				if err == nil {
					continue
				}
				text := command.FlagErrorFunc()(command, err).Error()
				if strings.Contains(text, "strconv") || strings.Contains(text, "is a switch") != (flag.Value.Type() == "bool") {
					t.Errorf("%s --%s=%.9s: %s", command.Name(), flag.Name, value, text)
				}
			}
		})
		for _, inner := range command.Commands() {
			visit(inner)
		}
	}
	visit(new(app).rootCommand(io.Discard))
}

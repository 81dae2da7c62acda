// Package selfcli lets a test binary stand in for the btlua command, which saves building it.
package selfcli

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/btlua/btlua/tools/cli"
)

const asCLI = "BTLUA_TEST_AS_CLI"

// Main is the whole of a TestMain.
func Main(m *testing.M) {
	if os.Getenv(asCLI) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

// Command runs btlua with the arguments.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	command := exec.CommandContext(ctx, self, args...)
	command.Env = append(os.Environ(), asCLI+"=1")
	return command
}

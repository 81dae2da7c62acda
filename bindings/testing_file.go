package bindings

import (
	"io"

	"github.com/btlua/btlua/host"
)

// TestFile is a file of scripted tests, with what it needs from whoever runs it.
type TestFile struct {
	Source
	// Mod is the mod whose names and libraries the tests use.
	Mod string
	// Helpers holds further files for require, which run among the tests' globals.
	Helpers map[string]Source
	// NewHost makes a host with the options and these scripts: from a save if there is
	// one, or else on a scene or, given "", with no world.
	NewHost func(scene string, save []byte, options host.Options) (TestHost, error)
	// Snapshot compares a text with the one that is stored under a name.
	Snapshot func(name, text string) error
	// Each is called for each test in turn, and skips it by not calling run.
	Each func(test Test, run func() TestOutcome)
}

// Test is one scripted test.
type Test struct {
	// Name joins the names of the groups around the test, and its own.
	Name string
	Line int
	// Fault marks what is no test but an error outside them, as in a file that
	// does not compile. It should not be skipped.
	Fault bool
}

// TestOutcome is how a test went.
type TestOutcome struct {
	Pending bool
	// Failure is empty unless the test failed. It begins with a file and a line.
	Failure string
	// Details are lines that tell how things stood at the failure.
	Details []string
}

// TestHost is the host of a simulation.
type TestHost interface {
	Save(io.Writer) error
	// Reload replaces or adds files. If the mods then load, it gives prepare their trees
	// and reloads. The error is a diag.List if they have faults.
	Reload(files map[string]string, prepare func(*host.Library)) error
}

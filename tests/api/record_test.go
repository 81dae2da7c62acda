// Package api_test compares all that btlua promises with the record in api/. A line
// that is gone or changed there is a break. To record what was added:
//
//	go test ./tests/api -update
package api_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/tests/internal/selfcli"
)

const root = "../../"

var update = flag.Bool("update", false, "add what is new to the record; nothing is ever removed")

func TestMain(m *testing.M) { selfcli.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func linesOf(path string) []string {
	return strings.FieldsFunc(string(must(os.ReadFile(root+path))), func(r rune) bool { return r == '\n' || r == '\r' })
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func TestTheRecord(t *testing.T) {
	for path, features := range map[string]func(*testing.T) []string{
		"api/go.txt": goFeatures, "api/lua.txt": luaFeatures, "api/nodes.txt": nodeFeatures,
		"api/command.txt": commandFeatures, "api/routes.txt": routeFeatures, "api/codes.txt": faultCodes,
	} {
		t.Run(path, func(t *testing.T) {
			recorded, present := linesOf(path), features(t)
			for _, line := range without(recorded, present) {
				t.Errorf("this was promised, and is gone or has changed: %s", line)
			}
			switch added := without(present, recorded); {
			case *update:
				all := slices.Compact(slices.Sorted(slices.Values(append(recorded, added...))))
				if err := os.WriteFile(root+path, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
					t.Error(err)
				}
			case len(added) > 0:
				t.Errorf("this is new; to promise it for good, run go test ./tests/api -update:\n%s", strings.Join(added, "\n"))
			}
		})
	}
}

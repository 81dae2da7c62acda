package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua/tools/cli"
)

// largeMod has a tree of named nodes, a hundred to a Sequence, with a key for every
// ten. task is the body of each, given its own number and that of a key.
func largeMod(b *testing.B, nodes int, task string) string {
	var keys, groups, tasks strings.Builder
	var names []string
	for i := range nodes / 10 {
		fmt.Fprintf(&keys, "delay_%d = 'float'\n", i)
	}
	for group := range nodes / 100 {
		names = append(names, fmt.Sprintf("'group_%d'", group))
		fmt.Fprintf(&groups, "[nodes.group_%d]\ntype = 'Sequence'\nchildren = [", group)
		for i := group * 99; i < (group+1)*99; i++ {
			fmt.Fprintf(&groups, "'task_%d', ", i)
			fmt.Fprintf(&tasks, "[nodes.task_%[1]d]\n"+task+"\n", i, i%(nodes/10))
		}
		groups.WriteString("]\n")
	}
	text := fmt.Sprintf("root = { type = 'Sequence', children = [%s] }\n[blackboard]\n%s%s%s", strings.Join(names, ", "), &keys, &groups, &tasks)
	dir := b.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "trees"), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "trees", "main.toml"), []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
	return dir
}

// check runs the command in this process, and discards what it prints.
func check(b *testing.B, dir string) int {
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	args, stdout := os.Args, os.Stdout
	os.Args, os.Stdout = []string{"btlua", "check", dir}, discard
	status := cli.Main()
	os.Args, os.Stdout = args, stdout
	if err := discard.Close(); err != nil {
		b.Fatal(err)
	}
	return status
}

// BenchmarkCheck should show the same time for each node at every size.
func BenchmarkCheck(b *testing.B) {
	for _, c := range []struct {
		name, task string
		status     int
	}{
		{"sound", "type = 'Wait'\nseconds = '$delay_%[2]d'", 0},
		{"warnings", "type = 'Selector'", 0},
		{"types", "type = 'Wait%[1]d'", 1},
		{"parameters", "type = 'Wait'\nsecnds = 1", 1},
		{"keys", "type = 'Wait'\nseconds = '$dealy_%[1]d'", 1},
		{"children", "type = 'Sequence'\nchildren = ['tsak_%[1]d']", 1},
	} {
		for _, nodes := range []int{10_000, 20_000, 40_000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, nodes), func(b *testing.B) {
				dir := largeMod(b, nodes, c.task)
				for b.Loop() {
					if status := check(b, dir); status != c.status {
						b.Fatalf("exit status %d, want %d", status, c.status)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes), "ns/node")
			})
		}
	}
}

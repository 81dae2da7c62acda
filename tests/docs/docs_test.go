// Package docs_test runs the examples of the manual.
//
// A fenced block whose language is followed by a path is a file of the page's
// mod. A console block holds commands, each after "$ ", and what they print, in
// which "..." stands for what varies between runs, such as times. The commands of
// an sh block must succeed, unless they are tests, benchmarks or servers. A Go
// block must be an excerpt of code that is compiled.
package docs_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/btlua/btlua/tests/internal/selfcli"
)

const root = "../.."

func TestMain(m *testing.M) { selfcli.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pages() []string {
	return append(must(filepath.Glob(root+"/*.md")), must(filepath.Glob(root+"/docs/*.md"))...)
}

var fence = regexp.MustCompile("(?ms)^```(\\w*) ?([^\n]*)\n(.*?)^```$")

func TestExamples(t *testing.T) {
	code := goCode()
	for _, page := range pages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "mymod")
			unrun := ""
			for _, block := range fence.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
				switch language, path, body := block[1], block[2], block[3]; {
				case path != "":
					write(t, filepath.Join(dir, path), body)
					unrun = path
				case language == "console":
					runConsole(t, dir, body)
					unrun = ""
				case language == "sh":
					runConsole(t, dir, asConsole(body))
				case language == "go" && !strings.Contains(code, squeeze(body)):
					t.Errorf("this is no excerpt of any Go file:\n%s", body)
				case language == "lua" || language == "toml" || language == "":
					t.Errorf("this example has no path, so nothing runs it:\n%s", body)
				}
			}
			if unrun != "" {
				t.Errorf("no command follows %s", unrun)
			}
		})
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

var notRun = regexp.MustCompile(`^(\w+=\S+ )*(go test|go run \./tests/bench|btlua studio) `)

// asConsole rewrites an sh block as a console block that takes any output.
func asConsole(block string) string {
	var console strings.Builder
	for line := range strings.Lines(block) {
		if line, _, _ = strings.Cut(line, " #"); !notRun.MatchString(line) {
			console.WriteString("$ " + strings.TrimSpace(line) + "\n...\n")
		}
	}
	return console.String()
}

func runConsole(t *testing.T, dir, block string) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, example := range strings.Split("\n"+block, "\n$ ")[1:] {
		line, want, _ := strings.Cut(example, "\n")
		output, err := runLine(dir, line)
		mustSucceed := strings.Trim(want, ".\n") == ""
		if want = strings.TrimSpace(want); !matches(want, strings.TrimSpace(string(output))) || mustSucceed && err != nil {
			t.Errorf("$ %s\nthe page shows:\n%s\nbut it prints (%v):\n%.3000s", line, want, err, output)
		}
	}
}

var word = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// runLine runs a command in dir, where "scripts/" and "../btlua" lead into the checkout.
func runLine(dir, line string) ([]byte, error) {
	checkout := must(filepath.Abs(root))
	args := word.FindAllString(strings.Replace(line, "go run ./cmd/btlua", "btlua", 1), -1)
	for i, arg := range args {
		if args[i] = strings.Replace(strings.Trim(arg, `'"`), "../btlua", checkout, 1); strings.HasPrefix(arg, "scripts/") {
			args[i] = filepath.Join(checkout, arg)
		}
	}
	var command *exec.Cmd
	switch {
	case args[0] == "btlua":
		command = selfcli.Command(context.Background(), args[1:]...)
	case args[0] == "go":
		command = exec.Command("go", args[1:]...)
		// Building this test has put all that a game needs in the module cache.
		command.Env = append(os.Environ(), "GOPROXY=off", "GOSUMDB=off", "GOWORK=off")
		if strings.HasPrefix(line, "go run ./examples/") {
			dir = checkout
		}
	case len(args) == 4 && args[0] == "cp" && args[1] == "-R":
		return nil, os.CopyFS(filepath.Join(dir, args[3]), os.DirFS(args[2]))
	default:
		return nil, fmt.Errorf("the test cannot run %s", args[0])
	}
	command.Dir = dir
	return command.CombinedOutput()
}

func matches(want, got string) bool {
	pattern := regexp.QuoteMeta(want)
	pattern = regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.(\n|$)`).ReplaceAllString(pattern, `(?s:.*)`)
	// The padding of a column varies with the number in it.
	pattern = regexp.MustCompile(` *\\\.\\\.\\\.`).ReplaceAllString(pattern, `.*`)
	return regexp.MustCompile(`^` + strings.ReplaceAll(pattern, "\n", `\s*`) + `$`).MatchString(got)
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func goCode() string {
	var all strings.Builder
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".go") {
			all.WriteString(squeeze(string(must(os.ReadFile(path)))))
		}
		return nil
	})
	return all.String()
}

var (
	link      = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestLinks(t *testing.T) {
	for _, page := range pages() {
		prose := fence.ReplaceAllString(string(must(os.ReadFile(page))), "") // Task[T](name) is no link
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !hasHeading(target, anchor) {
				t.Errorf("%s: %s has no heading %q", page, target, anchor)
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	for _, found := range heading.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := string(must(os.ReadFile(root + "/README.md")))
	for _, page := range must(filepath.Glob(root + "/docs/*.md")) {
		if name := "docs/" + filepath.Base(page); !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

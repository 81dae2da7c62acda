package docs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tests/internal/selfcli"
)

var backend btlua.Backend

// A mention is a piece of code in docs/unreal.md that is not one of Unreal's names.
type mention struct {
	name    string
	line    int
	section string
	column  string // its heading; empty outside a table
}

var (
	codeSpan     = regexp.MustCompile("`([^`]+)`")
	unrealColumn = regexp.MustCompile(`^(Unreal|Blueprint|C\+\+)`)
)

func mentionsIn(page string) (all []mention) {
	var section string
	var columns []string
	for i, line := range strings.Split(page, "\n") {
		if title, ok := strings.CutPrefix(line, "## "); ok {
			section = title
		}
		cells := strings.Split(line, "|")
		if !strings.HasPrefix(line, "|") {
			cells, columns = []string{line}, nil
		} else if columns == nil {
			columns = cells
		}
		for j, cell := range cells {
			column := ""
			if j < len(columns) {
				column = strings.TrimSpace(columns[j])
			}
			if unrealColumn.MatchString(column) {
				continue
			}
			for _, found := range codeSpan.FindAllStringSubmatch(cell, -1) {
				all = append(all, mention{found[1], i + 1, section, column})
			}
		}
	}
	return all
}

func unrealPage() []mention { return mentionsIn(string(must(os.ReadFile(root + "/docs/unreal.md")))) }

type names map[string]bool

func builtIns() *btlua.Mods {
	return must(btlua.Load(fstest.MapFS{"mod.toml": {}}))
}

// nodeParams gives each built-in node type and query step with its parameters.
func nodeParams() map[string][]host.Param {
	mods, all := builtIns(), map[string][]host.Param{}
	for _, t := range mods.Library().Types() {
		all[t.Name] = append(all[t.Name], t.Params...)
	}
	for _, step := range backend.QuerySteps(mods) {
		all[step.Name] = append(all[step.Name], step.Params...)
	}
	return all
}

// goNames has "btlua.Task", "btlua.Key.Set", "Agent.Stop", and "Execute" for a method of a game's node.
func goNames() names {
	all := names{}
	for prefix, t := range map[string]reflect.Type{
		"Agent": reflect.TypeFor[*btlua.Agent](), "Host": reflect.TypeFor[*btlua.Host](),
		"Context": reflect.TypeFor[*btlua.Context](), "Mods": reflect.TypeFor[*btlua.Mods](),
		"btlua.Param": reflect.TypeFor[btlua.Param[int]](), "btlua.Key": reflect.TypeFor[btlua.Key[int]](),
	} {
		for method := range t.Methods() {
			all[prefix+"."+method.Name] = true
		}
	}
	for _, path := range must(filepath.Glob(root + "/*.go")) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file := must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
		ast.FileExports(file)
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				all["btlua."+n.Name.Name] = all["btlua."+n.Name.Name] || n.Recv == nil
				return false
			case *ast.TypeSpec:
				all["btlua."+n.Name.Name] = true
			case *ast.ValueSpec:
				for _, name := range n.Names {
					all["btlua."+name.Name] = true
				}
			}
			return true
		})
		// A node's methods are found through small interfaces, which are not exported.
		for _, found := range oneMethod.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			all[found[1]] = true
		}
	}
	return all
}

var (
	oneMethod   = regexp.MustCompile(`interface ?\{\s*([A-Z]\w*)\(`)
	luaDeclared = regexp.MustCompile(`(?m)^(?:---@class bt\.(\w+)|---@field (\w+)|function (\w+)([.:]\w+))`)
	jsonWord    = regexp.MustCompile(`"([a-z_0-9]+)"`)
)

// luaNames has "bt.wait", "agent:Stop", "agent.bb", "self:FinishAbort", and "ReceiveTick" for a callback.
func luaNames(definitions string) names {
	all, class := names{"print": true}, ""
	receiver := func(class string) string {
		if slices.Contains([]string{"Node", "Task", "Decorator", "Service", "Generator", "QueryTest"}, class) {
			return "self"
		}
		return strings.ToLower(class)
	}
	for _, found := range luaDeclared.FindAllStringSubmatch(definitions, -1) {
		switch {
		case found[1] != "":
			class = found[1]
		case found[3] != "":
			all[receiver(found[3])+found[4]] = true
		case receiver(class) == "self":
			all[found[2]] = true
		default:
			all[receiver(class)+"."+found[2]] = true
		}
	}
	return all
}

// fileWords has the fields and the values that the schemas in dir know, each also in quotes.
func fileWords(dir string) names {
	all := names{}
	for _, schema := range must(filepath.Glob(dir + "/*.schema.json")) {
		for _, found := range jsonWord.FindAllStringSubmatch(string(must(os.ReadFile(schema))), -1) {
			all[found[0]], all[found[1]] = true, true
		}
	}
	return all
}

func runCLI(t *testing.T, args ...string) string {
	t.Helper()
	command := selfcli.Command(t.Context(), args...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("btlua %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// isCommand tells whether a command such as "btlua run --trace" exists, with its flags.
func isCommand(t *testing.T, line string) bool {
	t.Helper()
	words := strings.Fields(line)
	help := strings.Fields(runCLI(t, words[1], "--help"))
	return !slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(help, word) })
}

func TestUnrealPageNamesWhatExists(t *testing.T) {
	dir := t.TempDir()
	runCLI(t, "types", root+"/scripts/sentry", "--out", dir)
	inGo, inLua, inFiles := goNames(), luaNames(string(must(os.ReadFile(dir+"/bt.lua")))), fileWords(dir)
	params := nodeParams()

	var row []host.Param // of the node types named so far on the line
	line, ofNode := 0, false
	for _, m := range unrealPage() {
		if m.line != line {
			line, row, ofNode = m.line, nil, false
		}
		own, isNode := params[m.name]
		var exists bool
		switch {
		case m.column == "Go":
			exists = inGo[m.name]
		case m.column == "Lua":
			exists = inLua[m.name]
		case isNode:
			exists, ofNode, row = true, true, append(row, own...)
		case ofNode:
			exists = slices.ContainsFunc(row, func(p host.Param) bool {
				return p.Name == m.name || slices.Contains(p.Values, strings.Trim(m.name, `"`))
			})
		case strings.HasPrefix(m.name, "btlua "):
			exists = isCommand(t, m.name)
		default:
			exists = inGo[m.name] || inLua[m.name] || inFiles[m.name]
		}
		if !exists {
			t.Errorf("docs/unreal.md:%d: btlua has no %s in that place", m.line, m.name)
		}
	}
}

func TestUnrealPageHasEveryBuiltIn(t *testing.T) {
	page := unrealPage()
	want := func(name string, sections ...string) {
		if !slices.ContainsFunc(page, func(m mention) bool {
			return m.name == name && m.column == "btlua" && slices.Contains(sections, m.section)
		}) {
			t.Errorf("docs/unreal.md has no row for %s under %q", name, sections[0])
		}
	}
	sections := map[host.Kind][]string{
		host.Composite: {"Composites"}, host.Task: {"Tasks"},
		host.Decorator: {"Decorators"}, host.Service: {"Services", "Perception"},
	}
	mods := builtIns()
	if len(mods.Library().Types()) == 0 || len(backend.QuerySteps(mods)) == 0 {
		t.Fatal("found no built-in types")
	}
	for _, nodeType := range mods.Library().Types() {
		want(nodeType.Name, sections[nodeType.Kind]...)
	}
	for _, step := range backend.QuerySteps(mods) {
		want(step.Name, "Environment queries")
	}
}

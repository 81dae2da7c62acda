package api_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/tests/internal/selfcli"
)

var backend btlua.Backend

var luaName = regexp.MustCompile(`^(?:---@class ([\w.]+)|---@field (\w+)|function ([\w.:]+)\()`)

// luaFeatures are the names in the definitions that editors are given.
func luaFeatures(*testing.T) (lines []string) {
	class := ""
	for _, line := range append(linesOf("tools/internal/luadefs/bt.lua"), linesOf("tools/internal/luadefs/tests.lua")...) {
		switch found := luaName.FindStringSubmatch(line); {
		case found == nil:
		case found[1] != "":
			class = found[1]
		case found[2] != "":
			lines = append(lines, class+"."+found[2])
		default:
			lines = append(lines, found[3]+"()")
		}
	}
	return lines
}

func nodeFeatures(*testing.T) (lines []string) {
	add := func(owner string, params []host.Param) {
		lines = append(lines, owner)
		for _, p := range params {
			lines = append(lines, fmt.Sprintf("%s: %s, %v, default %v, required %v", owner, p.Name, p.Type, p.Default, backend.Required(&p)))
			for _, value := range p.Values {
				lines = append(lines, fmt.Sprintf("%s: %s = %q", owner, p.Name, value))
			}
		}
	}
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`root = { type = "Wait" }`)}}))
	for _, t := range mods.Library().Types() {
		add(fmt.Sprint(t.Kind, " ", t.Name), t.Params)
		add(fmt.Sprint("every ", t.Kind), backend.Settings(t.Kind))
	}
	for _, step := range backend.QuerySteps(mods) {
		add("query step "+step.Name, step.Params)
	}
	add("every query test", query.TestSettings())
	return lines
}

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	listedFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`)
)

func commandFeatures(t *testing.T) (lines []string) {
	help := func(words ...string) string {
		command := selfcli.Command(t.Context(), append(words, "--help")...)
		text := string(must(command.Output()))
		for _, flag := range listedFlag.FindAllStringSubmatch(text, -1) {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint("btlua ", strings.Join(words, " "), " ", flag[2], " ", flag[1])), " "))
		}
		return text
	}
	for _, command := range listedCommand.FindAllStringSubmatch(help(), -1) {
		help(command[1])
	}
	return lines
}

var route = regexp.MustCompile(`\b(?:(get|post)\(routes, "|HandleFunc\("/api/)(\w+)"`)

func routeFeatures(*testing.T) (lines []string) {
	for _, file := range must(filepath.Glob(root + "tools/studio/*.go")) {
		for _, found := range route.FindAllStringSubmatch(string(must(os.ReadFile(file))), -1) {
			lines = append(lines, strings.TrimSpace(strings.ToUpper(found[1])+" /api/"+found[2]))
		}
	}
	return lines
}

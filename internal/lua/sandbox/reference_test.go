package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// referenceHarness runs on both sides. It returns observe, which calls a snippet and describes on
// one line what it printed and what it returned or raised. It uses little of the libraries, so
// that a fault in one does not hide itself.
const referenceHarness = `
local byte, sub, concat, pcall, select, tostring, type = string.byte, string.sub, table.concat, pcall, select, tostring, type
local function show(v)
  if v ~= v then return "nan" end
  if type(v) == "string" then
    local parts = {}
    for i = 1, #v do
      local b = byte(v, i)
      parts[i] = (b < 32 or b > 126 or b == 92) and "\\" .. b or sub(v, i, i)
    end
    return '"' .. concat(parts) .. '"'
  end
  if type(v) == "table" or type(v) == "function" then return type(v) end
  return tostring(v)
end
local lines
local function record(...)
  local values = {...}
  for i = 1, select("#", ...) do values[i] = show(values[i]) end
  lines[#lines + 1] = concat(values, " ")
end
print = record
return function(snippet)
  lines = {}
  record(pcall(snippet))
  return concat(lines, " | ")
end
`

// referenceDriver reads snippets, each after its length, and writes one line for each.
const referenceDriver = `
local observe = (function() ` + referenceHarness + ` end)()
for size in io.lines() do
  local snippet, problem = loadstring(size == "0" and "" or io.read(tonumber(size)), "=test.lua")
  local globals = setmetatable({}, {__index = _G})
  io.write(snippet and observe(setfenv(snippet, globals)) or "does not compile", "\n")
end
`

// compareWithReference runs each snippet as a file named test.lua, in lua5.1 and in the sandbox,
// and reports those that differ in what they print, return or raise. Tables and functions are
// compared only by type. Snippets must not alter the library tables.
func compareWithReference(t *testing.T, snippets []string) {
	t.Helper()
	const maxReported = 10
	differing := 0
	for i, want := range runInReference(t, snippets) {
		if got := runInSandbox(t, snippets[i]); got != want {
			if differing++; differing <= maxReported {
				t.Errorf("%s\nsandbox: %s\n lua5.1: %s", snippets[i], got, want)
			}
		}
	}
	if differing > maxReported {
		t.Errorf("%d of %d snippets differ", differing, len(snippets))
	}
}

// runInReference returns what the harness observes of each snippet in lua5.1.
func runInReference(t *testing.T, snippets []string) []string {
	t.Helper()
	interpreter, err := exec.LookPath("lua5.1")
	if err != nil {
		t.Skip("lua5.1 is not on PATH, so there is no reference to compare with")
	}
	driver := filepath.Join(t.TempDir(), "driver.lua")
	if err := os.WriteFile(driver, []byte(referenceDriver), 0o600); err != nil {
		t.Fatal(err)
	}
	var input, complaints strings.Builder
	for _, snippet := range snippets {
		input.WriteString(strconv.Itoa(len(snippet)) + "\n" + snippet)
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	const limited = `ulimit -v 524288 2>/dev/null; exec "$0" "$1"` // macOS refuses the limit
	command := exec.CommandContext(ctx, "sh", "-c", limited, interpreter, driver)
	command.Env = append(os.Environ(), "LC_ALL=C", "LUA_INIT=")
	command.Stdin, command.Stderr = strings.NewReader(input.String()), &complaints
	output, err := command.Output()
	lines := strings.Split(string(output), "\n")
	if answered := len(lines) - 1; err != nil || answered != len(snippets) {
		t.Fatalf("lua5.1 answered %d of %d snippets: %v\n%s", answered, len(snippets), err, &complaints)
	}
	return lines[:len(snippets)]
}

var compiledHarness *Chunk

// runInSandbox returns what the harness observes of a snippet here.
func runInSandbox(t *testing.T, snippet string) string {
	t.Helper()
	chunk, err := Compile("test.lua", []byte(snippet))
	if err != nil {
		return "does not compile"
	}
	if compiledHarness == nil {
		compiledHarness = mustCompile(t, "harness.lua", referenceHarness)
	}
	vm := New(Limits{Instructions: 100_000_000, Bytes: 256 << 20})
	env := vm.NewEnv(EnvOptions{})
	observe, err := env.Run(compiledHarness)
	if err != nil {
		t.Fatalf("harness: %v", err)
	}
	vm.files["test.lua"] = env
	env.loading++ // the snippet is a file, so it may set globals
	observed, err := vm.Call(observe.(*lua.LFunction), &lua.LFunction{Proto: chunk.Proto, Env: env.globals})
	if err != nil {
		return fmt.Sprintf("uncaught: %v", err)
	}
	return keyRemark.ReplaceAllString(observed.String(), "")
}

// keyRemark is what the sandbox adds to an error where Lua 5.1 has no name for the value indexed.
var keyRemark = regexp.MustCompile(` \(with key '[^']*'\)`)

func TestReferenceHarnessSeesEverything(t *testing.T) {
	snippets := []string{`g = 1 print(g, "a\n") return nil, {}, 0/0`, `print(g) error("x")`, `return +`, ``}
	want := []string{`1 "a\10" | true nil table nan`, `nil | false "test.lua:1: x"`, "does not compile", "true"}
	for i, reference := range runInReference(t, snippets) {
		if got := runInSandbox(t, snippets[i]); got != want[i] || reference != want[i] {
			t.Errorf("%s: sandbox %s, lua5.1 %s, want %s", snippets[i], got, reference, want[i])
		}
	}
}

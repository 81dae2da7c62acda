package keys_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestRenamedKeys(t *testing.T) {
	for _, scope := range []string{"", ", private = true", ", shared = true"} {
		// Each key is "name" or "name=former names".
		version := func(keys string) rig.Files {
			text := idle + "\n[blackboard]\n"
			for key := range strings.FieldsSeq(keys) {
				name, former, renamed := strings.Cut(key, "=")
				if renamed {
					former = ", renamed_from = " + former
				}
				text += fmt.Sprintf("%s = { type = 'int'%s%s }\n", name, scope, former)
			}
			return rig.Files{"trees/main.toml": text}
		}
		for _, c := range []struct{ versions, read, want string }{
			{"c='a' b", "c b", "1 2"},
			{"d=['c','a'] b", "d b", "1 2"},
			{"c='a' b; d=['c','a'] b", "d b", "1 2"},
			{"a='b' b='a'", "a b", "2 1"},
			{"b='a' c='b'", "b c", "1 2"},
			{"a c='a' b", "a c b", "0 1 2"},
			{"a c='a' b; a d=['c','a'] b", "a d b", "0 1 2"},
			{"a c='a' b; a c b", "a c b", "0 1 2"},
		} {
			t.Run(c.versions+scope, func(t *testing.T) {
				eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
					g := start(t, version("a b"), "main")
					g.set(1, "a", 1)
					g.set(1, "b", 2)
					for keys := range strings.SplitSeq(c.versions, ";") {
						update(g, version(keys))
						update(g, version(keys)) // must not rename again
					}
					expect(t, g.get(strings.Fields(c.read)...)+g.heard(), c.want)
				})
			})
		}
	}
}

const counters = `
local Count = bt.task("Count", { tag = "" })
function Count:ReceiveExecute()
  self.n = (self.n or 0) + 1
  bt.wait(0.4)
  print(self.tag .. self.n .. "@" .. bt.time())
  return true
end
local Beat = bt.service("Beat")
function Beat:ReceiveTick() self.n = (self.n or 0) + 1 print("beat" .. self.n .. "@" .. bt.time()) end`

func TestRenamedNodesGoOnAsIfNothingHappened(t *testing.T) {
	version := func(names ...any) rig.Files {
		return rig.Files{"nodes/n.lua": counters, "trees/main.toml": fmt.Sprintf(`
			root = { type = "Selector", %s children = ["work", { type = "Wait", seconds = 0.2 }] }
			[nodes.work]
			type = "RandomSequence"
			%s
			decorators = [{ %s type = "Cooldown", seconds = 0.7 }]
			services = [{ %s type = "Beat", interval = 0.3 }]
			children = [{ %s type = "Count", tag = "x" }, { %s type = "Count", tag = "y" }, { %s type = "Count", tag = "z" }]`, names...)}
	}
	as := func(name, former string) string { return fmt.Sprintf("name = %q, renamed_from = %s,", name, former) }
	before := version("", "", "", "", "", "", "")
	whole := start(t, before, "main")
	whole.steps(60)
	for name, after := range map[string]rig.Files{
		"all": version(as("top", "'Selector'"), "name = 'toil'\nrenamed_from = ['job', 'work']", as("rest", "'Cooldown'"), as("pulse", "'Beat'"),
			as("x", "'Count'"), as("y", "'Count#2'"), as("z", "'Count#3'")),
		"the first of three": version("", "", "", "", as("x", "'Count'"), "", ""),
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
				for frame := 1; frame < 30; frame += 3 {
					g := start(t, before, "main")
					g.steps(frame)
					update(g, after)
					g.steps(2)
					update(g, after)
					g.steps(58 - frame)
					expect(t, g.heard(), whole.heard())
				}
			})
		})
	}
}

func TestAFaultyRenameIsRefused(t *testing.T) {
	for given, want := range map[string]string{"3": "takes a name", `[""]`: "takes a name", "[" + strings.Repeat(`"a",`, 17) + "]": "more than 16"} {
		for _, tree := range []string{`root = { type = "Wait", seconds = 1, renamed_from = %s }`, idle + "\nblackboard = { k = { type = 'int', renamed_from = %s } }"} {
			if _, err := btlua.Load(rig.Files{"trees/main.toml": fmt.Sprintf(tree, given)}.FS()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", given, err, want)
			}
		}
	}
}

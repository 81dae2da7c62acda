package bindings_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
)

func TestATaskDescribesItsWaitAndItsSelf(t *testing.T) {
	for _, test := range []struct{ body, want string }{
		{``, "cannot finish by itself"},
		{`self.price = 3 self["a b"] = "x" bt.wait(2)`,
			"waits 1.90 s more\nReceiveExecute waits at nodes/t.lua:1\nself.price = 3\nself[\"a b\"] = \"x\""},
		{`bt.wait_message("offer")`, "waits for \"offer\"\nReceiveExecute waits at nodes/t.lua:1"},
		{`for i = 1, 50 do self[i] = true end`, "self[12] = true\n..."},
	} {
		mods, err := load(execute(test.body), `{ type = "T" }`)
		if err != nil {
			t.Fatal(err)
		}
		h, err := mods.NewHost(btlua.Options{Hz: 10})
		if err != nil {
			t.Fatal(err)
		}
		agent, err := h.Spawn("main", nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		h.Step()
		if got := agent.Tasks()[0].Describe(); !strings.HasSuffix(got, test.want) {
			t.Errorf("%s\n got %q\nwant %q", test.body, got, test.want)
		}
	}
}

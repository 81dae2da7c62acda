package host

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// warnOfUnheardMessages says nothing if any node may take a message whose name is not
// written in its tree.
func (c *compiler) warnOfUnheardMessages(scripts *ast.KeyUsers[*Type]) {
	if scripts == nil || c.incomplete || c.faults.HasErrors() {
		return
	}
	var sent []*Arg
	heard, scriptsMayWait := map[string]bool{}, false
	for _, tree := range c.library.trees {
		for _, n := range tree.Nodes {
			h := &n.hooks
			if h.Sends != nil && h.Sends.Key == nil {
				sent = append(sent, h.Sends)
			}
			switch {
			case h.Message == nil:
			case h.hearsOnlyUntilAlarm:
				scriptsMayWait = true
			case h.Hears == nil || h.Hears.Key != nil:
				return
			default:
				heard[h.Hears.value.Text()] = true
			}
		}
	}
	if len(sent) == 0 || scriptsMayWait && scripts.Mentions("wait_message") {
		return
	}
	names := slices.Sorted(maps.Keys(heard))
	for _, arg := range sent {
		name := arg.value.Text()
		if heard[name] {
			continue
		}
		hint := c.hints.suggest(name, names)
		if hint == "" {
			hint = "; take it with WaitForMessage, OnMessage or a script's ReceiveMessage"
		}
		c.faults.Warnf("no-effect", arg.Pos, "%v", withHint(fault.New("no-effect", "nothing handles the message %q", name), hint))
	}
}

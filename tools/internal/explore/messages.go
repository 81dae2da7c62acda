package explore

import (
	"math/rand/v2"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

const maxMessages = 64

// message is one that the agent can be sent.
type message struct {
	name string
	// payloads are samples. Until there is one the payload is a guess: a value for the
	// key into, or else none.
	payloads []blackboard.Value
	into     *candidates
}

// message finds or adds one. It returns nil if there are too many.
func (v *vocabulary) message(name string) *message {
	if i := slices.IndexFunc(v.messages, func(m *message) bool { return m.name == name }); i >= 0 {
		return v.messages[i]
	}
	if len(v.messages) == maxMessages {
		return nil
	}
	v.messages = append(v.messages, &message{name: name})
	return v.messages[len(v.messages)-1]
}

// addAwaited adds the messages that built-in nodes wait for, if their payloads can be guessed:
// each goes nowhere or into a key that has candidates, and no script names the message.
func (v *vocabulary) addAwaited(nodes []*host.Node, scripted []any) {
	var unknown []string
	for _, n := range nodes {
		if n.Type.Mod != "" || n.Type.Name != "WaitForMessage" && n.Type.Name != "OnMessage" {
			continue
		}
		arg, into := n.Arg("message"), n.Arg("into")
		if arg == nil || into == nil || arg.Key != nil {
			continue
		}
		name := arg.Literal().Text()
		var values *candidates
		if into.Key != nil {
			values = v.candidatesOf(into.Key.Name)
		}
		if into.Key != nil && values == nil || slices.Contains(scripted, any(name)) {
			unknown = append(unknown, name)
		} else if m := v.message(name); m != nil && values != nil {
			m.into = values
		}
	}
	v.messages = slices.DeleteFunc(v.messages, func(m *message) bool { return slices.Contains(unknown, m.name) })
}

func (m *message) send(random *rand.Rand) step {
	switch {
	case len(m.payloads) > 0:
		return step{message: m, value: pick(random, m.payloads)}
	case m.into != nil:
		return step{message: m, value: m.into.write(random).value, guessed: true}
	}
	return step{message: m, guessed: true}
}

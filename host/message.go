package host

import (
	"fmt"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// maxMessages bounds the messages that wait for one agent, unless there are so many
// agents that two from each are more.
const maxMessages = 4096

type message struct {
	name    string
	payload blackboard.Value
}

// Send queues a message. As the agent's next frame begins, it is given to every
// live service and then to every running task; if none takes it, it is dropped.
func (a *Agent) Send(name string, payload blackboard.Value) error {
	if len(name) > ast.MaxNameBytes {
		return fmt.Errorf("the name of a message has at most %d bytes", ast.MaxNameBytes)
	}
	if a.removed {
		return nil
	}
	rare := a.more()
	if len(rare.messages)+rare.inPost >= max(maxMessages, 2*a.host.Len()) {
		return fmt.Errorf("agent %d has %d messages waiting, which is the limit", a.id, len(rare.messages)+rare.inPost)
	}
	rare.inPost++
	m := &message{name, payload}
	err := a.act(job{kind: jobSend, message: m})
	if err != nil {
		rare.inPost--
	} else if a.traced {
		a.emitMessage(m)
	}
	return err
}

func (a *Agent) receive(m *message) {
	a.rare.inPost--
	a.rare.messages = append(a.rare.messages, *m)
}

func (a *Agent) deliverMessages() {
	h, messages := a.host, a.rare.messages
	a.rare.messages = nil
	for _, m := range messages {
		for _, pos := range a.live {
			if s := a.shape.site(pos); s.kind == Service && s.hooks.Message != nil {
				s.hooks.Message(Context{a, s}, m.name, m.payload)
			}
		}
		h.tasks = a.activeTasks(h.tasks[:0])
		for _, t := range h.tasks {
			if t.hooks.Message != nil && a.is(t, isActive) {
				a.conclude(t, t.hooks.Message(Context{a, t}, m.name, m.payload))
			}
		}
	}
}

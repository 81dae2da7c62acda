package host

import "fmt"

// Bounds on what hooks can pile up.
const (
	// maxQueue bounds the commands that one agent's hooks give under one hold.
	maxQueue = 1 << 16
	// What agents do to each other in one frame is bounded by postsBase plus
	// postsPerAgent for each agent.
	postsBase, postsPerAgent = 1 << 16, 64
	// deliveryRounds bounds a chain of agents that act on each other as a frame
	// ends. The rest of the chain waits for the end of the next frame.
	deliveryRounds = 32
)

var errTooManyCommands = fmt.Errorf("more than %d commands were given at once, which is the limit", maxQueue)

// postbox keeps what one agent does to others until the frame ends.
type postbox struct {
	posted, spare []posting
	// posts counts the postings since the last delivery ended.
	posts      int
	delivering bool
}

type posting struct {
	// to is nil for the change of a shared key, which all agents hear of.
	to *Agent
	job
}

func (h *Host) roomToPost() error {
	if limit := postsBase + postsPerAgent*h.Len(); h.posts >= limit && h.active != nil {
		return fmt.Errorf("agents have acted on each other more than %d times in this frame, which is the limit", limit)
	}
	return nil
}

func (h *Host) post(to *Agent, j job) error {
	err := h.roomToPost()
	if err == nil {
		h.posts++
		h.posted = append(h.posted, posting{to, j})
	}
	return err
}

func (h *Host) deliver() {
	if h.delivering {
		return
	}
	h.delivering = true
	for round := 0; round < deliveryRounds && len(h.posted) > 0; round++ {
		batch := h.posted
		h.posted = h.spare[:0]
		for _, p := range batch {
			if p.to != nil {
				_ = p.to.act(p.job) // cannot fail between agents' turns
			} else {
				h.notifyAll(p.key)
			}
		}
		clear(batch)
		h.spare = batch
	}
	h.delivering, h.posts = false, len(h.posted)
}

// notifyAll tells the agents of a change of a shared key.
func (h *Host) notifyAll(s *slot) {
	writer := s.writer
	s.unheard, s.writer = false, nil
	for _, a := range h.agents {
		if a != writer && a.attentive() {
			_ = a.act(job{kind: jobNotify, key: s}) // cannot fail between agents' turns
		}
	}
}

// wake has an agent visited in its next turn, in this frame or the next.
func (a *Agent) wake() {
	switch h := a.host; {
	case a.removed:
	case h.turnIsToCome(a):
		h.scheduler.now.add(a.index)
	default:
		h.scheduler.next.add(a.index)
	}
}

// rouse has an agent visited in this frame if its turn is still to come, since
// what it polls has been changed by the active agent.
func (h *Host) rouse(a *Agent) {
	if a.ticking > 0 && h.turnIsToCome(a) {
		h.scheduler.now.add(a.index)
	}
}

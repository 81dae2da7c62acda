package recording

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/wire"
)

// hashed lists the kinds of event in version 1. Kinds that come later are left out,
// so that old recordings still match.
var hashed = map[trace.Kind]bool{
	trace.TaskStart: true, trace.TaskFinish: true, trace.Abort: true, trace.ObserverOn: true, trace.ObserverOff: true,
	trace.ServiceOn: true, trace.ServiceOff: true, trace.Set: true, trace.Log: true, trace.Error: true,
	trace.Warning: true, trace.TreeEnd: true, trace.Reload: true,
}

// Hasher follows a trace. The zero Hasher is ready.
type Hasher struct {
	// Version1 digests the words of errors, warnings and causes, as that version did.
	Version1 bool
	// running hashes every event so far, and byAgent the events of this frame.
	running uint32
	byAgent map[int]uint32
	scratch wire.Writer
}

// Add takes the next event.
func (h *Hasher) Add(e *trace.Event) {
	if !hashed[e.Kind] {
		return
	}
	if h.byAgent == nil {
		h.byAgent = map[int]uint32{}
	}
	h.scratch.Reset()
	digested := *e
	digested.Mod = e.ModOfTree()
	switch {
	case h.Version1:
		digested.Text = e.Words()
	case e.Kind == trace.Error || e.Kind == trace.Warning: // a later release may reword it
		digested.Text, digested.Cause = e.Code, ""
	default:
		digested.Cause = ""
	}
	writeEvent(&h.scratch, &digested)
	// Without the frame and the id, agents that do the same have one hash, which packs well.
	sum := crc32.Update(h.byAgent[e.Agent], crc32.IEEETable, h.scratch.Data())
	h.byAgent[e.Agent] = sum
	h.scratch.Int(int64(e.Agent))
	h.running = crc32.Update(h.running, crc32.IEEETable, h.scratch.Data())
}

// Digest returns the digest of the events since NextFrame.
func (h *Hasher) Digest() Digest {
	if len(h.byAgent) == 0 {
		return nil
	}
	d, last := binary.LittleEndian.AppendUint32(nil, h.running), 0
	for _, agent := range slices.Sorted(maps.Keys(h.byAgent)) {
		d = binary.LittleEndian.AppendUint16(binary.AppendVarint(d, int64(agent-last)), uint16(h.byAgent[agent]))
		last = agent
	}
	return d
}

// maxDigestSize bounds the length of Digest without making it.
func (h *Hasher) maxDigestSize() int {
	return runningSize + len(h.byAgent)*(binary.MaxVarintLen64+shortSize)
}

// NextFrame begins a frame.
func (h *Hasher) NextFrame() { clear(h.byAgent) }

// Digest stands for one frame's events, and is empty if there were none. It has the
// running hash, and then for each agent with events the step in ids and a short hash.
type Digest []byte

const runningSize, shortSize = 4, 2

// FirstDifferent returns the lowest agent whose events differ in two digests, or 0
// if none can be named.
func (d Digest) FirstDifferent(other Digest) int {
	a, b := d.agents(), other.agents()
	for {
		x, moreOfA := a()
		y, moreOfB := b()
		switch {
		case !moreOfA || !moreOfB:
			return cmp.Or(x.agent, y.agent)
		case x != y:
			return min(x.agent, y.agent)
		}
	}
}

type agentHash struct {
	agent int
	sum   uint16
}

// agents returns an iterator over the agents' hashes. It skips the events that have no agent.
func (d Digest) agents() func() (agentHash, bool) {
	rest, agent := d[min(len(d), runningSize):], 0
	return func() (agentHash, bool) {
		for {
			step, n := binary.Varint(rest)
			if n <= 0 || len(rest) < n+shortSize {
				return agentHash{}, false
			}
			agent += int(step)
			sum := binary.LittleEndian.Uint16(rest[n:])
			if rest = rest[n+shortSize:]; agent > 0 {
				return agentHash{agent, sum}, true
			}
		}
	}
}

// jsonOf gives an event's value as the trace has it, or nothing for nil.
func jsonOf(value any) []byte {
	if value == nil {
		return nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what JSON cannot hold is not in a trace either
	return bytes.TrimSpace(text.Bytes())
}

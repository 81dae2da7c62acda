package host

import "slices"

// Squad is the agents that share some keys because their selectors are equal.
type Squad struct {
	// Selector is the name of the key that chooses the squad, and Name its value.
	Selector, Name string
	Keys           []string
	// Members are in the order of their ids. The caller neither changes nor keeps the slice.
	Members []*Agent
}

// Squads lists those that an agent is in.
func (Backend) Squads(a *Agent) (list []Squad) {
	if a.rare == nil {
		return nil
	}
	for _, m := range a.rare.squads {
		key, name := m.key.key(), m.label(a.host)
		i := slices.IndexFunc(list, func(s Squad) bool {
			return s.Selector == key.Squad && s.Name == name && slices.Equal(s.Members, m.members)
		})
		if i < 0 {
			i, list = len(list), append(list, Squad{Selector: key.Squad, Name: name, Members: m.members})
		}
		list[i].Keys = append(list[i].Keys, key.Name)
	}
	return list
}

// ClaimsOf is Claims for the targets that an agent holds, or waits for by name.
func (Backend) ClaimsOf(a *Agent) (list []Claimed) {
	if a.rare == nil {
		return nil
	}
	var listed []target
	add := func(at target) {
		if a.host.claims.targets[at] != nil && !slices.Contains(listed, at) {
			listed, list = append(listed, at), append(list, a.host.claimed(at))
		}
	}
	for _, entry := range a.rare.claims {
		for _, h := range entry.holds {
			add(h.target)
		}
		if entry.waiter != nil {
			add(entry.waiter.target)
		}
	}
	return list
}

// CallInFlight is a call that the game has yet to answer.
type CallInFlight struct {
	Node *Node
	// Caller is nil for a task in Go.
	Caller Caller
}

// Calls lists an agent's calls in flight, oldest first, and counts those of all agents.
func (Backend) Calls(a *Agent) (list []CallInFlight, total int) {
	if a.host.calls == nil {
		return nil, 0
	}
	for _, p := range a.pendingCalls() {
		list = append(list, CallInFlight{p.node.Node(), p.caller})
	}
	return list, len(a.host.calls.byID)
}

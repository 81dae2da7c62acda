package host

// CancelRepeat takes back Repeat.
func (c Context) CancelRepeat() {
	if b := c.site.branch; c.agent.isToRepeat(b) {
		c.agent.setWord(c.agent.link(b.parent, linkRepeat), 0)
	}
}

func (a *Agent) isToRepeat(b *site) bool {
	return b.parent != nil && b.parent.tracks && a.store.Words[a.link(b.parent, linkRepeat)] == uint64(b.index)+1
}

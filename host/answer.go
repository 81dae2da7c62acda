package host

// sharedBit stands for all shared keys in site.reads.
const sharedBit = 1 << 63

// DependOn tells the host that the answer of the running Condition hook depends
// on one of its agent's keys.
func (Backend) DependOn(c Context, key Ref) { c.site.reads |= key.agent.shape.holder(key.slot).bit }

// KeepAnswer promises that what the running Condition hook is about to return
// stands until a key given to DependOn is written, or ForgetAnswer is called. While
// the decorator observes, the hook is then not called again, and its agent sleeps
// for as long as that answer neither claims nor gives up the branch.
func (Backend) KeepAnswer(c Context) { c.agent.host.keeper = c.site }

func (a *Agent) keepAnswer(d *site, answer bool) {
	if flags := &a.flags[a.shape.pos(d)]; *flags&isLive != 0 {
		*flags = *flags&^(isYes|isPolled) | isAnswered | isYes*siteFlags(boolWord(answer))
		a.keeps |= d.reads
	}
}

// ForgetAnswer takes back KeepAnswer. It may be called at any time.
func (Backend) ForgetAnswer(c Context) {
	if a := c.agent; c.site.kind == Decorator && a.is(c.site, isAnswered) {
		a.flags[a.shape.pos(c.site)] &^= isAnswered
		a.wake()
	}
}

// ForgetAnswers is ForgetAnswer for every decorator of every agent.
func (Backend) ForgetAnswers(h *Host) {
	h.keeper = nil
	if !h.rationed { // whether it comes to this depends on what is cached
		h.work += int64(len(h.agents)) / 16
	}
	for _, a := range h.agents {
		for _, pos := range a.live {
			backend.ForgetAnswer(Context{a, a.shape.site(pos)})
		}
	}
}

// forgetAnswers drops the answers that depend on some keys.
func (a *Agent) forgetAnswers(keys uint64) {
	for _, pos := range a.live {
		if a.shape.site(pos).reads&keys != 0 {
			a.flags[pos] &^= isAnswered
		}
	}
}

// hearShared does for all the writes of shared keys since it was last called
// what a write does at once for the agent's own keys.
func (a *Agent) hearShared() {
	if a.sharedWrites != a.host.sharedWrites {
		a.sharedWrites = a.host.sharedWrites
		a.forgetAnswers(sharedBit)
	}
}

// checkIsSilent tells whether check is known to send nothing, as things stand.
func (a *Agent) checkIsSilent(d *site) bool {
	occupied, flags := a.occupied(d.branch), a.flags[a.shape.pos(d)]
	return !d.checksWhen(occupied) || flags&isAnswered != 0 && (flags&isYes != 0 != d.invert != d.negated) == occupied
}

// rests is checkIsSilent for a decorator with a kept answer and nothing else to do
// in a frame. Most observers are so, most of the time.
func (a *Agent) rests(d *site, pos uint16) bool {
	return d.onlyChecks && a.flags[pos]&isAnswered != 0 && a.checkIsSilent(d)
}

package host

// Above returns the composites above the agent's current task, and the decorators on the way
// there that do not observe. With Tasks and Live, that is all that has something to Describe.
func (Backend) Above(a *Agent) []Context {
	var above []Context
	for b := a.task; b != nil; b = b.up() {
		if b.kind == Composite {
			above = append(above, Context{agent: a, site: b})
		}
		for _, d := range b.decorators {
			if !a.is(d, isLive) {
				above = append(above, Context{agent: a, site: d})
			}
		}
	}
	return above
}

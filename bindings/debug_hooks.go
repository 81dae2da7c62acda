package bindings

import "github.com/btlua/btlua/host"

// debugHooks is how running scripts reach a debugger.
type debugHooks interface {
	// attach is given each runtime of a host or a driver, before any file runs in it.
	attach(rt *runtime)
	// failedToLoad is told of scripts that no host will run.
	failedToLoad(s *Scripts)
	// recalled is told when the memo answers in place of a condition's code.
	recalled(s *site, c host.Context)
}

func (rt *runtime) attachDebugger() {
	if d := rt.scripts.options.debugger; d != nil {
		d.attach(rt)
	}
}

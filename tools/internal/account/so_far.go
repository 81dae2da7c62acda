package account

// TellSoFar writes out all that has happened, for a run that a debugger has stopped. That may be
// in the middle of a frame, or before Begin, when there is nothing to tell yet.
func (a *Account) TellSoFar() {
	if a.run != nil {
		a.CatchUp()
		a.End()
	}
}

package arena

import "github.com/btlua/btlua/host/world"

// PausePawn holds a pawn's move, turn and animation where they are, or lets them go on.
// Saves leave pauses out, since the host tells of them again.
func (a *Arena) PausePawn(pawn world.ActorID, paused bool) {
	who := a.actors.get(pawn)
	if who == nil || who.paused == paused {
		return
	}
	who.animation.ends = a.animationEnd(who)
	if who.paused, who.pausedAt = paused, a.now; !paused {
		a.activate(who)
	}
}

// animationEnd returns when an actor's animation would end, if its pause ended now.
func (a *Arena) animationEnd(who *actor) float64 {
	if who.paused {
		return who.animation.ends + (a.now - who.pausedAt)
	}
	return who.animation.ends
}

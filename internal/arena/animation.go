package arena

import (
	"strings"

	"github.com/btlua/btlua/host/world"
)

const defaultAnimationSeconds = 1

type animation struct {
	name    string
	ends    float64 // on the arena's clock
	looping bool
}

// PlaySound does nothing: a sound is for the player, and a noise for other actors.
func (a *Arena) PlaySound(world.ActorID, string) {}

// PlayAnimation replaces the pawn's animation and returns its length, or false
// if it is unknown.
func (a *Arena) PlayAnimation(pawn world.ActorID, name string, looping bool) (seconds float64, known bool) {
	seconds, known = a.animations[name]
	if a.animations == nil {
		seconds, known = defaultAnimationSeconds, name != "" && len(name) <= maxNameBytes
	}
	who := a.actors.get(pawn)
	if who == nil || !known {
		return 0, false
	}
	if who.animation.name != name {
		who.animation.name = strings.Clone(name)
	}
	who.animation.ends, who.animation.looping, who.pausedAt = a.now+seconds, looping, a.now
	return seconds, true
}

// StopAnimation does nothing if the pawn has gone on to another animation.
func (a *Arena) StopAnimation(pawn world.ActorID, name string) {
	if who := a.actors.get(pawn); who != nil && who.animation.name == name {
		who.animation = animation{name: who.animation.name}
	}
}

// Playing returns the animation that an actor is playing, or "".
func (a *Arena) Playing(id world.ActorID) string {
	if who := a.actors.get(id); who != nil && (who.animation.looping || a.now+epsilon < a.animationEnd(who)) {
		return who.animation.name
	}
	return ""
}

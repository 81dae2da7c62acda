// Package nodes holds the built-in tasks, decorators and services. They use only
// what package host exports, so a game's own nodes can do all that these do.
package nodes

import "github.com/btlua/btlua/host"

// All returns the built-in types.
func All() []*host.Type {
	return []*host.Type{
		randomSelector, randomSequence, utilitySelector, resumingSequence,

		blackboardDecorator, compareEntries, forceSuccess, loop, conditionalLoop, loopUntil, retry,
		cooldown, tagCooldown, setTagCooldownDecorator, timeLimit, coneCheck, keepInCone,
		checkTags, isOfClass, isAtLocation, doesPathExist, score, invert, chance,

		finishWithResult, wait, waitBlackboardTime, setKey, increment, log, setTagCooldownTask,
		moveTo, moveDirectlyToward, rotateToFace, makeNoise, playSound, playAnimation, waitForMessage,
		sendMessage, findRandomPoint,

		defaultFocus, onMessage, sight, hearing,
	}
}

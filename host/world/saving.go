package world

// Saver is a world that goes into its host's saves. Nothing of any other world is
// saved, but for the built-in arena.
//
// If scripts or nodes reach the game's own values for actors, the world must also
// be an [Objects], since a save knows actors only by their ids.
type Saver interface {
	// SaveState returns all that decides what the world does next, with the ids of
	// its actors and of its moves, foci and queries that are under way.
	SaveState() ([]byte, error)
	// RestoreState takes what SaveState gave, perhaps in an older game, or forged.
	// If it returns an error it should have changed nothing. It must not call the
	// Listener.
	RestoreState(data []byte) error
}

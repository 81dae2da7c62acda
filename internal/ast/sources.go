package ast

// Sources is everything that the compiler works from. T is a node type.
type Sources[T any] struct {
	// Depends lists every mod, with the mods whose names it may use.
	Depends map[string][]string
	// Prefer is the Index.Prefer of the trees.
	Prefer func(mods []string) []string
	// Types adds to the composites, subtree tasks and operators, which are always
	// there. Of two without a mod that share a name, the later is taken.
	Types []T
	Trees []*Tree
	// KeepFaulty asks for the library in spite of errors, to check what refers to
	// its trees and their keys. Such a library must not be run.
	KeepFaulty bool
	// KeyUsers, if given, lets the compiler warn of keys that nothing uses.
	KeyUsers *KeyUsers[T]
}

// KeyUsers tells the compiler what may use a key that no argument names.
type KeyUsers[T any] struct {
	// Mentions tells whether the scripts may use a key of that name.
	Mentions func(name string) bool
	// Opaque lists the types whose code may use any key.
	Opaque []T
}

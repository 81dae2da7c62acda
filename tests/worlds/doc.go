// Package worlds tests scripts and scenes on the arena, from files to trace.
package worlds

// Package host compiles behaviour trees and runs agents on them, by Unreal
// Engine's rules. It knows nothing of Lua or of any file format.
//
// Package btlua loads mods into a [Library], which any number of hosts can
// share. A [Host] runs agents a frame at a time. A node [Type] says what its
// nodes do through [Hooks], each of which is given a [Context].
//
// A tree is not walked every frame. A task runs until something files a
// request. Once a frame the pending request is served by a search, which yields
// a plan: the next task, and the observers and services to switch on and off.
// The running task is aborted if need be, and the plan is committed.
package host

// Package sandbox runs Lua 5.1 on gopher-lua so that it is correct, bounded and repeatable.
//
// [Compile] makes a [Chunk] with package compile. A [VM] runs it, and an [Env] holds one mod's globals.
//
// # What is done to gopher-lua
//
// It is used as published, for its values and its interpreter loop. Around those:
//
//   - The loop asks its context whether it is done before every instruction. Our context uses that call
//     as a hook to meter the instruction, so a budget ends at the same place on every run, with no clock.
//   - The hook itself executes the instructions that gopher-lua gets wrong or does slowly.
//   - Private fields are reached through structs of the same layout, which is checked at start-up. That
//     lets a waiting call be copied off its stack and saved, which a coroutine cannot be.
//   - The standard library is replaced, so that each function is charged for and agrees with Lua 5.1.
//   - Sparse number keys are stored apart, as gopher-lua would grow a list up to the largest of them.
//
// # Rules for Go code
//
// A Go function that scripts call may use the stack methods of its *lua.LState, and also Call and
// RaiseError. It must not use PCall, Resume or Yield, which bypass the bookkeeping here; [VM.Call]
// and [VM.Suspend] take their place. It must not keep the *lua.LState after it returns.
//
// The methods of a lua.LTable do not know how keys are kept here. Except to read a string key or to
// append to a new list, use [RawGet], [RawSet], [Fill], [FillField], [Index], [Pairs] and [Entries].
//
// # Files
//
//	vm, thread, suspend         calling, catching errors, and waiting
//	guard                       several budgets in one call, and Lua of the host's own
//	lookup                      how far up a class inherits a field
//	env                         compiled files, a mod's globals, and warnings of undefined ones
//	internals                   gopher-lua's private fields
//	hook, budget                metering and coverage
//	sizer*                      measuring what scripts keep, at once or in steps
//	operators, userdata_*       the instructions that the hook executes, and the .. operator
//	numbers                     boxing them in blocks
//	table*, sorted_map, view    tables, and read-only views of them
//	lib_*                       the standard library
//	error, explain              errors, tracebacks, and their wording
//	frames, debug*              locals by name, and what a debugger needs
//	read_tracking               whether a call's result can be cached
//	loaded*, reach              the objects that loading a mod makes
//	pack*, unpack*, version1    saving and restoring values
package sandbox

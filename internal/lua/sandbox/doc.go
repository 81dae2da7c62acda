// Package sandbox runs Lua 5.1 on gopher-lua so that it is correct, bounded and repeatable.
//
// [Compile] steers source around the faults of gopher-lua's compiler. A [VM] runs the result, and
// meters every instruction before it executes, so a budget ends at the same place on every run and
// no clock or heap figure is involved. An [Env] holds one mod's globals.
//
// A Go function that scripts call may use the stack methods of its *lua.LState, and also Call and
// RaiseError. It must not use PCall, Resume or Yield, which bypass the bookkeeping here; [VM.Call]
// and [VM.Suspend] take their place. It must not keep the *lua.LState after it returns.
//
// The methods of a lua.LTable do not know how sparse keys are kept here. Unless a key is a string or
// the table is a new list, use [RawGet], [RawSet], [Fill], [Index], [Pairs] and [Entries].
package sandbox

// Package compile turns Lua 5.1 source into gopher-lua bytecode for package sandbox. It runs nothing.
//
// It uses gopher-lua's parser and compiler as published, but that compiler gets some valid Lua wrong and
// has no limits. So [Source] rewrites the syntax tree into forms that it compiles correctly, refuses
// files that would overwhelm it, and repairs the bytecode afterwards. Saves hold hashes of the result,
// so the bytecode for a given source must not change.
//
//	compile.go       the steps, in order
//	expression.go    one expression, as the test of an If
//	syntax.go        explains the parser's errors, with the help of tokens.go
//	rewrite.go       corrections to the syntax tree, and limits
//	repair.go        corrections to the bytecode
//	local_names.go   rebuilds the names of locals, for run-time errors
//	scopes.go        which locals are in scope at an instruction
//	bytecode.go      decodes instructions, and blanks those that the sandbox executes itself
//	function_id.go   identifies a function by its code, for saves and reloads
//	usage.go         the globals and names that a file uses, for warnings
package compile

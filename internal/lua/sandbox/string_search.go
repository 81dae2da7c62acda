package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// searchArguments reads the arguments of find and match. The offset counts from zero.
func searchArguments(L *lua.LState) (subject, source string, offset int) {
	subject, source = checkText(L, 1), checkText(L, 2)
	offset = absolutePosition(subject, optInt(L, 3, 1)) - 1
	return subject, source, min(max(offset, 0), len(subject))
}

func stringFind(L *lua.LState) int {
	subject, source, offset := searchArguments(L)
	charge(L, 4+len(source)/2, 0)
	if lua.LVAsBool(L.Get(4)) || !strings.ContainsAny(beforeZero(source), "$%(*+-.?[^") {
		at := findPlain(L, subject, source, offset)
		if at == noMatch {
			L.Push(lua.LNil)
			return 1
		}
		L.Push(integer(at + 1))
		L.Push(integer(at + len(source)))
		return 2
	}
	m, results := newMatcher(L, subject, source, true), 1
	if m.search(offset) {
		L.Push(integer(m.from + 1))
		L.Push(integer(m.to))
		results = 2 + m.pushCaptures(0)
	} else {
		L.Push(lua.LNil)
	}
	m.release()
	return results
}

// findPlain gives strings.Index only the head of the wanted text, because with a long one it can
// take quadratic time, which could not be charged for as it went.
func findPlain(L *lua.LState, subject, wanted string, at int) int {
	head := wanted[:min(len(wanted), 16)]
	perInstruction := scannedPerInstruction
	if len(head) == 1 {
		perInstruction = copiedPerInstruction
	}
	for ; len(subject)-at >= len(wanted); at++ {
		skipped := strings.Index(subject[at:], head)
		if skipped < 0 {
			charge(L, (len(subject)-at)/perInstruction, 0)
			break
		}
		charge(L, 2+skipped/perInstruction+len(wanted)/copiedPerInstruction, 0)
		if at += skipped; strings.HasPrefix(subject[at:], wanted) {
			return at
		}
	}
	return noMatch
}

func stringMatch(L *lua.LState) int {
	subject, source, offset := searchArguments(L)
	m, results := newMatcher(L, subject, source, true), 1
	if m.search(offset) {
		results = m.pushCaptures(1)
	} else {
		L.Push(lua.LNil)
	}
	m.release()
	return results
}

// The upvalues of a gmatch iterator. They are all its state, and are plain Lua values, so whatever
// walks or saves a script's values can treat it like a closure of nextMatch.
const (
	gmatchSubject = iota
	gmatchPattern
	gmatchOffset
	gmatchUpvalues
)

func stringGmatch(L *lua.LState) int {
	state := [gmatchUpvalues]lua.LValue{
		gmatchSubject: lua.LString(checkText(L, 1)),
		gmatchPattern: lua.LString(checkText(L, 2)),
		gmatchOffset:  integer(0),
	}
	charge(L, 24, closureBytes+gmatchUpvalues*upvalueBytes)
	iterator := goFunction(nextMatch)
	iterator.Upvalues = make([]*lua.Upvalue, gmatchUpvalues)
	for i, value := range state {
		iterator.Upvalues[i] = &lua.Upvalue{}
		iterator.Upvalues[i].SetValue(value)
	}
	L.Push(iterator)
	return 1
}

func nextMatch(L *lua.LState) int {
	state := stateOf(L).currentFrame.Fn.Upvalues
	subject, source := state[gmatchSubject].Value().String(), state[gmatchPattern].Value().String()
	offset, isNumber := state[gmatchOffset].Value().(lua.LNumber)
	if !isNumber || !(offset >= 0 && offset <= lua.LNumber(len(subject))) {
		return 0 // it is past the end, or comes from a forged save
	}
	m, results := newMatcher(L, subject, source, false), 0
	if m.search(int(offset)) {
		state[gmatchOffset].SetValue(integer(m.resumeAt()))
		results = m.pushCaptures(1)
	}
	m.release()
	return results
}

package rig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/trace"
)

var shortKinds = map[trace.Kind]string{
	trace.TaskStart: "start", trace.TaskFinish: "finish", trace.TreeEnd: "end",
	trace.ObserverOn: "on", trace.ObserverOff: "off", trace.ServiceOn: "on", trace.ServiceOff: "off",
}

func shortKind(e trace.Event) string { return cmp.Or(shortKinds[e.Kind], string(e.Kind)) }

// Line gives an event as its frame, its agent unless that is the first, its kind
// and what it is about. A node goes by its name, or else its type.
//
//	1 on lookout
//	1 start patrol
//	3 set alarm true
//	3 abort patrol
//	3 finish patrol aborted
//	4 @2 log fight Halt!
//	5 end succeeded
func Line(e trace.Event) string {
	words := []string{fmt.Sprint(e.Frame)}
	if e.Agent > 1 {
		words = append(words, fmt.Sprintf("@%d", e.Agent))
	}
	words = append(words, shortKind(e))
	if e.Kind == trace.Set || e.Kind == trace.Message {
		words = append(words, e.Key, e.Message, fmt.Sprint(e.Value))
	} else {
		words = append(words, cmp.Or(e.Name, e.Type), e.Result, e.Words())
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// Lines gives the events of some kinds, spelt as Line does, or with no kinds all
// but messages and those that explain. Errors and warnings are always kept, so that
// none goes unnoticed.
func Lines(events []trace.Event, kinds ...string) []string {
	var lines []string
	for _, e := range events {
		if len(kinds) == 0 && !e.Kind.Explains() && e.Kind != trace.Message || slices.Contains(kinds, shortKind(e)) || e.Kind == trace.Error || e.Kind == trace.Warning {
			lines = append(lines, Line(e))
		}
	}
	return lines
}

// Compare fails the test unless got has exactly the wanted lines. In want, events
// of one frame may share a line, as in "3 abort patrol; start fight", and "..."
// stands for any text.
func Compare(t testing.TB, got []string, want string) {
	t.Helper()
	wanted := expand(want)
	same := 0
	for same < min(len(got), len(wanted)) && matches(got[same], wanted[same]) {
		same++
	}
	if same < max(len(got), len(wanted)) {
		t.Errorf("the trace differs after %d lines\nsame:%s\ngot: %s\nwant:%s",
			same, excerpt(got[max(same-excerptLines, 0):same]), excerpt(got[same:]), excerpt(wanted[same:]))
	}
}

func expand(want string) []string {
	var lines []string
	for line := range strings.Lines(want) {
		frame, events, found := strings.Cut(strings.TrimSpace(line), " ")
		if !found {
			if frame != "" {
				lines = append(lines, frame) // malformed, so it must not pass unseen
			}
			continue
		}
		for event := range strings.SplitSeq(events, ";") {
			lines = append(lines, frame+" "+strings.TrimSpace(event))
		}
	}
	return lines
}

func matches(line, pattern string) bool {
	before, after, wild := strings.Cut(pattern, "...")
	rest, begins := strings.CutPrefix(line, before)
	if !begins || !wild {
		return begins && rest == ""
	}
	for i := range len(rest) + 1 {
		if matches(rest[i:], after) {
			return true
		}
	}
	return false
}

const excerptLines = 12

func excerpt(lines []string) string {
	return "\n\t" + strings.Join(lines[:min(len(lines), excerptLines)], "\n\t")
}

package recording

import (
	"bytes"
	"errors"
	"testing"

	"github.com/btlua/btlua/host/trace"
)

// atFrame9 returns a log that began with frame 5, and has an event in frame 9.
func atFrame9(t *testing.T) *Log {
	t.Helper()
	l := &Log{}
	if err := errors.Join(l.Begin(Header{Hz: 60, First: 5}), l.Event(&trace.Event{Kind: trace.Log, Frame: 9})); err != nil {
		t.Fatal(err)
	}
	return l
}

func wantEnd(t *testing.T, l *Log, got, want error, last int64) *Recording {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("the log ends with %v, want %v", got, want)
	}
	var file bytes.Buffer
	if err := errors.Join(l.Event(&trace.Event{Kind: trace.Log, Frame: last + 7}), l.Write(&file), l.Refused()); err != nil {
		t.Fatal(err)
	}
	rec, err := Read(&file)
	if err != nil || rec.Last != last {
		t.Fatalf("reading gives %+v and %v, want the last frame %d", rec, err, last)
	}
	return rec
}

func TestTheLimitOfFramesCanBeReached(t *testing.T) {
	l := atFrame9(t)
	if err := l.Event(&trace.Event{Kind: trace.Log, Frame: 5 + maxFrames}); err != nil {
		t.Fatal(err)
	}
	wantEnd(t, l, l.Reach(5+maxFrames+100), errTooManyFrames, 5+maxFrames)
}

func TestReloadedFilesAreLimited(t *testing.T) {
	l := atFrame9(t)
	l.reloaded = maxItems - 1
	if err := l.Reload(9, Files{}, Files{{Path: "a.lua"}: nil}); err != nil {
		t.Fatal(err)
	}
	rec := wantEnd(t, l, l.Reload(10, Files{}, Files{{Path: "b.lua"}: nil}), errTooManyFiles, 9)
	if len(rec.Originals) != 1 || len(rec.Reloaded) != 1 {
		t.Errorf("it has the originals %v and the reloads %v, want one of each", rec.Originals, rec.Reloaded)
	}
}

func TestEventsAndOriginalsCountTowardsTheSize(t *testing.T) {
	const room = 1000
	for name, fill := range map[string]func(*Log) error{
		"events": func(l *Log) (err error) {
			for agent := 1; agent < room && err == nil; agent++ {
				err = l.Event(&trace.Event{Kind: trace.Log, Frame: 10, Agent: agent})
			}
			return err
		},
		"originals": func(l *Log) error { return l.Reload(10, Files{{Path: "a.lua"}: make([]byte, room)}, Files{}) },
	} {
		t.Run(name, func(t *testing.T) {
			l := atFrame9(t)
			l.headerSize = MaxSize - room
			if rec := wantEnd(t, l, fill(l), errTooManyBytes, 9); len(rec.Originals) > 0 {
				t.Errorf("it keeps the originals of a frame that it has dropped")
			}
		})
	}
}

func TestAStartThatCannotBeReadIsNotWritten(t *testing.T) {
	var l Log
	var file bytes.Buffer
	err := l.Begin(Header{Hz: 60, First: lastFrame + 1})
	if err == nil || !errors.Is(l.Write(&file), err) || file.Len() > 0 {
		t.Errorf("it begins with %v, and writes %d bytes", err, file.Len())
	}
}

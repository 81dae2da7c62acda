package persist_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/btlua/btlua"
)

// Version 1 counted work otherwise. The recording has a WorkPerFrame of 120, and a reload.
func TestARationedRecordingOfVersion1Replays(t *testing.T) {
	recording := must(btlua.ReadRecording(bytes.NewReader(must(os.ReadFile("testdata/v1-ration/sample.rec")))))
	replay := must(loadWatchers().Replay(recording, btlua.Options{}))
	for range 150 {
		replay.Step()
	}
	if err := replay.Err(); err != nil || replay.Host.Frame() != 150 {
		t.Errorf("in frame %d: %v", replay.Host.Frame(), err)
	}
}

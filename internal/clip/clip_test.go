package clip_test

import (
	"testing"

	"github.com/btlua/btlua/internal/clip"
)

func TestOnlyWhatIsTooLongIsCut(t *testing.T) {
	for _, c := range [][2]string{
		{clip.Bytes("aéb", 4), "aéb"}, {clip.Bytes("aéb", 3), "aé..."}, {clip.Bytes("aéb", 2), "a..."},
		{clip.Runes("aéb", 3), "aéb"}, {clip.Runes("aéb", 2), "aé..."},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

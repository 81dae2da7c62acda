package fault_test

import (
	"testing"

	"github.com/btlua/btlua/internal/fault"
)

func TestOnlyWhatIsTooLongIsCut(t *testing.T) {
	for _, c := range [][2]string{
		{fault.Clip("aéb", 4), "aéb"}, {fault.Clip("aéb", 3), "aé..."}, {fault.Clip("aéb", 2), "a..."},
		{fault.ClipRunes("aéb", 3), "aéb"}, {fault.ClipRunes("aéb", 2), "aé..."},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

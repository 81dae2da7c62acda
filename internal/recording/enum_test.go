package recording

import (
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/wire"
)

func TestAnEnumKeepsItsIndex(t *testing.T) {
	var w wire.Writer
	if err := writeValue(&w, blackboard.EnumValue("angry", 2)); err != nil {
		t.Fatal(err)
	}
	r := wire.NewReader(w.Data(), 1)
	if got := readValue(r, new(maxItems), 0); r.Err() != nil || got.Text() != "angry" || got.Number() != 2 {
		t.Errorf("it is %q, with the index %v: %v", got.Text(), got.Number(), r.Err())
	}
}

package describe_test

import (
	"testing"

	"github.com/btlua/btlua/tools/internal/describe"
)

func TestNotations(t *testing.T) {
	value := map[string]any{"far": 1234567.891, "a b": []any{1.0 / 3, "$x", true, nil}}
	if got, want := describe.Brief.Spell(value), `{"a b" = [0.333333, "$x", true, unset], far = 1234567.89}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := describe.TOML.Spell(value), `{ "a b" = [0.3333333333333333, "$x", true, "nil"], far = 1234567.891 }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

package rig

import "testing"

type failureRecorder struct {
	testing.TB
	failed bool
}

func (r *failureRecorder) Errorf(string, ...any) { r.failed = true }

func TestCompareFailsOnAnyDifference(t *testing.T) {
	got := []string{"1 start a", "1 error a main.lua:3: boom", "2 end failed"}
	for want, same := range map[string]bool{
		"1 start a; error a main.lua:3: boom\n2 end failed": true,
		"\n\t1 start a; error a ...boom\n\t2 end ...\n":     true,
		"1 start a; error a ...bang\n2 end failed":          false,
		"1 start a; error a main.lua\n2 end failed":         false,
		"1 start a; error ...; end failed":                  false,
		"1 start a; error ...":                              false,
		"1 start a; error ...\n2 end failed\n3":             false,
		"":                                                  false,
	} {
		r := &failureRecorder{TB: t}
		if Compare(r, got, want); r.failed == same {
			t.Errorf("want %q: failed = %v", want, r.failed)
		}
	}
}

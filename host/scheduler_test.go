package host

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func takeAll(set *agentSet) (taken []int32) {
	for i := set.take(0); i >= 0; i = set.take(i) {
		taken = append(taken, i)
	}
	return taken
}

// The model is a plain list of the frames in which the agents are due.
func TestSchedulerAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	delays := []int64{2, 3, 17, wheelSize - 1, wheelSize, wheelSize + 1, 2 * wheelSize, 2*wheelSize + 5, never}
	var s scheduler
	s.init()
	due := make([]int64, 300)
	for range due {
		due[s.add()] = never
	}
	woken := 0
	for done := range int64(6 * wheelSize) {
		if i := random.Int32N(int32(len(due))); done%4 == 0 { // whether or not it has an alarm
			due[i] = min(done+delays[random.IntN(len(delays))], never)
			s.wakeAt(i, due[i], done)
		}
		var want []int32
		for i := range int32(len(due)) {
			if got := s.dueOf(i, done); got != due[i] {
				t.Fatalf("after frame %d agent %d is due in %d, want %d", done, i, got, due[i])
			}
			if due[i] == done+1 {
				want, due[i] = append(want, i), never
			}
		}
		if got := takeAll(s.begin(done + 1)); !slices.Equal(got, want) {
			t.Fatalf("frame %d wakes %v, want %v", done+1, got, want)
		}
		woken += len(want)
	}
	if woken < 500 {
		t.Errorf("only %d alarms rang", woken)
	}
}

func TestAgentsAreTakenInOrderEvenIfAddedMeanwhile(t *testing.T) {
	var s scheduler
	s.init()
	for range 9000 {
		s.add()
	}
	for _, i := range []int32{8999, 64, 4096, 0, 63, 4095, 64} {
		s.wakeAt(i, 1, 0)
	}
	awake := s.begin(1)
	first := awake.take(0)
	awake.add(5000)
	if got, want := takeAll(awake), []int32{63, 64, 4095, 4096, 5000, 8999}; first != 0 || !slices.Equal(got, want) {
		t.Errorf("got %d and %v, want 0 and %v", first, got, want)
	}
	if got := takeAll(s.begin(2)); got != nil {
		t.Errorf("the next frame wakes %v", got)
	}
}

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const asGame = "BTLUA_TEST_AS_GAME"

func TestMain(m *testing.M) {
	if os.Getenv(asGame) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

const story = ` 2.4 s  Bramble bolts
 4.0 s  Greyback bites Bramble, who has 40 health left
 4.6 s  Clover is full
 4.6 s  Thistle is full
 4.8 s  Thistle bolts
 4.8 s  Greyback eats Bramble
 5.9 s  Clover is in the barn
 7.0 s  Thistle is in the barn
Night falls, with 2 sheep in the barn.
`

func TestTheDayIsTheSameAtAnyDrawingRate(t *testing.T) {
	for _, perDrawing := range []time.Duration{time.Millisecond, time.Second / 30, time.Minute} {
		var out strings.Builder
		if err := play(&out, func() time.Duration { return perDrawing }); err != nil || out.String() != story {
			t.Errorf("at %v a drawing: %v\n%s", perDrawing, err, &out)
		}
	}
}

func TestTheToolRunsTheGamesScene(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(program, "tool", "run", "mod", "--scene", "pasture", "--hz", "30", "--frames", "300")
	command.Env = append(os.Environ(), asGame+"=1")
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "Greyback eats Bramble") {
		t.Errorf("%v\n%s", err, output)
	}
}

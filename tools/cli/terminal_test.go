package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/btlua/btlua/tools/internal/display"
)

func TestColourFollowsTheStream(t *testing.T) {
	for _, colour := range []display.Colour{false, true} {
		var stdout, stderr strings.Builder
		a := app{stdout: stream{&stdout, true, colour}, stderr: stream{Writer: &stderr}}
		if status := a.execute(t.Context(), []string{"run", "../../scripts/sentry"}); status != statusOK {
			t.Fatalf("status %d: %s", status, &stderr)
		}
		if got := strings.Contains(stdout.String(), "\x1b[32msucceeds\x1b[0m"); got != bool(colour) {
			t.Errorf("with colour %v, the account is coloured: %v", colour, got)
		}
	}
}

func TestProgress(t *testing.T) {
	const line = eraseLine + "25%  frame 1,000 of 4,000, about 6 s left"
	for terminal, want := range map[bool]string{true: line + eraseLine + "news\n", false: "news\n"} {
		var screen strings.Builder
		p := progress{to: stream{Writer: &screen, terminal: terminal}, frames: 4000}
		p.draw(100, p.began.Add(progressDelay/2))
		p.draw(1000, p.began.Add(2*time.Second))
		fmt.Fprintln(p.above(&screen), "news")
		p.erase()
		if got := screen.String(); got != want {
			t.Errorf("with terminal %v, wrote %q, want %q", terminal, got, want)
		}
	}
}

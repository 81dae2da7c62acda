package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/studio"
	"github.com/spf13/pflag"
)

func TestStudioRestartsWithTheModsOnDisk(t *testing.T) {
	trees := filepath.Join(t.TempDir(), "inn", "trees")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(name, text string) { must(os.WriteFile(filepath.Join(trees, name+".toml"), []byte(text), 0o644)) }
	const tree = `root = { type = "Wait", seconds = 100 }`
	must(os.MkdirAll(trees, 0o755))
	write("cook", tree)
	write("guest", tree)

	r := &studioRun{app: &app{stderr: stream{Writer: t.Output()}}, studio: studio.New(studio.Options{})}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.flags.register(flags)
	must(flags.Parse([]string{"--tree", "guest", "--frames", "1", "--agents", "3"}))
	mods, err := r.app.load([]string{filepath.Dir(trees)})
	must(err)
	r.plan, err = r.flags.planForStudio(mods)
	must(err)
	r.run, err = drive.Start(t.Context(), mods, r.plan, r.studio.HostOptions(r.flags.hostOptions()))
	must(err)
	if r.run.Host.Step(); !strings.Contains(r.ended(), "1 frame that --frames") {
		t.Errorf("after its frame the run says %q", r.ended())
	}

	must(os.Remove(filepath.Join(trees, "guest.toml")))
	write("lodger", "root = ")
	if _, err := r.restart(t.Context()); err == nil || !strings.Contains(err.Error(), "lodger.toml:1") || r.run.Host.Frame() != 1 {
		t.Errorf("a restart with a broken file gave %v", err)
	}
	write("lodger", tree)
	for range 2 {
		h, err := r.restart(t.Context())
		must(err)
		if h.Len() != 3 || h.Agent(1).Tree().String() != "inn:lodger" || r.ended() != "" {
			t.Errorf("%d agents run %v, and the run says %q", h.Len(), h.Agent(1).Tree(), r.ended())
		}
	}
}

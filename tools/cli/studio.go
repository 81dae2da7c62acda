package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/studio"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const studioHelp = `Studio runs a scene or a tree in real time, as run would, and serves a page on
which to watch, question and edit it. It prints the page's address, and goes on
until Ctrl-C. The run pauses when every agent has stopped, and ends after
--frames or at the end of --once. Restart, on the page, begins it anew with the
mods as they are on disk.

Given a trace file, it shows that in place of a run. Name the trace's mods too,
to see the nodes' parameters and source lines.

It listens only on this machine unless --addr says otherwise. Any other address
needs a token, which is made up and printed as part of the page's address.`

const studioExamples = `  btlua studio scripts/heist --seed 3
  btlua studio scripts/sentry --agents 10000 --watch
  btlua studio night.jsonl scripts/sentry`

type studioFlags struct {
	runFlags
	addr   text
	paused bool
}

func (a *app) studioCommand() *cobra.Command {
	var f studioFlags
	command := &cobra.Command{
		Use:     "studio MOD... | TRACE [MOD...]",
		Short:   "Watch, question and edit a running tree in the browser",
		Long:    studioHelp,
		Example: studioExamples,
		Args:    needMods,
		RunE: func(command *cobra.Command, args []string) error {
			if err := cmp.Or(f.check(), checkAddress(string(f.addr))); err != nil {
				return err
			}
			if file, dirs := traceAmong(args); file != "" {
				return a.studioOfTrace(command, file, dirs, string(f.addr))
			}
			return a.studioOfRun(command.Context(), args, &f)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(&f.addr, "addr", "listen on `HOST:PORT` (default "+studioAddress+", or a free port if that is taken)")
	flags.BoolVar(&f.paused, "paused", false, "wait before the first frame")
	f.register(flags)
	flags.Lookup("frames").Usage = "end the run after `N` frames"
	flags.BoolVar(&f.watch, "watch", false, "reload the mods when their files change")
	return command
}

func (a *app) studioOfRun(ctx context.Context, dirs []string, f *studioFlags) error {
	mods, changes, err := a.loadAndWatch(ctx, dirs, f.watch)
	if err != nil {
		return err
	}
	r := &studioRun{app: a, flags: *f}
	if r.plan, err = r.flags.planForStudio(mods); err != nil {
		return err
	}
	a.warnOfLateWrites(r.plan)
	server, err := listen(ctx, string(f.addr))
	if err != nil {
		return failure{err}
	}
	defer server.close()
	r.studio = studio.New(studio.Options{
		Title: r.plan.Title(), Token: server.token, Paused: f.paused, KeepPause: true, PauseWhenStopped: true,
		Restart: func() (*btlua.Host, error) { return r.restart(ctx) }, Ended: r.ended,
	})
	if r.run, err = drive.Start(ctx, mods, r.plan, r.studio.HostOptions(r.flags.hostOptions())); err != nil {
		return failure{err}
	}
	served, err := server.serve(ctx, r.studio, a.stdout)
	if err != nil {
		return failure{err}
	}
	return failed(cmp.Or(r.loop(served, &reloader{changes, a.stderr}), server.fault()))
}

// traceAmong splits off the first argument that looks like a trace.
func traceAmong(args []string) (file string, dirs []string) {
	for i, arg := range args {
		info, err := os.Stat(arg)
		isFile, ext := err == nil && !info.IsDir(), filepath.Ext(arg)
		if ext == ".jsonl" || isFile && ext != ".toml" {
			return arg, slices.Concat(args[:i], args[i+1:])
		}
	}
	return "", args
}

func (a *app) studioOfTrace(command *cobra.Command, name string, dirs []string, address string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "addr" {
			err = fmt.Errorf("--%s is for a run, and %s is taken for a trace", flag.Name, name)
		}
	})
	var mods *btlua.Mods
	if err == nil && len(dirs) > 0 {
		mods, err = a.load(dirs)
	}
	if err != nil {
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return failure{err}
	}
	defer file.Close() //nolint:errcheck // it is only read
	server, err := listen(command.Context(), address)
	if err != nil {
		return failure{err}
	}
	defer server.close()
	ctx := command.Context()
	handler, err := unlessInterrupted(ctx, func() (http.Handler, error) {
		return studio.OpenTrace(file, mods, studio.Options{Title: name, Token: server.token})
	})
	if err == nil {
		ctx, err = server.serve(ctx, handler, a.stdout)
	}
	if err == nil {
		<-ctx.Done()
		err = server.fault()
	}
	return failed(err)
}

const studioAddress = "127.0.0.1:7070"

// server is where the studio is served.
type server struct {
	listener net.Listener
	// token is empty on loopback.
	token  string
	http   *http.Server
	failed chan error
}

func checkAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if address != "" && err != nil {
		return fmt.Errorf("--addr takes HOST:PORT, as in %s, not %.80q", studioAddress, address)
	}
	return nil
}

func listen(ctx context.Context, address string) (*server, error) {
	choices := []string{address}
	if address == "" {
		choices = []string{studioAddress, "127.0.0.1:0"}
	}
	var listener net.Listener
	var err error
	for _, choice := range choices {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", choice); err == nil {
			return &server{listener: listener, token: tokenFor(listener.Addr()), failed: make(chan error, 1)}, nil
		}
	}
	return nil, err
}

func tokenFor(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsLoopback() {
		return ""
	}
	return rand.Text()
}

func pageAddress(address net.Addr, token string) string {
	where := address.String()
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		if name, err := os.Hostname(); err == nil {
			where = net.JoinHostPort(name, strconv.Itoa(tcp.Port))
		}
	}
	if token == "" {
		return "http://" + where + "/"
	}
	return "http://" + where + "/?token=" + token
}

// serve prints the page's address, and returns a context that also ends if the server fails.
func (s *server) serve(ctx context.Context, handler http.Handler, out io.Writer) (context.Context, error) {
	ctx, cancel := context.WithCancel(ctx)
	s.http = &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute,
	}
	go func() {
		defer cancel()
		s.failed <- s.http.Serve(s.listener)
	}()
	_, err := fmt.Fprintf(out, "The studio is at %s (Ctrl-C ends it)\n", pageAddress(s.listener.Addr(), s.token))
	return ctx, cannotWrite("the output", err)
}

// fault returns why the server has stopped, if it has.
func (s *server) fault() error {
	select {
	case err := <-s.failed:
		return err
	default:
		return nil
	}
}

func (s *server) close() {
	if s.http != nil {
		_ = s.http.Close() // the process is about to end
	}
	_ = s.listener.Close()
}

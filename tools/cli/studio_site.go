package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

const studioAddress = "127.0.0.1:7070"

// site is where the studio is served.
type site struct {
	listener net.Listener
	// token is empty on loopback.
	token  string
	server *http.Server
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

func openSite(ctx context.Context, address string) (*site, error) {
	choices := []string{address}
	if address == "" {
		choices = []string{studioAddress, "127.0.0.1:0"}
	}
	var listener net.Listener
	var err error
	for _, choice := range choices {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", choice); err == nil {
			return &site{listener: listener, token: tokenFor(listener.Addr()), failed: make(chan error, 1)}, nil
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
func (s *site) serve(ctx context.Context, handler http.Handler, out io.Writer) (context.Context, error) {
	ctx, cancel := context.WithCancel(ctx)
	s.server = &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute,
	}
	go func() {
		defer cancel()
		s.failed <- s.server.Serve(s.listener)
	}()
	_, err := fmt.Fprintf(out, "The studio is at %s (Ctrl-C ends it)\n", pageAddress(s.listener.Addr(), s.token))
	return ctx, cannotWrite("the output", err)
}

// fault returns why the server has stopped, if it has.
func (s *site) fault() error {
	select {
	case err := <-s.failed:
		return err
	default:
		return nil
	}
}

func (s *site) close() {
	if s.server != nil {
		_ = s.server.Close() // the process is about to end
	}
	_ = s.listener.Close()
}

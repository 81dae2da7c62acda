package btlua

import (
	"github.com/btlua/btlua/host"
)

// Options sets up a host. The zero value is fine.
type Options = host.Options

// Host runs agents on a set of mods. It is not safe for use by several
// goroutines at once; give each goroutine a host of its own.
type Host struct {
	*host.Host
}

// NewHost returns a host with no agents, and with a Lua interpreter of its own.
func (m *Mods) NewHost(options Options) (*Host, error) {
	core, err := host.New(m.library, options)
	if err != nil {
		return nil, err
	}
	if err := m.scripts.Attach(core); err != nil {
		return nil, err
	}
	return &Host{core}, nil
}

package cli

import (
	"io"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/profile"
)

// writeProfile follows the summary, if --profile was given.
func (o *output) writeProfile(h *btlua.Host) error {
	if o.profileTo == nil {
		return nil
	}
	if err := o.flush(); err != nil {
		return err
	}
	_, err := io.WriteString(o.profileTo, profile.Report(h.Profile()))
	return cannotWrite("the profile", err)
}

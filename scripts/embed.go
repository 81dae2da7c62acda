// Package scripts carries the demo inside the command. A game has no use for it.
package scripts

import (
	"embed"
	"io/fs"

	"github.com/btlua/btlua/internal/seam"
)

//go:embed heist
var demo embed.FS

// Demo returns a folder that holds the mod heist.
func Demo(seam.Key) fs.FS { return demo }

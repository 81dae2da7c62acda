// Package scripts carries the demo inside the command. A game has no use for it.
package scripts

import (
	"embed"
	"io/fs"
)

//go:embed heist
var demo embed.FS

// Demo returns a folder that holds the mod heist.
func Demo() fs.FS { return demo }

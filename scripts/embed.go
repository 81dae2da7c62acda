// Package scripts carries the demos inside the command. A game has no use for it.
package scripts

import (
	"embed"
	"io/fs"
)

//go:embed heist colony
var demos embed.FS

// Demos returns a folder that holds the mods heist and colony.
func Demos() fs.FS { return demos }

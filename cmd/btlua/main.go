// Command btlua runs mods of behaviour trees and Lua nodes.
package main

import (
	"os"

	"github.com/btlua/btlua/tools/cli"
)

func main() { os.Exit(cli.Main()) }

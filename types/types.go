// Package types holds the definitions of the script API for the Lua Language
// Server, so that the command can hand them to a mod.
package types

import _ "embed"

// API is the text of bt.lua.
//
//go:embed bt.lua
var API string

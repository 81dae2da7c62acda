package studio

import (
	"encoding/json"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/drafts"
)

// editing is what one request of the editor works on.
type editing struct {
	// files has the drafts. If an edit fails, what it has written there is dropped.
	files *drafts.Files
	// mods is the last state of the drafts that loaded, or else what the game runs.
	mods *btlua.Mods
	// tree is the open tree as "mod:name", which may exist only as a draft.
	tree string
	// mod is the mod that the designer works in. It is the tree's own unless they have chosen one.
	mod string
}

// An editFunc carries out one of the page's edits, whose nodes are named by their paths.
type editFunc func(e *editing, edit json.RawMessage) (edited, error)

// edited is what the page is told of an edit.
type edited struct {
	// selected is the path that the node which was added, moved or changed has now, or else
	// that of the parent of the one that was deleted.
	selected string
	// open is a tree for the page to show instead.
	open   string
	notice string
	// copied is TOML text for the clipboard.
	copied string
}

package studio

import (
	"log"
	"os"
	"testing"
)

// TestMain keeps the tests' drafts out of the user's folder.
func TestMain(m *testing.M) {
	var err error
	if draftsFolder, err = os.MkdirTemp("", "btlua-drafts-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(draftsFolder) //nolint:errcheck // it is only litter
	m.Run()
}

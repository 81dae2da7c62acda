package scaffold_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/scaffold"
)

func TestAFailureLeavesTheFolderEmpty(t *testing.T) {
	dir := t.TempDir()
	if _, err := scaffold.NewMod(dir, btlua.WithLimits(btlua.Limits{Bytes: -1})); err == nil {
		t.Fatal("a mod that does not load was made")
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestANewRepositoryCountsAsEmpty(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := scaffold.NewMod(dir); err != nil {
		t.Fatal(err)
	}
	if _, err := scaffold.NewMod(dir); err == nil {
		t.Error("a mod was written over")
	}
}

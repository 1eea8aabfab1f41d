package web

import (
	"io/fs"
	"testing"

	"github.com/bergscope/bergscope/internal/testenv"
)

func TestAFirstVisitFetchesAtMostNineMegabytes(t *testing.T) {
	const limit, smallTable = 9_000_000, 100_000
	site, err := Site()
	if err != nil {
		testenv.Missing(t, `the built page: run "make build"`)
	}
	total := smallTable
	err = fs.WalkDir(site, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(site, name)
		total += len(content)
		t.Logf("%9d %s", len(content), name)
		return err
	})
	if err != nil || total > limit {
		t.Errorf("a first visit takes %d bytes (%v); the limit is %d. See which new import grew the modules.", total, err, limit)
	}
}

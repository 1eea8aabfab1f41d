package web

import (
	"io/fs"
	"strings"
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
		if err != nil || entry.IsDir() || strings.HasPrefix(name, AssetDir+"/engine-full-") {
			return err
		}
		content, err := fs.ReadFile(site, name)
		total += len(content)
		t.Logf("%9d %s", len(content), name)
		return err
	})
	if err != nil || total > limit {
		t.Errorf("a first visit takes %d bytes (%v); the limit is %d. Move what few tables need behind the allformats tag.", total, err, limit)
	}
}

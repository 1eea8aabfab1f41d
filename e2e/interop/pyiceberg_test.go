package interop

import (
	"cmp"
	"path/filepath"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestPyIceberg(t *testing.T) {
	out := filetest.Generate(t, testenv.Python(t), "testdata/write_tables.py")
	tables, err := filepath.Glob(filepath.Join(out, "test", "*"))
	if err != nil || len(tables) == 0 {
		t.Fatalf("no table was written: %v", err)
	}
	for _, dir := range tables {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			agree(t, dir, func(selector api.Selector, _ []iceberg.NestedField) [][]any {
				return filetest.Expected(t, dir, cmp.Or(selector.Snapshot, "current")+".arrows")
			})
		})
	}
}

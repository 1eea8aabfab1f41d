package catalogs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/bergscope/bergscope/internal/testservices"
)

func TestHadoopWarehouse(t *testing.T) {
	dir := testservices.Folder(t, map[string][]byte{
		"top/metadata/version-hint.text":                        nil,
		"sales/orders/metadata/v1.metadata.json":                nil,
		"sales/orders/data/inner/metadata/v1.metadata.json":     nil,
		"sales/eu/a b/metadata/00000-x.gz.metadata.json":        nil,
		"hive.db/metadata/metadata/v1.metadata.json":            nil,
		"sales/delta/_delta_log/0.json":                         nil,
		"sales/csv/metadata/notes.txt":                          nil,
		"sales/csv/day=1/t/metadata/v1.metadata.json":           nil,
		".Trash/orders/metadata/v1.metadata.json":               nil,
		"sales/uniform/_delta_log/0.json":                       nil,
		"sales/uniform/metadata/00000-uniform.metadata.json.gz": nil,
	})
	if err := os.Symlink(dir, filepath.Join(dir, "sales", "loop")); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"top": dir + "/top", "sales|orders": dir + "/sales/orders", "sales|eu|a b": dir + "/sales/eu/a b",
		"hive.db|metadata": dir + "/hive.db/metadata", "sales|uniform": dir + "/sales/uniform",
	}
	configure(t, ".iceberg-go.yaml", "catalog: {lake: {type: hadoop, warehouse: 'file://"+dir+"'}}")
	t.Chdir(filepath.Dir(dir))
	for _, arg := range []string{dir, dir + "/", "lake", filepath.Base(dir)} {
		wantTables(t, open(t, arg), want)
	}
}

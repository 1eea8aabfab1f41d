//go:build trino

package tableops_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/internal/trinotest"
)

func TestTrinoReadsWhatTheModelPredicts(t *testing.T) {
	trino := trinotest.Start(t)
	spelled := map[string]string{
		"at":      `format_datetime("at", 'yyyy-MM-dd''T''HH:mm:ss.SSS') || '000+00:00'`,
		"address": `IF(address IS NOT NULL, MAP(ARRAY['city', 'zip'], ARRAY[address.city, CAST(address.zip AS varchar)]))`,
	}
	for version := 1; version <= 2; version++ { // this Trino reads no v3
		for seed := range *modelSeeds {
			m, name := runModel(t, version, seed, 2), fmt.Sprintf("model_%d_%d", version, seed)
			opened := m.open()
			trino.Query(t, fmt.Sprintf("CALL disk.system.register_table('test', '%s', '%s', '%s')", name, m.dir, filepath.Base(opened.MetadataFile)))
			for _, snapshot := range opened.Meta.Snapshots {
				fields := must(opened.Meta.SchemaOf(snapshot)).Fields()
				var columns []string
				for _, field := range fields {
					if columns = append(columns, spelled[field.Name]); spelled[field.Name] == "" {
						columns[len(columns)-1] = `"` + field.Name + `"`
					}
				}
				var rows []row
				for _, cells := range trino.Query(t, fmt.Sprintf("SELECT %s FROM %s FOR VERSION AS OF %d", strings.Join(columns, ", "), name, snapshot.ID)) {
					rows = append(rows, row{})
					for i, field := range fields {
						rows[len(rows)-1][field.Name] = cells[i]
					}
				}
				m.compare(t, "Trino", snapshot.ID, rows)
			}
			t.Logf("format version %d, seed %d: %d snapshots agree", version, seed, len(m.at))
		}
	}
}

package rows_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/internal/tabletest"
)

func read(t *testing.T, table *source.Table, request rows.Request) [][]any {
	t.Helper()
	scan, err := rows.NewScan(table, request)
	if err != nil {
		t.Fatalf("%+v: %v", request, err)
	}
	got, err := tabletest.Collect(scan.Read(t.Context()))
	if err != nil {
		t.Fatalf("%+v: %v", request, err)
	}
	if count, err := scan.Count(t.Context()); err != nil || count != int64(len(got)) {
		t.Fatalf("%+v: Count = %d, %v; but it has %d rows", request, count, err, len(got))
	}
	return got
}

func sameRows(t *testing.T, what string, schema *iceberg.Schema, got, want [][]any) {
	t.Helper()
	if diff := cmp.Diff(tabletest.Text(schema.Fields(), want), tabletest.Text(schema.Fields(), got)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func TestRandomTablesReadAsTheirModel(t *testing.T) {
	for seed := range tabletest.Seeds(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			model, rng := tabletest.Random(t, seed, 12), rand.New(rand.NewPCG(seed, 2))
			table := model.Open()
			for _, snapshot := range model.Snapshots {
				schema := []*iceberg.Schema{snapshot.Schema, model.Schema()}[rng.IntN(2)]
				at := api.Selector{Snapshot: api.ID(snapshot.ID), Schema: fmt.Sprint(schema.ID)}
				all := model.Rows(snapshot, schema)

				var shared [][]any
				for i := range 3 {
					shared = append(shared, read(t, table, rows.Request{Selector: at, Shard: rows.Shard{Index: i, Count: 3}})...)
				}
				sameRows(t, "the shards together", schema, shared, all)

				for range 4 {
					filter := tabletest.RandomFilter(rng, schema, 2)
					var want [][]any
					for i, row := range model.RowMaps(snapshot, schema) {
						if filter.Matches(row) {
							want = append(want, all[i])
						}
					}
					sameRows(t, filter.Text, schema, read(t, table, rows.Request{Selector: at, Where: filter.Text}), want)
				}
			}
		})
	}
}

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/internal/tabletest"
)

func TestDiffTotalsAndWhy(t *testing.T) {
	model := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.Int32Type{}), tabletest.Field(2, "status", iceberg.StringType{}))
	model.Append(tabletest.Row{1: int32(1), 2: "new"}, tabletest.Row{1: int32(2), 2: "new"})
	model.Tag("start")
	paid := model.MergeOnRead(tabletest.Set(2, "paid", func(r tabletest.Row) bool { return r[1] == int32(2) }))
	model.Append(tabletest.Row{1: int32(3)})
	dir := model.Save()

	diff := []string{"diff", dir, "start", "main", "--key", "id"}
	if got := succeed(t, diff...); !strings.HasPrefix(got, "1 inserted, 0 deleted, 1 updated (status in 1)\n") || !strings.Contains(got, "UPDATE_AFTER") {
		t.Errorf("the diff is\n%s", got)
	}
	if got := succeed(t, append(diff, "--totals", "--format", "csv")...); got != "change,column,rows\nINSERT,,1\nDELETE,,0\nUPDATE,,1\nUPDATE,status,1\n" {
		t.Errorf("its totals are\n%s", got)
	}
	want := fmt.Sprintf(`{"column":"status","value":"paid","how":"stored","stored_name":"status","stored_type":"string","file":%q,"pos":"0","snapshot_id":"%d",`, paid.Added[1], paid.ID)
	if got := succeed(t, "why", dir, "--where", "id = 2", "--select", "status", "--format", "jsonl"); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
		t.Errorf("why gives\n%swant\n%s…", got, want)
	}
}

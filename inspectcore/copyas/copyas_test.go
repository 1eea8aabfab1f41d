package copyas_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/copyas"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/tabletest"
	"github.com/bergscope/bergscope/internal/testenv"
)

const spark, trino, duckDB, pyIceberg = 0, 1, 2, 3

func snippets(t *testing.T, table *source.Table, request rows.Request, identifier ...string) []api.Snippet {
	t.Helper()
	all, err := copyas.Snippets(table, request, identifier)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func awkwardTable(t *testing.T) *tabletest.Table {
	field := tabletest.Field
	model := tabletest.New(t, 2, field(1, "a\"b`c", iceberg.StringType{}), field(2, "ratio", iceberg.Float64Type{}),
		field(3, "point", &iceberg.StructType{FieldList: []iceberg.NestedField{field(4, "at", iceberg.TimestampTzType{})}}))
	model.Append(tabletest.Row{})
	return model
}

func TestNamesAndValuesAreQuotedByEachToolsRules(t *testing.T) {
	model := awkwardTable(t)
	request := rows.Request{
		Select: []string{"point.at", "ratio"}, Cast: map[string]string{"ratio": "string"}, Limit: new(int64(5)),
		Where: "\"a\"\"b`c\" IN ('it''s \\ ${env:HOME}', 'x\ny') AND NOT (ratio <= 1.5 OR point.at >= '2024-01-31 10:00+01:00')",
	}
	id := api.ID(model.Head().ID)
	for tool, want := range []string{
		spark: "SELECT `point`.`at` AS `point.at`, CAST(`ratio` AS STRING) AS `ratio`\nFROM `sales`.`or``ders` VERSION AS OF " + id +
			"\nWHERE `a\"b``c` IN ('it\\'s \\\\ \\u0024{env:HOME}', 'x\\u000Ay') AND `ratio` > CAST('1.5' AS DOUBLE)" +
			" AND `point`.`at` < TIMESTAMP '2024-01-31 09:00:00.000000+00:00'\nLIMIT 5",
		trino: `SELECT "point"."at" AS "point.at", CAST("ratio" AS VARCHAR) AS "ratio"` + "\nFROM \"sales\".\"or`ders\" FOR VERSION AS OF " + id +
			"\nWHERE \"a\"\"b`c\"" + ` IN ('it''s \ ${env:HOME}', ('x' || chr(10) || 'y')) AND ("ratio" > CAST('1.5' AS DOUBLE) OR is_nan("ratio"))` +
			` AND "point"."at" < TIMESTAMP '2024-01-31 09:00:00.000000+00:00'` + "\nLIMIT 5",
		duckDB: `SELECT "point"."at" AS "point.at", CAST("ratio" AS VARCHAR) AS "ratio"` +
			"\nFROM iceberg_scan('/warehouse/table/metadata/v1.metadata.json', snapshot_from_id = " + id + ")" +
			"\nWHERE \"a\"\"b`c\"" + ` IN ('it''s \ ${env:HOME}', ('x' || chr(10) || 'y')) AND "ratio" > CAST('1.5' AS DOUBLE)` +
			` AND "point"."at" < TIMESTAMPTZ '2024-01-31 09:00:00.000000+00:00'` + "\nLIMIT 5",
	} {
		if got := snippets(t, model.Open(), request, "sales", "or`ders")[tool]; got.Code != want {
			t.Errorf("%s:\n%s\nwant\n%s", got.Tool, got.Code, want)
		}
	}
}

func TestAToolThatWouldGiveOtherRowsGetsNoCode(t *testing.T) {
	model := awkwardTable(t)
	first := api.ID(model.Head().ID)
	model.Append(tabletest.Row{})
	model.SetSchema(append(model.Schema().Fields(), tabletest.Field(5, "later", iceberg.StringType{}))...)
	for _, tc := range []struct {
		request rows.Request
		able    []int
		has     string
	}{
		{rows.Request{}, []int{spark, trino, duckDB, pyIceberg}, "whichever snapshot is current"},
		{rows.Request{Select: []string{"ratio", "_file"}}, []int{spark, trino}, api.ID(model.Head().ID)},
		{rows.Request{Where: `later LIKE '%\_x'`}, []int{spark, trino, duckDB}, `\_x'`},
		{rows.Request{Snapshot: first}, []int{spark, trino, duckDB, pyIceberg}, first},
		{rows.Request{Snapshot: first, Schema: "1"}, nil, ""},
	} {
		for tool, got := range snippets(t, model.Open(), tc.request) {
			if able := slices.Contains(tc.able, tool); able != (got.Code != "") || able && !strings.Contains(got.Code+got.Note, tc.has) || !able && got.Note == "" {
				t.Errorf("%+v gives %+v", tc.request, got)
			}
		}
	}
}

func TestPyIcebergGivesTheSameRows(t *testing.T) {
	model, rng := tabletest.Random(t, 4, 1), rand.New(rand.NewPCG(1, 2))
	table, schema := model.Open(), model.Schema()
	var code, filters, want []string
	for len(code) < 40 {
		filter := tabletest.RandomFilter(rng, schema, 2)
		if strings.Contains(filter.Text, "Infinity") {
			continue
		}
		var ids []int32
		for _, row := range model.RowMaps(model.Head(), schema) {
			if filter.Matches(row) {
				ids = append(ids, row[tabletest.KeyID].(int32))
			}
		}
		slices.Sort(ids)
		code = append(code, snippets(t, table, rows.Request{Select: []string{"id"}, Where: filter.Text})[pyIceberg].Code)
		filters, want = append(filters, filter.Text), append(want, fmt.Sprint(ids))
	}
	dir := model.Save()
	text, _ := json.Marshal(code)
	if err := os.WriteFile(filepath.Join(dir, "snippets.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	out := filetest.Generate(t, testenv.Python(t), "testdata/run_snippets.py", tabletest.Location, dir)
	got := strings.Split(string(filetest.Bytes(t, out, "ids")), "\n")
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s as\n%s\ngives %s; want %s", filters[i], code[i], got[i], want[i])
		}
	}
}

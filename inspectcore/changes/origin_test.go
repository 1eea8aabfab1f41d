package changes_test

import (
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/internal/tabletest"
)

func origins(t *testing.T, model *tabletest.Table, request changes.OriginRequest) (all []api.Origin) {
	t.Helper()
	for origin, err := range must(changes.Origins(t.Context(), model.Open(), request)) {
		if all = append(all, origin); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestEachKindOfOrigin(t *testing.T) {
	field := tabletest.Field
	point := func(x iceberg.Type) iceberg.NestedField {
		return field(4, "point", &iceberg.StructType{FieldList: []iceberg.NestedField{field(5, "x", x)}})
	}
	model := tabletest.New(t, 3, field(1, "id", integer), field(2, "name", text), field(3, "region", text), point(integer))
	model.SetSpec(tabletest.Partition{SourceID: 3, Transform: "identity"})
	written := model.Append(row{1: int32(0), 3: "eu"}, row{1: int32(1), 2: "Ada", 3: "eu", 4: true, 5: int32(5)})
	imported := model.Append(row{1: int32(2), 2: "Bo", 3: "us"})
	model.File(imported.Added[0]).Data = model.Parquet([]iceberg.NestedField{field(-1, "ident", integer), field(-1, "who", text)}, [][]any{{int32(2), "Bo"}})
	tier := iceberg.NestedField{ID: 6, Name: "tier", Type: text, InitialDefault: "basic"}
	model.SetSchema(field(1, "id", iceberg.Int64Type{}), field(2, "customer", text), field(3, "region", text), point(iceberg.Int64Type{}), tier, field(7, "note", text))
	model.RewriteManifests()

	const mapping = `[{"field-id": 1, "names": ["ident"]}, {"field-id": 2, "names": ["name", "who"]}]`
	for _, tc := range []struct{ where, column, mapping, want, why string }{
		{"id = 1", "customer", "", "Ada stored name string", `field 2 has the name "name"`},
		{"id = 1", "id", "", "1 promoted id int", "read as long"},
		{"id = 1", "point.x", "", "5 promoted point.x int", "read as long"},
		{"id = 1", "point", "", `{"x":"5"} promoted point struct<x: int>`, "read as struct<x: long>"},
		{"id = 1", "tier", "", "basic initial_default", "written before this column existed"},
		{"id = 1", "note", "", "NULL absent", "written before this column existed"},
		{"id = 1", "_pos", "", "1 metadata", "metadata column"},
		{"id = 2", "region", mapping, "us partition", "taken from the file's partition"},
		{"id = 2", "customer", mapping, "Bo name_mapping who string", "name mapping"},
		{"id = 2", "point.x", mapping, "NULL absent", "no column with field id 5"},
		{"id = 2", "customer", "", "Bo position who string", "matched by position"},
	} {
		if model.Properties = map[string]string{}; tc.mapping != "" {
			model.Properties["schema.name-mapping.default"] = tc.mapping
		}
		o := origins(t, model, changes.OriginRequest{Select: []string{tc.column}, Where: tc.where})[0]
		value, commit, position := "NULL", written, int64(1)
		if o.Value != nil {
			value = *o.Value
		}
		if got := strings.TrimSpace(strings.Join([]string{value, o.How, o.StoredName, o.StoredType}, " ")); got != tc.want || !strings.Contains(o.Why, tc.why) {
			t.Errorf("%s where %s is %q, since %q; want %q, since %q", tc.column, tc.where, got, o.Why, tc.want, tc.why)
		}
		if tc.where == "id = 2" {
			commit, position = imported, 0
		}
		if o.File != commit.Added[0] || o.Pos != position || o.Commit.ID != api.ID(commit.ID) || o.Commit.Operation != "append" {
			t.Errorf("%s where %s lies at %+v", tc.column, tc.where, o)
		}
	}

	written.Expired = true
	cells := origins(t, model, changes.OriginRequest{File: written.Added[0], Pos: 1})
	if len(cells) != 6 || *cells[1].Value != "Ada" || cells[1].Partition != "p1010=eu" || cells[1].Commit != (api.FileCommit{ID: api.ID(written.ID), Expired: true}) {
		t.Errorf("the row at a position in a file whose commit has expired has the cells %+v", cells)
	}
}

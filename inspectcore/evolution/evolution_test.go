package evolution

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// parseTable makes a table with these schemas, and one snapshot for each of written.
func parseTable(t *testing.T, schemas []string, current int, written []int) *History {
	t.Helper()
	var schemaList, snapshots []string
	for id, fields := range schemas {
		schemaList = append(schemaList, fmt.Sprintf(`{"type": "struct", "schema-id": %d, "fields": %s}`, id, fields))
	}
	for i, schema := range written {
		snapshots = append(snapshots, fmt.Sprintf(`{"snapshot-id": %d, "sequence-number": %d, "schema-id": %d, "manifest-list": "m"}`, 100+i, i, schema))
	}
	meta, err := metadata.Parse("m", fmt.Appendf(nil, `{"format-version": 1, "location": "t", "current-schema-id": %d, "schemas": [%s], "snapshots": [%s],
		"default-spec-id": 1, "partition-specs": [
			{"spec-id": 0, "fields": [{"source-id": 1, "field-id": 1000, "name": "b", "transform": "bucket[4]"}]},
			{"spec-id": 1, "fields": [{"source-id": 1, "field-id": 1001, "name": "i", "transform": "identity"}]}]}`,
		current, strings.Join(schemaList, ","), strings.Join(snapshots, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return New(meta)
}

func describe(changes []api.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%d %s %s in %d by %q", c.FieldID, c.Name, c.Text(), c.SchemaID, c.SnapshotID))
	}
	return lines
}

func TestLineageOfNestedAndReusedNames(t *testing.T) {
	items := func(list, member, typ string) string {
		return fmt.Sprintf(`{"id": 2, "name": %q, "type": {"type": "list", "element-id": 3, "element":
			{"type": "struct", "fields": [{"id": 4, "name": %q, "type": %q}]}}}`, list, member, typ)
	}
	const id = `{"id": 1, "name": "id", "type": "int"}`
	h := parseTable(t, []string{
		"[" + id + "," + items("lines", "code", "int") + `, {"id": 5, "name": "note", "type": "string"}]`,
		"[" + id + "," + items("items", "code", "long") + "]",
		"[" + id + "," + items("items", "sku", "long") + `, {"id": 6, "name": "note", "type": "date"}]`,
	}, 2, []int{0, 0, 2})
	sku := []string{`4 lines.element.code added as int in 0 by "100"`, `4 items.element.code retyped int → long in 1 by ""`, `4 items.element.sku renamed code → sku in 2 by "102"`}
	for name, want := range map[string][]string{
		"4": sku, "items.sku": sku, "items.element.sku": sku, "lines.code": sku, "ITEMS.Sku": sku,
		"note": {`5 note added as string in 0 by "100"`, `5 note dropped in 1 by ""`, `6 note added as date in 2 by "102"`},
	} {
		histories, err := h.Find(name)
		if got := describe(Lineage(histories)); !slices.Equal(got, want) {
			t.Errorf("%s has the lineage %q, %v; want %q", name, got, err, want)
		}
	}
	if notes, _ := h.Find("note"); !notes[0].Dropped || !slices.Equal(notes[1].Namesakes, []int{5}) || notes[0].Changes[1].FirstCommit.ID != "102" {
		t.Errorf("the two fields named note are %+v", notes)
	}
	if _, err := h.Find("items.sky"); !strings.Contains(fmt.Sprint(err), `"items.sku"`) {
		t.Errorf("a slip gave %v", err)
	}
	ids, _ := h.Find("id")
	if want := []api.Use{{Kind: "partition spec", Text: "bucket(4, id)"}, {Kind: "partition spec", ID: 1, Text: "id", Current: true}}; !slices.Equal(ids[0].Uses, want) {
		t.Errorf("id is used by %+v", ids[0].Uses)
	}
	specs := h.Versions().Specs
	if terms := DiffLayouts(specs[0], specs[1]).Terms; len(terms) != 2 || terms[0].After != nil || terms[1].Before != nil {
		t.Errorf("replacing a partition field gave %+v", terms)
	}
}

func TestDroppingTheNewestColumnReturnsToAnEarlierSchemaID(t *testing.T) {
	schemas := []string{`[{"id": 1, "name": "a", "type": "int"}]`, `[{"id": 1, "name": "a", "type": "int"}, {"id": 2, "name": "b", "type": "int"}]`}
	histories, _ := parseTable(t, schemas, 0, []int{0, 1, 0}).Find("b")
	if got, want := describe(Lineage(histories)), []string{`2 b added as int in 1 by "101"`, `2 b dropped in 0 by "102"`}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

type column struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Doc      string `json:"doc,omitempty"`
	Default  *int   `json:"write-default,omitempty"`
}

// alter makes one change, as ALTER TABLE would, and says which.
func alter(r *rand.Rand, columns []column, step int) ([]column, int, api.ChangeKind) {
	i := r.IntN(len(columns))
	c := &columns[i]
	switch id, kind := c.ID, r.IntN(8); {
	case kind == 0:
		c.Name = fmt.Sprint("renamed", step)
		return columns, id, api.Renamed
	case kind == 1 && c.Type == "int":
		c.Type = "long"
		return columns, id, api.Retyped
	case kind == 2 && len(columns) > 1:
		return slices.Delete(columns, i, i+1), id, api.Dropped
	case kind == 3:
		c.Required = !c.Required
		return columns, id, map[bool]api.ChangeKind{true: api.MadeRequired, false: api.MadeOptional}[c.Required]
	case kind == 4:
		c.Doc = fmt.Sprint(step)
		return columns, id, api.DocChanged
	case kind == 5:
		c.Default = new(step)
		return columns, id, api.DefaultChanged
	case kind == 6 && i > 1: // swapping two neighbours could be a move of either
		moved := *c
		return slices.Insert(slices.Delete(columns, i, i+1), 0, moved), id, api.Moved
	}
	return slices.Insert(columns, i, column{ID: 100 + step, Name: fmt.Sprint("c", step), Type: "int"}), 100 + step, api.Added
}

func TestLineageEqualsWhatWasDone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		columns, done := []column{{ID: 1, Name: "id", Type: "int"}}, map[int][]string{1: {"added in 0"}}
		var schemas []string
		for step := 1; ; step++ {
			text, _ := json.Marshal(columns)
			if schemas = append(schemas, string(text)); step == 25 {
				break
			}
			var id int
			var kind api.ChangeKind
			columns, id, kind = alter(r, columns, step)
			done[id] = append(done[id], fmt.Sprintf("%s in %d", kind, step))
		}
		h := parseTable(t, schemas, len(schemas)-1, nil)
		var live []int
		for _, history := range h.All() {
			var got []string
			for _, c := range history.Changes {
				got = append(got, fmt.Sprintf("%s in %d", c.Kind, c.SchemaID))
			}
			if !slices.Equal(got, done[history.Field.ID]) {
				t.Fatalf("field %d has the lineage %q; want %q", history.Field.ID, got, done[history.Field.ID])
			}
			if delete(done, history.Field.ID); !history.Dropped {
				live = append(live, history.Field.ID)
			}
		}
		if len(done) > 0 || !slices.EqualFunc(live, columns, func(id int, c column) bool { return id == c.ID }) {
			t.Fatalf("the live fields are %v, and %v are missing; want %v", live, done, columns)
		}
	}
}

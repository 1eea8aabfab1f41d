package changes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/tabletest"
)

// modelLineage lists what each schema did to a field, moves apart, with the first commit written with it.
func modelLineage(model *tabletest.Table, id int) (lines []string) {
	var was iceberg.NestedField
	for _, schema := range model.Schemas {
		is, _ := schema.FindFieldByID(id)
		commit := ""
		if i := slices.IndexFunc(model.Snapshots, func(s *tabletest.Snapshot) bool { return s.Schema == schema }); i >= 0 {
			commit = api.ID(model.Snapshots[i].ID)
		}
		var kind api.ChangeKind
		switch {
		case was.ID == 0 && is.ID != 0:
			kind = api.Added
		case was.ID != 0 && is.ID == 0:
			kind = api.Dropped
		case was.Name != is.Name:
			kind = api.Renamed
		case is.ID != 0 && values.Children(is.Type) == nil && !is.Type.Equals(was.Type):
			kind = api.Retyped
		}
		if was = is; kind != "" {
			lines = append(lines, fmt.Sprint(kind, " in ", schema.ID, " by ", commit))
		}
	}
	return lines
}

func TestLineageEqualsTheModel(t *testing.T) {
	for seed := range tabletest.Seeds(5) {
		model := tabletest.Random(t, seed, 14)
		table := inspectcore.New(model.Open())
		for id := 1; id <= model.Schema().HighestFieldID(); id++ {
			changes, _ := table.Lineage(fmt.Sprint(id)) // an id that was never used has none
			var got []string
			for _, c := range slices.DeleteFunc(changes, func(c api.Change) bool { return c.Kind == api.Moved }) {
				got = append(got, fmt.Sprint(c.Kind, " in ", c.SchemaID, " by ", c.SnapshotID))
			}
			if want := modelLineage(model, id); !slices.Equal(got, want) {
				t.Errorf("seed %d: field %d has the lineage %q; want %q", seed, id, got, want)
			}
		}
	}
}

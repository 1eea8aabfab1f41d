package inspectcore

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/columnar"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/record"
	"github.com/bergscope/bergscope/inspectcore/timeline"
	"github.com/bergscope/bergscope/inspectcore/values"
)

type (
	commit = *metadata.Snapshot

	// logColumn is built without boxing, since a log can have 100,000 records.
	logColumn struct {
		name  string
		typ   iceberg.Type
		build func(arrow.DataType, []commit) arrow.Array
	}
)

// Log returns one record per snapshot, oldest first. Its counts are those of
// the snapshots' summaries, which do not subtract delete files.
func (t *Table) Log() array.RecordReader {
	const batchRows = 1024
	columns := logColumns(t.Timeline())
	fields := make([]iceberg.NestedField, len(columns))
	for i, c := range columns {
		fields[i] = iceberg.NestedField{ID: i + 1, Name: c.name, Type: c.typ}
	}
	schema := values.ArrowSchema(fields)
	return values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for chunk := range slices.Chunk(t.Meta.History(), batchRows) {
			arrays := make([]arrow.Array, len(columns))
			for i, c := range columns {
				arrays[i] = c.build(schema.Field(i).Type, chunk)
			}
			if !yield(array.NewRecordBatch(schema, arrays, int64(len(chunk))), nil) {
				return
			}
		}
	})
}

func logColumns(commits *timeline.Timeline) []logColumn {
	count := func(name, key string) logColumn {
		return logNumber(name, record.Long, func(s commit) (int64, bool) { return s.Count(key) })
	}
	refNames := func(dt arrow.DataType, refs []api.Ref) arrow.Array {
		return columnar.Bytes(dt, refs, func(r api.Ref) (string, bool) { return r.Name, true })
	}
	refs := func(s commit) []api.Ref {
		if refs := commits.RefsOf(s); refs != nil {
			return refs
		}
		return []api.Ref{}
	}
	return []logColumn{
		logNumber("snapshot_id", record.Long, func(s commit) (int64, bool) { return s.ID, true }),
		logNumber("timestamp", record.Time, func(s commit) (int64, bool) { return s.TimestampMs * 1000, true }),
		logNumber("schema_id", record.Int, func(s commit) (int32, bool) { return columnar.Optional32(s.SchemaID) }),
		logText("operation", commit.Operation),
		logNumber("parent_id", record.Long, func(s commit) (int64, bool) { return columnar.Optional(s.ParentID) }),
		logText("state", commits.State),
		{"refs", &iceberg.ListType{ElementID: 100, Element: record.Text, ElementRequired: true},
			func(dt arrow.DataType, rows []commit) arrow.Array { return columnar.Lists(dt, rows, refs, refNames) }},
		count("added_records", "added-records"),
		count("deleted_records", "deleted-records"),
		logNumber("added_deletes", record.Long, func(s commit) (int64, bool) { return columnar.Optional(timeline.AddedDeletes(s)) }),
		count("added_files", "added-data-files"),
		count("deleted_files", "deleted-data-files"),
		logText("engine", commit.Engine),
		logText("job", commit.Job),
	}
}

func logNumber[T int32 | int64](name string, typ iceberg.Type, get func(commit) (T, bool)) logColumn {
	return logColumn{name, typ, func(dt arrow.DataType, rows []commit) arrow.Array { return columnar.Numbers(dt, rows, get) }}
}

// logText is null where the text is empty.
func logText(name string, get func(commit) string) logColumn {
	return logColumn{name, record.Text, func(dt arrow.DataType, rows []commit) arrow.Array {
		return columnar.Bytes(dt, rows, func(s commit) (string, bool) {
			text := get(s)
			return text, text != ""
		})
	}}
}

package layout

import (
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/evolution"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// facts gathers the lines of a decoded record, and leaves out the empty ones.
type facts []api.Property

func (f *facts) add(name, value string) {
	if value != "" {
		*f = append(*f, api.Property{Key: name, Value: value})
	}
}

func counted(n int64) string {
	if n < 0 {
		return api.NotRecorded
	}
	return api.Count(n)
}

func numbered(n *int64) string {
	if n == nil || *n < 0 {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

func sized(bytes int64) string {
	if bytes < 1024 {
		return api.Plural(bytes, "byte")
	}
	return api.Size(bytes) + " (" + api.Plural(bytes, "byte") + ")"
}

// Record decodes what is recorded of the node. It does not read the node's own file.
func (n *Node) Record() api.FileRecord {
	record := api.FileRecord{Kind: n.kind, Path: n.path}
	var f facts
	switch meta, snapshot := n.files.table.Meta, n.files.Snapshot; {
	case n.entry != nil:
		record.Entry, record.Deleted, record.Columns = n.place+1, !n.entry.Live(), n.columnStats()
		record.Manifest, f = n.entry.Manifest.Path, n.entryFacts()
	case n.kind == api.NodeManifest:
		f = n.manifestFacts()
	case n.statistics != nil:
		f.add("Describes snapshot", api.ID(n.statistics.SnapshotID))
		f.add("Size", sized(n.size))
	case n.kind == api.NodeMetadata:
		f = n.metadataFacts(meta)
	default:
		f.add("Snapshot", api.ID(snapshot.ID))
		f.add("Parent", numbered(snapshot.ParentID))
		f.add("Committed", api.Time(snapshot.TimestampMs))
		f.add("Sequence number", numbered(&snapshot.SequenceNumber))
		f.add("First row id", numbered(snapshot.FirstRowID))
		if n.kind == api.NodeSnapshot {
			f = append(f, snapshot.Summary.Sorted()...)
		}
	}
	record.Facts = f
	return record
}

func (n *Node) metadataFacts(meta *metadata.Metadata) (f facts) {
	if n.path != n.files.table.MetadataFile {
		at := slices.IndexFunc(meta.MetadataLog, func(e metadata.MetadataLogEntry) bool { return e.File == n.path })
		f.add("Written", api.Time(meta.MetadataLog[at].TimestampMs))
		f.add("Superseded by", n.files.metadataFile())
		return f
	}
	f.add("Format version", strconv.Itoa(meta.FormatVersion))
	f.add("Table UUID", meta.UUID)
	f.add("Location", meta.Location)
	f.add("Last updated", api.Time(meta.LastUpdatedMs))
	f.add("Current snapshot", numbered(meta.CurrentSnapshotID))
	f.add("Last sequence number", numbered(&meta.LastSequenceNumber))
	f.add("Snapshots", api.Count(len(meta.Snapshots)))
	f.add("Schemas", api.Count(len(meta.Schemas)))
	f.add("Partition specs", api.Count(len(meta.Specs)))
	f.add("Earlier metadata files", api.Count(len(meta.MetadataLog)))
	return f
}

func (n *Node) manifestFacts() (f facts) {
	m := &n.manifests[n.manifest]
	f.add("Lists", map[bool]string{false: "data files", true: "delete files"}[m.Deletes])
	f.add("Size", sized(m.Length))
	f.add("Files", counted(m.AddedFiles)+" added, "+counted(m.ExistingFiles)+" existing, "+counted(m.DeletedFiles)+" deleted")
	f.add("Rows", counted(m.AddedRows)+" added, "+counted(m.ExistingRows)+" existing, "+counted(m.DeletedRows)+" deleted")
	f.add("Sequence number", numbered(&m.SequenceNumber))
	f.add("Least data sequence number", numbered(&m.MinSequenceNumber))
	f.add("First row id", numbered(m.FirstRowID))
	f.add("Partition spec", strconv.Itoa(m.SpecID))
	for _, summary := range n.files.partitionRanges(m) {
		f.add("Partition "+summary.Key, summary.Value)
	}
	return f
}

// offsetsListed bounds a list of split offsets; the raw record has them all.
const offsetsListed = 8

func (n *Node) entryFacts() (f facts) {
	e, t := n.entry, n.files.table
	f.add("Status", statusOf(e))
	f.add("Format", e.Format)
	f.add("Size", sized(e.FileSize))
	f.add("Rows", counted(e.RecordCount))
	f.add("Partition", n.files.partitionNames().of(e)+" (spec "+strconv.Itoa(e.SpecID)+")")
	f.add("Data sequence number", numbered(&e.SequenceNumber))
	f.add("File sequence number", numbered(&e.FileSequenceNumber))
	f.add("Sort order", numbered(e.SortOrderID))
	f.add("First row id", numbered(e.FirstRowID))
	var offsets []string
	for _, offset := range e.SplitOffsets[:min(len(e.SplitOffsets), offsetsListed)] {
		offsets = append(offsets, strconv.FormatInt(offset, 10))
	}
	if len(e.SplitOffsets) > offsetsListed {
		offsets = append(offsets, "… ("+api.Count(len(e.SplitOffsets))+" in all)")
	}
	f.add("Split offsets", strings.Join(offsets, ", "))
	f.add("Equality columns", strings.Join(n.files.fieldNames().of(e.EqualityIDs), ", "))
	if e.Content == manifest.PositionDeletes && rows.Target(e) != "" {
		f.add("Deletes from", t.Relative(rows.Target(e)))
	}
	f.add("Blob offset", numbered(e.ContentOffset))
	if e.ContentSize != nil {
		f.add("Blob size", sized(*e.ContentSize))
	}
	return f
}

type fieldNames map[int]string

// fieldNames names fields as the selected schema does, or else the last that had them.
func (f *Files) fieldNames() fieldNames {
	names := fieldNames{}
	for _, schema := range append(slices.Clip(f.table.Meta.Schemas), f.Schema) {
		suffix := ""
		if schema != f.Schema {
			suffix = " (not in this schema)"
		}
		for _, field := range evolution.Fields(schema) {
			names[field.ID] = field.Name + suffix
		}
	}
	for _, field := range slices.Concat(rows.PositionDeleteFields(), rows.MetadataColumns(f.table.Meta)) {
		names[field.ID] = field.Name
	}
	return names
}

func (names fieldNames) of(ids []int) []string {
	found := make([]string, len(ids))
	for i, id := range ids {
		if found[i] = names[id]; found[i] == "" {
			found[i] = "field " + strconv.Itoa(id)
		}
	}
	return found
}

func (n *Node) columnStats() []api.ColumnStats {
	e, byID := n.entry, map[int]*api.ColumnStats{}
	column := func(id int) *api.ColumnStats {
		if byID[id] == nil {
			byID[id] = &api.ColumnStats{FieldID: id}
		}
		return byID[id]
	}
	for _, stat := range e.ColumnSizes {
		column(stat.FieldID).Bytes = &stat.Value
	}
	for _, stat := range e.ValueCounts {
		column(stat.FieldID).Values = &stat.Value
	}
	for _, stat := range e.NullCounts {
		column(stat.FieldID).Nulls = &stat.Value
	}
	for _, stat := range e.NaNCounts {
		column(stat.FieldID).NaNs = &stat.Value
	}
	for _, stat := range e.LowerBounds {
		column(stat.FieldID).Lower = new(n.boundText(stat))
	}
	for _, stat := range e.UpperBounds {
		column(stat.FieldID).Upper = new(n.boundText(stat))
	}
	ids := slices.Sorted(maps.Keys(byID))
	columns := make([]api.ColumnStats, len(ids))
	for i, name := range n.files.fieldNames().of(ids) {
		columns[i] = *byID[ids[i]]
		columns[i].Name = name
	}
	return columns
}

// boundText decodes a bound, or gives its bytes where they are not of the column's type.
func (n *Node) boundText(bound manifest.Stat[[]byte]) string {
	field, known := n.files.table.Meta.Field(bound.FieldID)
	for _, reserved := range slices.Concat(rows.PositionDeleteFields(), rows.MetadataColumns(n.files.table.Meta)) {
		if reserved.ID == bound.FieldID {
			field, known = reserved, true
		}
	}
	if known {
		if v, err := values.FromBound(field.Type, bound.Value); err == nil && v != nil {
			return values.Text(field.Type, v)
		}
	}
	return "0x" + hex.EncodeToString(bound.Value)
}

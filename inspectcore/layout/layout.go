// Package layout shows how a snapshot is laid out in files: the tree from the
// metadata file down, what each file records and holds, the spread of sizes and
// partitions, and what a filter prunes.
//
// It decides nothing about reading. Which deletes apply and which files a
// filter needs are answered by package rows, so they are what a read does.
package layout

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Files is the files of one snapshot.
type Files struct {
	table *source.Table
	metadata.Selection
}

// New returns the files of the selected snapshot.
func New(t *source.Table, selected metadata.Selection) *Files { return &Files{t, selected} }

type entries = iter.Seq2[*manifest.Entry, error]

func failing(err error) entries {
	return func(yield func(*manifest.Entry, error) bool) { yield(nil, err) }
}

func (f *Files) manifests(ctx context.Context) ([]manifest.File, error) {
	return manifest.List(ctx, f.table, f.Snapshot)
}

// briefly builds no more of an entry than lists and totals need.
func briefly() manifest.Options {
	return manifest.Options{LiveOnly: true, Fields: []int{
		manifest.FieldPath, manifest.FieldFormat, manifest.FieldPartition, manifest.FieldRecordCount, manifest.FieldFileSize}}
}

func (f *Files) dataFiles(ctx context.Context) entries {
	manifests, err := f.manifests(ctx)
	if err != nil {
		return failing(err)
	}
	return manifest.Entries(ctx, f.table, slices.DeleteFunc(slices.Clone(manifests), func(m manifest.File) bool { return m.Deletes }), briefly())
}

func amountOf(file *manifest.Entry) api.Amount {
	return api.Amount{Files: 1, Bytes: max(file.FileSize, 0), Rows: max(file.RecordCount, 0)}
}

// partitionNames prints each partition once, however many files it has.
type partitionNames struct {
	meta  *metadata.Metadata
	known map[string]string
}

func (f *Files) partitionNames() partitionNames {
	return partitionNames{f.table.Meta, map[string]string{}}
}

func (n partitionNames) of(file *manifest.Entry) string {
	key := rows.PartitionKey(file)
	if n.known[key] == "" {
		n.known[key] = cmp.Or(manifest.PartitionPath(n.meta, file.SpecID, file.Partition), api.Unpartitioned)
	}
	return n.known[key]
}

// Tree gives the levels above the manifests' entries. A manifest list that
// cannot be read is part of the answer, so that the tree can show where it breaks.
func (f *Files) Tree(ctx context.Context) (api.FileTree, error) {
	tree := api.FileTree{MetadataFile: f.metadataFile()}
	for _, file := range f.statistics() {
		tree.Statistics = append(tree.Statistics, api.StatisticsNode{
			Path: f.table.Relative(file.Path), Kind: file.kind, Bytes: file.Size, Snapshot: api.ID(file.SnapshotID)})
	}
	if f.Snapshot == nil {
		return tree, nil
	}
	if tree.Snapshot = api.ID(f.Snapshot.ID); f.Snapshot.ManifestList != "" {
		tree.ManifestList = f.table.Relative(f.Snapshot.ManifestList)
	}
	manifests, err := f.manifests(ctx)
	if ctx.Err() != nil {
		return tree, ctx.Err()
	}
	tree.Error = api.AsError(err)
	for i := range manifests {
		m := &manifests[i]
		node := api.ManifestNode{Path: f.table.Relative(m.Path), Deletes: m.Deletes, Bytes: m.Length, Files: m.LiveFiles(), Rows: m.LiveRows()}
		var ranges []string
		for _, summary := range f.partitionRanges(m) {
			ranges = append(ranges, summary.Key+"="+summary.Value)
		}
		if node.Partitions = strings.Join(ranges, ", "); m.AddedSnapshotID != nil {
			node.AddedBy = api.ID(*m.AddedSnapshotID)
		}
		tree.Manifests = append(tree.Manifests, node)
	}
	return tree, nil
}

func (f *Files) metadataFile() string {
	relative, _ := store.Under(f.table.MetadataFile, f.table.Location)
	return cmp.Or(relative, f.table.MetadataFile)
}

type statisticsFile struct {
	metadata.StatisticsFile
	kind api.NodeKind
}

func (f *Files) statistics() []statisticsFile {
	var own, others []statisticsFile
	add := func(files []metadata.StatisticsFile, kind api.NodeKind) {
		for _, file := range slices.Backward(files) {
			if f.Snapshot != nil && file.SnapshotID == f.Snapshot.ID {
				own = append(own, statisticsFile{file, kind})
			} else {
				others = append(others, statisticsFile{file, kind})
			}
		}
	}
	add(f.table.Meta.Statistics, api.NodeStatistics)
	add(f.table.Meta.PartitionStatistics, api.NodePartitionStatistics)
	return append(own, others...)
}

// partitionRanges decodes a manifest's partition summaries.
func (f *Files) partitionRanges(m *manifest.File) (ranges []api.Property) {
	spec, _ := f.table.Meta.Spec(m.SpecID)
	fields := f.table.Meta.PartitionType(spec)
	if len(fields) != len(m.Partitions) {
		return nil
	}
	for i, field := range fields {
		var parts []string
		if stats := m.PartitionStats(fields)(field.ID); stats.Lower != nil && stats.Upper != nil {
			text := func(v any) string { return manifest.PartitionText(spec.Fields[i].Transform, field.Type, v) }
			parts = append(parts, strings.Join(slices.Compact([]string{text(stats.Lower), text(stats.Upper)}), " to "))
		}
		if m.Partitions[i].ContainsNull {
			parts = append(parts, "null")
		}
		if nan := m.Partitions[i].ContainsNaN; nan != nil && *nan {
			parts = append(parts, "NaN")
		}
		ranges = append(ranges, api.Property{Key: field.Name, Value: cmp.Or(strings.Join(parts, " or "), api.NotRecorded)})
	}
	return ranges
}

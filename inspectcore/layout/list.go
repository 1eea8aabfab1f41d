package layout

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const listBatchRows = 2048

func listSchema() *arrow.Schema {
	text, long := iceberg.StringType{}, iceberg.Int64Type{}
	fields := []iceberg.NestedField{
		api.ListedPath: {Name: "path", Type: text}, api.ListedKind: {Name: "kind", Type: text}, api.ListedPartition: {Name: "partition", Type: text},
		api.ListedBytes: {Name: "bytes", Type: long}, api.ListedRows: {Name: "rows", Type: long}, api.ListedAddedBy: {Name: "added_by", Type: long},
		api.ListedStatus: {Name: "status", Type: text}, api.ListedManifest: {Name: "manifest", Type: text}, api.ListedEntry: {Name: "entry", Type: long},
		api.ListedOffset: {Name: "blob_offset", Type: long},
	}
	for i := range fields {
		fields[i].ID = i + 1
	}
	return values.ArrowSchema(fields)
}

// List gives a record for each file that args choose. where matters only to args.Verdict.
func (f *Files) List(ctx context.Context, args api.FileListArgs, where string) array.RecordReader {
	schema := listSchema()
	return values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
		var batch [][]any
		var listing *manifest.File
		var listingPath string
		partitions, place := f.partitionNames(), int64(0)
		for file, err := range f.chosen(ctx, args, where) {
			if err != nil {
				_ = (batch == nil || yield(values.Batch(schema, batch), nil)) && yield(nil, err)
				return
			}
			partition, size := partitions.of(file), amountOf(file).Bytes
			if place++; size < args.MinBytes || args.MaxBytes > 0 && size >= args.MaxBytes || args.Partition != "" && partition != args.Partition {
				continue
			}
			if file.Manifest != listing {
				listing, listingPath = file.Manifest, f.table.Relative(file.Manifest.Path)
			}
			var addedBy, entry, offset any
			if file.ContentOffset != nil {
				offset = *file.ContentOffset
			}
			if file.Live() && file.SnapshotID != 0 {
				addedBy = file.SnapshotID
			}
			if args.Manifest != "" { // the other lists pass over entries without counting them
				entry = place
			}
			batch = append(batch, []any{f.table.Relative(file.Path), string(KindOf(file)), partition, file.FileSize, file.RecordCount,
				addedBy, statusOf(file), listingPath, entry, offset})
			if len(batch) == listBatchRows {
				if !yield(values.Batch(schema, batch), nil) {
					return
				}
				batch = nil
			}
		}
		if batch != nil {
			yield(values.Batch(schema, batch), nil)
		}
	})
}

func (f *Files) chosen(ctx context.Context, args api.FileListArgs, where string) entries {
	switch {
	case args.Manifest != "":
		n, err := f.manifestNode(ctx, args.Manifest)
		if err != nil {
			return failing(err)
		}
		options := briefly()
		options.LiveOnly = false
		return manifest.Entries(ctx, f.table, n.manifests[n.manifest:][:1], options)
	case args.Related != nil:
		n, err := f.Node(ctx, *args.Related)
		if err != nil {
			return failing(err)
		}
		return n.related(ctx)
	case args.Verdict != "":
		return f.withVerdict(ctx, where, args.Verdict)
	case args.Added && f.Snapshot != nil:
		return f.addedBy(ctx, []*metadata.Snapshot{f.Snapshot})
	}
	return f.dataFiles(ctx)
}

// addedBy yields the data and delete files that the commits added. Each is in a
// manifest that its commit wrote, so no other manifest is read.
func (f *Files) addedBy(ctx context.Context, commits []*metadata.Snapshot) entries {
	return func(yield func(*manifest.Entry, error) bool) {
		var written []manifest.File
		seen, wanted := map[string]bool{}, map[int64]bool{}
		for listing, err := range manifest.Lists(ctx, f.table, commits) {
			if err != nil {
				yield(nil, err)
				return
			}
			wanted[listing.Snapshot.ID] = true
			written = append(written, slices.DeleteFunc(slices.Clone(listing.Files), func(m manifest.File) bool {
				skip := seen[m.Path] || m.AddedSnapshotID != nil && *m.AddedSnapshotID != listing.Snapshot.ID
				seen[m.Path] = true
				return skip
			})...)
		}
		for file, err := range manifest.Entries(ctx, f.table, written, briefly()) {
			if (err != nil || file.Status == manifest.Added && wanted[file.SnapshotID]) && !yield(file, err) {
				return
			}
		}
	}
}

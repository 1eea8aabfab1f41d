package layout

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/record"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const listBatchRows = 2048

// listed is a line of a list of files.
type listed struct {
	*manifest.Entry
	partition, manifest string
	place               int64 // in its manifest, from 1, or 0 if that is not known
}

func (f *Files) listColumns() record.Columns[listed] {
	return record.Columns[listed]{
		api.ListedPath:      {"path", record.Text, func(l listed) any { return f.table.Relative(l.Path) }},
		api.ListedKind:      {"kind", record.Text, func(l listed) any { return string(KindOf(l.Entry)) }},
		api.ListedPartition: {"partition", record.Text, func(l listed) any { return l.partition }},
		api.ListedBytes:     {"bytes", record.Long, func(l listed) any { return l.FileSize }},
		api.ListedRows:      {"rows", record.Long, func(l listed) any { return l.RecordCount }},
		api.ListedAddedBy: {"added_by", record.Long, func(l listed) any {
			if !l.Live() {
				return nil
			}
			return record.NonZero(l.SnapshotID)
		}},
		api.ListedStatus:   {"status", record.Text, func(l listed) any { return statusOf(l.Entry) }},
		api.ListedManifest: {"manifest", record.Text, func(l listed) any { return l.manifest }},
		api.ListedEntry:    {"entry", record.Long, func(l listed) any { return record.NonZero(l.place) }},
		api.ListedOffset:   {"blob_offset", record.Long, func(l listed) any { return record.Optional(l.ContentOffset) }},
	}
}

// List gives a record for each file that args choose. where matters only to args.Verdict.
func (f *Files) List(ctx context.Context, args api.FileListArgs, where string) array.RecordReader {
	lines := func(yield func(listed, error) bool) {
		var line listed
		partitions := f.partitionNames()
		for file, err := range f.chosen(ctx, args, where) {
			if err != nil {
				yield(listed{}, err)
				return
			}
			if line.Entry == nil || file.Manifest != line.Manifest {
				line.manifest = f.table.Relative(file.Manifest.Path)
			}
			if args.Manifest != "" { // the other lists pass over entries without counting them
				line.place++
			}
			line.Entry, line.partition = file, partitions.of(file)
			size := amountOf(file).Bytes
			if size < args.MinBytes || args.MaxBytes > 0 && size >= args.MaxBytes || args.Partition != "" && line.partition != args.Partition {
				continue
			}
			if !yield(line, nil) {
				return
			}
		}
	}
	columns := f.listColumns()
	return values.Reader(columns.Schema(), columns.Stream(lines, listBatchRows))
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

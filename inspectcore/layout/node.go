package layout

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
)

// Node is one node of a snapshot's tree.
type Node struct {
	files *Files
	kind  api.NodeKind
	path  string // as recorded
	size  int64  // as recorded, or 0

	statistics *statisticsFile
	manifests  []manifest.File // the snapshot's, for a manifest or an entry
	manifest   int             // a place in manifests
	entry      *manifest.Entry // with all its statistics
	place      int             // of entry in its manifest
}

// is reports whether a recorded path is the one named, in either spelling.
func (f *Files) is(recorded, named string) bool {
	return recorded == named || strings.HasSuffix(recorded, path.Base(named)) && f.table.Relative(recorded) == named
}

// Node finds a node. It reads only the files above it.
func (f *Files) Node(ctx context.Context, args api.FileArgs) (*Node, error) {
	if args.Manifest != "" {
		return f.entryNode(ctx, args)
	}
	switch {
	case args.Path == f.table.MetadataFile || args.Path == f.metadataFile():
		return &Node{files: f, kind: api.NodeMetadata, path: f.table.MetadataFile}, nil
	case f.Snapshot == nil:
	case args.Path == api.SnapshotNode:
		return &Node{files: f, kind: api.NodeSnapshot}, nil
	case f.Snapshot.ManifestList != "" && f.is(f.Snapshot.ManifestList, args.Path):
		return &Node{files: f, kind: api.NodeManifestList, path: f.Snapshot.ManifestList}, nil
	}
	for _, file := range f.statistics() {
		if f.is(file.Path, args.Path) {
			return &Node{files: f, kind: file.kind, path: file.Path, size: file.Size, statistics: &file}, nil
		}
	}
	for _, earlier := range f.table.Meta.MetadataLog {
		if f.is(earlier.File, args.Path) {
			return &Node{files: f, kind: api.NodeMetadata, path: earlier.File}, nil
		}
	}
	if node, err := f.manifestNode(ctx, args.Path); api.CodeOf(err) != api.BadArgument {
		return node, err
	}
	return f.search(ctx, args.Path)
}

// search looks through the snapshot's manifests for a live file.
func (f *Files) search(ctx context.Context, path string) (*Node, error) {
	manifests, err := f.manifests(ctx)
	if err != nil {
		return nil, err
	}
	for file, err := range manifest.Entries(ctx, f.table, manifests, manifest.Options{LiveOnly: true, Fields: []int{manifest.FieldPath}}) {
		if err != nil {
			return nil, err
		}
		if f.is(file.Path, path) {
			return f.entryNode(ctx, api.FileArgs{Path: file.Path, Manifest: file.Manifest.Path})
		}
	}
	return nil, noSuchFile(path)
}

func (f *Files) manifestNode(ctx context.Context, path string) (*Node, error) {
	manifests, err := f.manifests(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(manifests, func(m manifest.File) bool { return f.is(m.Path, path) })
	if at < 0 {
		return nil, noSuchFile(path)
	}
	return &Node{files: f, kind: api.NodeManifest, path: manifests[at].Path, size: manifests[at].Length, manifests: manifests, manifest: at}, nil
}

func noSuchFile(path string) error {
	return api.Errorf(api.BadArgument, "this snapshot has no such file").In(path).Try("Choose a snapshot that has it, or search for its name.")
}

func (f *Files) entryNode(ctx context.Context, args api.FileArgs) (*Node, error) {
	n, err := f.manifestNode(ctx, args.Manifest)
	if err != nil {
		return nil, err
	}
	all, err := manifest.Read(ctx, f.table, n.manifests[n.manifest], manifest.Options{AllStats: true})
	if err != nil {
		return nil, err
	}
	at := args.Entry - 1
	if at < 0 || at >= len(all) || !f.is(all[at].Path, args.Path) {
		at = slices.IndexFunc(all, func(e manifest.Entry) bool {
			return e.Live() && f.is(e.Path, args.Path) && (args.Offset == "" || args.Offset == numbered(e.ContentOffset))
		})
	}
	if at < 0 {
		at = slices.IndexFunc(all, func(e manifest.Entry) bool { return f.is(e.Path, args.Path) })
	}
	if at < 0 {
		return nil, noSuchFile(args.Path)
	}
	n.entry, n.place = &all[at], at
	n.kind, n.path, n.size = KindOf(n.entry), n.entry.Path, n.entry.FileSize
	return n, nil
}

// KindOf says what a data or delete file holds.
func KindOf(file *manifest.Entry) api.NodeKind {
	switch {
	case file.IsDeletionVector():
		return api.NodeDeletionVector
	case file.Content == manifest.PositionDeletes:
		return api.NodePositionDeletes
	case file.Content == manifest.EqualityDeletes:
		return api.NodeEqualityDeletes
	}
	return api.NodeData
}

func statusOf(file *manifest.Entry) string {
	switch file.Status {
	case manifest.Added:
		return "added"
	case manifest.Deleted:
		return "deleted"
	}
	return "existing"
}

// lacks is the error for a question that does not apply to the node.
func (n *Node) lacks(what string) error {
	return api.Errorf(api.BadArgument, "a node of the kind %q has no %s", n.kind, what).In(n.path)
}

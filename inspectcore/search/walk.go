package search

import (
	"context"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/layout"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/timeline"
)

const (
	fetches = 16
	// maxRound is how many snapshots' lists are read before their manifests are.
	maxRound = 256
)

// walk goes through a table's files, those of the current snapshot first, and
// gathers the histories of the ones that are wanted. It goes on past files that
// do not read: a damaged table is where it is needed.
type walk struct {
	table *source.Table
	// wants is called from several goroutines, with a recorded path.
	wants  func(path string) bool
	enough func(found []*api.FileHistory) bool
	// entries tells that data or delete files may be wanted, so manifests must be read.
	entries bool
	first   string // a manifest to read before the others

	found    []*api.FileHistory
	byPath   map[string]*api.FileHistory
	gone     []*api.FileHistory // seen only as deleted entries
	seen     map[string]bool    // manifests
	unread   []string
	failure  error                                       // the first behind unread
	children map[*metadata.Snapshot][]*metadata.Snapshot // in the order walked
}

// order lists the current snapshot's ancestry and then the rest, newest first.
// The first to have a file is then the last that did.
func order(meta *metadata.Metadata) []*metadata.Snapshot {
	snapshots, listed := slices.Collect(meta.Ancestors(meta.Current())), map[*metadata.Snapshot]bool{}
	for _, s := range snapshots {
		listed[s] = true
	}
	for _, s := range slices.Backward(meta.History()) {
		if !listed[s] {
			snapshots = append(snapshots, s)
		}
	}
	return snapshots
}

// run walks the metadata file, and then up to most snapshots. It returns how many it left out.
func (w *walk) run(ctx context.Context, most int) (unsearched int, err error) {
	w.byPath, w.seen = map[string]*api.FileHistory{}, map[string]bool{}
	w.children = map[*metadata.Snapshot][]*metadata.Snapshot{}
	all := order(w.table.Meta)
	w.named(all)
	snapshots := all[:min(len(all), most)]
	for done, size := 0, 1; done < len(snapshots) && !w.enough(w.found); size = min(4*size, maxRound) {
		round := snapshots[done:min(done+size, len(snapshots))]
		if err := w.round(ctx, round); err != nil {
			return 0, err
		}
		if done += len(round); done > 1 {
			progress.Step(ctx, "snapshots", done, len(snapshots))
		}
	}
	if w.enough(w.found) {
		return 0, nil
	}
	for _, h := range w.gone {
		w.keep(h)
	}
	return len(all) - len(snapshots), nil
}

func (w *walk) keep(h *api.FileHistory) {
	if w.byPath[h.Path] == nil {
		h.Relative = w.table.Relative(h.Path)
		w.byPath[h.Path], w.found = h, append(w.found, h)
	}
}

// named finds the files that the metadata file names itself.
func (w *walk) named(snapshots []*metadata.Snapshot) {
	meta := w.table.Meta
	own := func(path string, kind api.NodeKind, s *metadata.Snapshot) {
		if path == "" || !w.wants(path) {
			return
		}
		h := &api.FileHistory{Path: path, Kind: kind, Live: path == w.table.MetadataFile}
		if s != nil {
			h.Live, h.Snapshot, h.Added = h.Live || kind != api.NodeMetadata && s == meta.Current(), api.ID(s.ID), w.commit(s.ID)
		}
		w.keep(h)
	}
	// A metadata file that holds a commit is stamped with that commit's time.
	byTime := make(map[int64]*metadata.Snapshot, len(snapshots))
	for _, s := range snapshots {
		byTime[s.TimestampMs] = s
	}
	own(w.table.MetadataFile, api.NodeMetadata, byTime[meta.LastUpdatedMs])
	for _, entry := range slices.Backward(meta.MetadataLog) {
		own(entry.File, api.NodeMetadata, byTime[entry.TimestampMs])
	}
	for _, s := range snapshots {
		own(s.ManifestList, api.NodeManifestList, s)
	}
	for _, f := range slices.Concat(meta.Statistics, meta.PartitionStatistics) {
		own(f.Path, api.NodeStatistics, meta.Snapshot(f.SnapshotID))
	}
}

func (w *walk) commit(id int64) *api.FileCommit {
	if id == 0 {
		return nil
	}
	return new(timeline.FileCommit(w.table.Meta, id))
}

// listed is a manifest, and the first snapshot walked that has it.
type listed struct {
	manifest.File
	in *metadata.Snapshot
}

type outcome[T any] struct {
	value T
	err   error
}

func (w *walk) round(ctx context.Context, snapshots []*metadata.Snapshot) error {
	var paths []string
	for _, s := range snapshots {
		paths = append(paths, s.ManifestList)
		w.children[w.table.Meta.Parent(s)] = append(w.children[w.table.Meta.Parent(s)], s)
	}
	w.table.Prepare(ctx, paths)
	var fresh []listed
	at := 0
	for list, err := range parallel.Ordered(ctx, snapshots, fetches, func(ctx context.Context, s *metadata.Snapshot) (outcome[[]manifest.File], error) {
		files, err := manifest.List(ctx, w.table, s)
		return outcome[[]manifest.File]{files, err}, progress.Check(ctx)
	}) {
		if err != nil {
			return err
		}
		s := snapshots[at]
		if at++; list.err != nil {
			w.skip(s.ManifestList, list.err)
		}
		for _, m := range list.value {
			if w.seen[m.Path] {
				continue
			}
			if w.seen[m.Path], fresh = true, append(fresh, listed{m, s}); w.wants(m.Path) {
				w.live(&api.FileHistory{Path: m.Path, Kind: api.NodeManifest}, s, m.AddedBy())
			}
		}
	}
	if !w.entries || w.enough(w.found) {
		return nil
	}
	if i := slices.IndexFunc(fresh, func(m listed) bool { return m.Path == w.first && m.in == w.table.Meta.Current() }); i >= 0 {
		if err := w.read(ctx, fresh[i:i+1]); err != nil || w.enough(w.found) {
			return err
		}
		fresh = slices.Delete(fresh, i, i+1)
	}
	return w.read(ctx, fresh)
}

func (w *walk) read(ctx context.Context, manifests []listed) error {
	paths := make([]string, len(manifests))
	for i := range manifests {
		paths[i] = manifests[i].Path
	}
	w.table.Prepare(ctx, paths)
	at := 0
	for entries, err := range parallel.Ordered(ctx, manifests, fetches/2, func(ctx context.Context, m listed) (outcome[[]manifest.Entry], error) {
		entries, err := manifest.Read(ctx, w.table, m.File, manifest.Options{Fields: []int{manifest.FieldPath, manifest.FieldFormat}})
		return outcome[[]manifest.Entry]{slices.DeleteFunc(entries, func(e manifest.Entry) bool { return !w.wants(e.Path) }), err}, progress.Check(ctx)
	}) {
		if err != nil {
			return err
		}
		m := manifests[at]
		if at++; entries.err != nil {
			w.skip(m.Path, entries.err)
		}
		for i := range entries.value {
			e := &entries.value[i]
			if h := (&api.FileHistory{Path: e.Path, Kind: layout.KindOf(e), Manifest: m.Path}); e.Live() {
				w.live(h, m.in, e.SnapshotID)
			} else { // some writers stamp the entry with the commit that added the file
				h.Manifest, h.Removed = "", w.commit(m.AddedBy())
				w.gone = append(w.gone, h)
			}
		}
		if w.enough(w.found) {
			break
		}
		if m.in == w.table.Meta.Current() {
			progress.Step(ctx, "manifests", at, len(manifests))
		}
	}
	return nil
}

func (w *walk) skip(path string, err error) {
	if w.unread = append(w.unread, path); w.failure == nil {
		w.failure = err
	}
}

// live records a file at the first snapshot walked that has it.
func (w *walk) live(h *api.FileHistory, s *metadata.Snapshot, addedBy int64) {
	if w.byPath[h.Path] != nil {
		return
	}
	h.Snapshot, h.Live, h.Added = api.ID(s.ID), s == w.table.Meta.Current(), w.commit(addedBy)
	if children := w.children[s]; !h.Live && len(children) > 0 && w.surelyLacks(children[0], h) {
		h.Removed = w.commit(children[0].ID)
	}
	w.keep(h)
}

// surelyLacks reports whether a snapshot in which a file was not seen cannot
// have it in something that did not read.
func (w *walk) surelyLacks(s *metadata.Snapshot, h *api.FileHistory) bool {
	if slices.Contains(w.unread, s.ManifestList) {
		return false
	}
	return h.Kind == api.NodeManifest || len(w.unread) == 0 ||
		slices.ContainsFunc(w.gone, func(gone *api.FileHistory) bool {
			return gone.Path == h.Path && gone.Removed != nil && gone.Removed.ID == api.ID(s.ID)
		})
}

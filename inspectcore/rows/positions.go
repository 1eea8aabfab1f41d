package rows

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/puffin"
)

// maxPosition is the last row of a file that deletes can be applied to.
const maxPosition = math.MaxUint32

// deleteFetches is how many of one data file's delete files are read at once.
const deleteFetches = 8

// positionsByFile is a position delete file: by the local path of each data file, what it deletes there.
type positionsByFile map[string][]namedPositions

type namedPositions struct {
	path      string
	positions *roaring.Bitmap
}

// DeletedPositions returns the rows of a task's file that its position deletes
// or its deletion vector remove. The caller may change the bitmap.
func (r *Reader) DeletedPositions(ctx context.Context, task Task) (*roaring.Bitmap, error) {
	return r.positions(ctx, task.File, task.Deletes)
}

func (r *Reader) positions(ctx context.Context, data *manifest.Entry, deletes []*manifest.Entry) (*roaring.Bitmap, error) {
	deletes = slices.DeleteFunc(slices.Clone(deletes), func(d *manifest.Entry) bool { return d.Content != manifest.PositionDeletes })
	if len(deletes) > 1 && deletes[0].IsDeletionVector() && deletes[1].IsDeletionVector() {
		return nil, api.Errorf(api.Corrupt, "this file has two deletion vectors, in %s and %s, and may have only one", deletes[0].Path, deletes[1].Path).
			In(data.Path).Try(tryAnotherSnapshot)
	}
	all := roaring.New()
	read := func(ctx context.Context, d *manifest.Entry) (positionsByFile, error) {
		switch {
		case d.IsDeletionVector():
			positions, err := r.readVector(ctx, d)
			return positionsByFile{localPath(d.ReferencedDataFile): {{d.ReferencedDataFile, positions}}}, err
		case Target(d) != "":
			return r.readPositions(ctx, d)
		}
		shared, _ := r.positionFiles.LoadOrStore(d.Path, new(lazy[positionsByFile]))
		return shared.(*lazy[positionsByFile]).get(func() (positionsByFile, error) { return r.readPositions(ctx, d) })
	}
	for byFile, err := range parallel.Ordered(ctx, deletes, deleteFetches, read) {
		if err != nil {
			return nil, err
		}
		for _, named := range byFile[localPath(data.Path)] {
			if samePath(named.path, data.Path) {
				all.Or(named.positions)
			}
		}
	}
	return all, nil
}

func (r *Reader) readVector(ctx context.Context, d *manifest.Entry) (*roaring.Bitmap, error) {
	if err := refuseEncrypted(d); err != nil {
		return nil, err
	}
	if d.ContentOffset == nil || d.ContentSize == nil || d.ReferencedDataFile == "" {
		return nil, api.Errorf(api.Corrupt, "the manifest does not say where this deletion vector lies, or which file it is for").
			In(d.Path).Try(tryAnotherSnapshot)
	}
	file, err := r.table.File(d.Path, d.FileSize)
	if err != nil {
		return nil, err
	}
	vector, err := puffin.ReadDeletionVector(ctx, file, *d.ContentOffset, *d.ContentSize)
	if err != nil {
		return nil, err
	}
	positions := roaring.New()
	for position := range vector.Positions() {
		if position > maxPosition {
			break
		}
		positions.Add(uint32(position))
	}
	return positions, nil
}

func (r *Reader) readPositions(ctx context.Context, d *manifest.Entry) (positionsByFile, error) {
	file, err := r.openPositions(ctx, d)
	if err != nil {
		return nil, err
	}
	byFile := positionsByFile{}
	var current namedPositions
	err = file.each(ctx, func(batch arrow.RecordBatch) error {
		paths, positions := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		if paths.NullN() > 0 || positions.NullN() > 0 {
			return api.Errorf(api.Corrupt, "a position delete has no file_path or no pos").In(d.Path).Try(tryAnotherSnapshot)
		}
		for i, position := range positions.Int64Values() {
			if path := paths.Value(i); current.positions == nil || path != current.path {
				current = byFile.named(path)
			}
			if uint64(position) <= maxPosition {
				current.positions.Add(uint32(position))
			}
		}
		return progress.Check(ctx)
	})
	return byFile, err
}

func (p positionsByFile) named(path string) namedPositions {
	spellings := p[localPath(path)]
	if i := slices.IndexFunc(spellings, func(n namedPositions) bool { return n.path == path }); i >= 0 {
		return spellings[i]
	}
	named := namedPositions{strings.Clone(path), roaring.New()}
	p[localPath(named.path)] = append(spellings, named)
	return named
}

// openPositions binds the two columns by their reserved ids or, where a writer left those out, by their names.
func (r *Reader) openPositions(ctx context.Context, d *manifest.Entry) (*boundFile, error) {
	reader, err := openFile(ctx, r.table, d)
	if err != nil {
		return nil, err
	}
	fields := PositionDeleteFields()
	for i, want := range fields {
		at := slices.IndexFunc(reader.Fields(), func(f datafile.Field) bool { return f.ID == want.ID })
		if at < 0 {
			at = slices.IndexFunc(reader.Fields(), func(f datafile.Field) bool { return f.Name == want.Name })
		}
		if at < 0 {
			return nil, api.Errorf(api.Corrupt, "this position delete file has no column %s", want.Name).In(d.Path).Try(tryAnotherSnapshot)
		}
		if id := reader.Fields()[at].ID; id != datafile.NoID {
			fields[i].ID = id
		}
	}
	byName := map[string]int{fields[0].Name: fields[0].ID, fields[1].Name: fields[1].ID}
	return bindFile(&naming{meta: r.table.Meta, mapped: map[int]map[string]int{topLevel: byName}}, d, reader, fields)
}

package rows

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/iceberg-go"
)

// scoutedRows is how many rows a scout finds before it takes them to be common.
const scoutedRows = 50_000

// newScout binds just the columns that decide which rows are in the answer. It
// returns nil if reading those first could spare no others.
func (t *openTask) newScout() (*openTask, error) {
	filter := t.reader.query.Filter
	if filter == nil && (t.only == nil || t.only.keys == nil) {
		return nil, nil
	}
	var fields []iceberg.NestedField
	for _, column := range filter.Columns() {
		fields = addColumn(fields, column)
	}
	scout := *t
	if err := scout.bind(t.Reader, t.entry, fields); err != nil || len(scout.decode) == 0 || 2*len(scout.decode) > len(t.decode) {
		return nil, err
	}
	return &scout, nil
}

// candidates reads the deciding columns ahead of the rest, and returns the
// positions that are worth reading in full. Once it has found enough, it takes
// all later ones to be. It returns nil where there is no scout.
func (p part) candidates(ctx context.Context, wanted int64) (*roaring.Bitmap, error) {
	end := p.split.FirstRow + p.split.Rows
	if p.scout == nil || p.split.Rows < 0 || end > maxPosition {
		return nil, nil
	}
	enough := uint64(scoutedRows)
	if wanted > 0 {
		enough = min(enough, uint64(wanted))
	}
	found := roaring.New()
	for decoded, err := range p.Read(ctx, p.split, part{p.scout, p.split}.query(wanted, nil)) {
		if err != nil {
			return nil, err
		}
		batch, err := p.scout.assemble(decoded)
		if err != nil {
			return nil, err
		}
		rows, err := p.scout.survivors(batch, decoded.FirstRow)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found.Add(uint32(decoded.FirstRow) + uint32(row))
		}
		if found.GetCardinality() >= enough {
			found.AddRange(uint64(decoded.FirstRow)+uint64(decoded.Rows), uint64(end))
			break
		}
	}
	return found, nil
}

package parquet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	batchBytes = 8 << 20

	// windowBytes is how much of a row group is held at once, shared among its
	// columns by their sizes so that they run out together.
	windowBytes    = 4 << 20
	minWindowBytes = 32 << 10
	// usualPageRows is where the common writers end a page.
	usualPageRows  = 20_000
	usualPageBytes = 1 << 20

	// Columns are decoded together mainly so that their fetches overlap.
	concurrentColumns = 32
)

// batchRows is a page of each column, which gives them even work and reuses a dictionary
// while the processor has it cached. A browser worker has less memory, and must stay responsive.
func batchRows() float64 {
	if runtime.GOARCH == "wasm" {
		return 8 << 10
	}
	return usualPageRows
}

// groupRead is one read of a row group.
type groupRead struct {
	reader  *reader
	split   datafile.Split
	query   datafile.Query
	columns []*column
	leaves  []*column
	bytes   int64      // in the leaves' chunks
	stats   fieldStats // of the filtered leaves, for the whole group
	step    int        // rows in a full batch
	size    int64      // rows in the next one
}

// span is the rows from start up to end, within a row group.
type span struct{ start, end int64 }

func (r *reader) Read(ctx context.Context, split datafile.Split, query datafile.Query) iter.Seq2[datafile.Batch, error] {
	return func(yield func(datafile.Batch, error) bool) {
		g := &groupRead{reader: r, split: r.splits[split.Index], query: query}
		spans, err := g.start(ctx)
		if err != nil {
			yield(datafile.Batch{}, r.damaged(err))
			return
		}
		for _, s := range spans {
			for {
				batch, err := g.next(ctx, s)
				if err == nil && batch.Rows == 0 {
					break
				}
				if !yield(batch, r.damaged(err)) || err != nil {
					return
				}
				s.start = batch.FirstRow + int64(batch.Rows) - g.split.FirstRow
			}
		}
	}
}

// next decodes the first rows of s that may be needed, or none if there are none.
func (g *groupRead) next(ctx context.Context, s span) (batch datafile.Batch, err error) {
	defer recovered(&err)
	if s, err = g.skipPages(ctx, s); err != nil || s.start == s.end {
		return batch, err
	}
	if g.step == 0 {
		if err := g.sizeBatches(ctx, s.start); err != nil {
			return batch, err
		}
	}
	rows := min(g.size, s.end-s.start)
	g.size = min(4*g.size, int64(g.step))
	return g.batch(ctx, s.start, int(rows))
}

// start chooses the rows to read and fetches the first bytes of each leaf.
func (g *groupRead) start(ctx context.Context) (spans []span, err error) {
	defer recovered(&err)
	for _, want := range g.query.Columns {
		c, err := g.plan(g.reader.root, want)
		if err != nil {
			return nil, err
		}
		g.columns = append(g.columns, c)
	}
	if spans, err = g.prune(ctx); err != nil || len(spans) == 0 {
		return nil, err
	}
	return spans, g.fetchFirstWindows(ctx, spans[0].start)
}

// sizeBatches opens each leaf at the first row to read, which shows how large its values are.
func (g *groupRead) sizeBatches(ctx context.Context, row int64) error {
	err := g.each(ctx, g.leaves, func(ctx context.Context, c *column) error {
		if err := c.cursor.turnTo(ctx, row); err != nil {
			return err
		}
		return c.cursor.openPage(ctx)
	})
	rowBytes := 1.0
	for _, c := range g.leaves {
		rowBytes += c.cursor.rowBytes(g.split.Rows)
	}
	g.step = int(min(max(batchBytes/rowBytes, 1), batchRows()))
	// A caller that wants few rows gets them first, then ever larger batches.
	if g.size = int64(g.step); g.query.Limit > 0 && g.query.MayMatch == nil {
		g.size = min(g.size, g.query.Limit)
	}
	return err
}

func (g *groupRead) addLeaf(c *column) error {
	leaf := c.node
	if c.readType = leaf.readType(c.field.Type); c.readType == nil ||
		leaf.physical() == format.FixedLenByteArray && leaf.width() <= 0 {
		return errWrongType(leaf, leaf.storedType(), c.field.Type)
	}
	if leaf.width() > batchBytes { // a null takes this much too
		return tooLarge("the fixed length of column "+leaf.path, batchBytes>>20, "MiB")
	}
	chunk := &g.reader.meta.RowGroups[g.split.Index].Columns[leaf.leaf]
	if chunk.FilePath != "" {
		return api.Errorf(api.Unsupported, "it is a summary file, whose columns are stored in other files").
			Try("Add the data files themselves to the table.")
	}
	whole := store.Range{Offset: chunk.Meta.start(), Length: chunk.Meta.CompressedSize}
	if g.split.Rows > 0 && (whole.Length == 0 || !g.reader.holds(whole)) {
		return fmt.Errorf("column %s of row group %d lies outside the file", leaf.path, g.split.Index)
	}
	c.cursor = &cursor{leaf: leaf, chunk: chunk, stream: stream{reader: g.reader, unfetched: []store.Range{whole}}}
	g.leaves = append(g.leaves, c)
	g.bytes += whole.Length
	return nil
}

// fetchFirstWindows asks for the start of every column at once, so that
// neighbours share a request.
func (g *groupRead) fetchFirstWindows(ctx context.Context, firstRow int64) error {
	var ranges []store.Range
	counts, deferred := make([]int, len(g.leaves)), map[*column][]store.Range{}
	for i, c := range g.leaves {
		s, meta := &c.cursor.stream, &c.cursor.chunk.Meta
		s.maxWindow = max(int64(float64(meta.CompressedSize)/float64(g.bytes)*windowBytes)+1, minWindowBytes)
		s.window = s.maxWindow
		var dictionary int64
		if g.query.Limit > 0 {
			dictionary = max(meta.DataOffset-meta.start(), 0)
			s.window = min(s.window, g.bytesForLimit(meta.CompressedSize-dictionary))
		}
		var claimed []store.Range
		if g.previewable(c.cursor, firstRow) {
			claimed = s.claim(previewBytes)
			deferred[c], dictionary = s.claim(dictionary-previewBytes), 0
		}
		claimed = append(claimed, s.claim(dictionary+s.window)...)
		ranges, counts[i] = append(ranges, claimed...), len(claimed)
	}
	parts, err := g.reader.fetch(ctx, ranges)
	if err != nil {
		return err
	}
	for i, c := range g.leaves {
		c.cursor.stream.fetched, parts = slices.Clone(parts[:counts[i]]), parts[counts[i]:]
	}
	// The dictionaries outlive the context that each gives.
	return g.each(ctx, g.leaves, func(_ context.Context, c *column) error {
		s, rest := &c.cursor.stream, deferred[c]
		if rest == nil {
			return nil
		}
		if c.cursor.previewDictionary(ctx, s.fetched[0], rest[0]) {
			s.fetched = s.fetched[1:]
			return nil
		}
		parts, err := g.reader.fetch(ctx, rest)
		s.fetched = slices.Insert(s.fetched, 1, parts...)
		return err
	})
}

// bytesForLimit guesses how many bytes of data pages hold the wanted rows. A
// guess that falls short costs one more request.
func (g *groupRead) bytesForLimit(dataBytes int64) int64 {
	const margin = 1.125
	perRow := float64(dataBytes) / float64(g.split.Rows)
	page := min(perRow*usualPageRows, usualPageBytes)
	return max(int64(min(margin*(page+perRow*float64(g.query.Limit)), windowBytes)), minWindowBytes)
}

// each runs work on leaves concurrently, and names the one that fails.
func (g *groupRead) each(ctx context.Context, leaves []*column, work func(context.Context, *column) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentColumns)
	for _, c := range leaves {
		group.Go(func() (err error) {
			defer func() {
				if _, coded := errors.AsType[*api.Error](err); err != nil && !coded {
					err = fmt.Errorf("column %s of row group %d: %w", c.node.path, g.split.Index, err)
				}
			}()
			defer recovered(&err)
			return work(ctx, c)
		})
	}
	return group.Wait()
}

func (g *groupRead) batch(ctx context.Context, first int64, rows int) (batch datafile.Batch, err error) {
	if err := progress.Check(ctx); err != nil {
		return batch, err
	}
	err = g.each(ctx, g.leaves, func(ctx context.Context, c *column) (err error) {
		if err := c.cursor.seek(ctx, first, g.step); err != nil {
			return err
		}
		if err := c.cursor.read(ctx, rows); err != nil {
			return err
		}
		if c.cursor.row == g.split.Rows && c.cursor.left > 0 {
			return errors.New("it holds more rows than the footer says")
		}
		c.built, err = c.toArrow(c.cursor.entries.values, c.cursor.entries.slots(c.node.levels))
		return err
	})
	if err != nil {
		return batch, err
	}
	arrays := make([]arrow.Array, len(g.columns))
	for i, c := range g.columns {
		if arrays[i], err = c.assemble(); err != nil {
			return batch, err
		}
	}
	return datafile.Batch{FirstRow: g.split.FirstRow + first, Rows: rows, Columns: arrays}, nil
}

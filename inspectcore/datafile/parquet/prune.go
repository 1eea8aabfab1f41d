package parquet

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// minPrunedBytes is the size below which fetching the page index would cost
// more than the pages it could save.
const minPrunedBytes = 128 << 10

// pageIndex is what a column's page index says. A column has none if the file
// has none or it makes no sense, since the rows can be read without it.
type pageIndex struct {
	pages []format.PageLocation
	stats []values.Stats // of each page, for a filtered column
}

// prune returns the rows that may be needed, and confines each leaf to their pages.
func (g *groupRead) prune(ctx context.Context) ([]span, error) {
	g.stats = fieldStats{}
	paged := false
	for _, c := range g.leaves {
		if g.filters(c) {
			g.stats[c.field.ID] = g.reader.chunkStats(c, &c.cursor.chunk.Meta)
			paged = paged || c.cursor.chunk.ColumnIndexLength > 0
		}
	}
	if g.split.Rows == 0 || !g.mayMatch(g.stats) {
		return nil, nil
	}
	whole := span{0, g.split.Rows}
	spans := g.appendWanted(nil, whole)
	if len(spans) == 0 || g.bytes < minPrunedBytes || !paged && spans[0] == whole {
		return spans, nil
	}
	indexes, err := g.readIndexes(ctx)
	if err != nil {
		return nil, err
	}
	spans = g.matchingPages(indexes)
	for i, index := range indexes {
		if index.pages != nil {
			g.confine(g.leaves[i].cursor, index.pages, spans)
		}
	}
	return spans, nil
}

// fieldStats holds the statistics of some rows by field id.
type fieldStats map[int]values.Stats

func (g *groupRead) mayMatch(stats fieldStats) bool {
	return g.query.MayMatch == nil || g.query.MayMatch(func(fieldID int) values.Stats {
		if known, ok := stats[fieldID]; ok {
			return known
		}
		return values.Unknown()
	})
}

// appendWanted adds the parts of s that the query wants, found by halving.
func (g *groupRead) appendWanted(spans []span, s span) []span {
	const finest, mostParts = 128, 4096
	rows, last := s.end-s.start, len(spans)-1
	if wanted := g.query.Wanted; wanted != nil {
		if !wanted(g.split.FirstRow+s.start, rows) {
			return spans
		}
		if middle := s.start + rows/2; rows > max(finest, g.split.Rows/mostParts) {
			return g.appendWanted(g.appendWanted(spans, span{s.start, middle}), span{middle, s.end})
		}
	}
	if last >= 0 && spans[last].end == s.start {
		spans[last].end = s.end
		return spans
	}
	return append(spans, s)
}

// matchingPages tests each run of rows over which no filtered column turns a
// page. What holds for a page holds for any part of it.
func (g *groupRead) matchingPages(indexes []pageIndex) (spans []span) {
	stats := maps.Clone(g.stats)
	next := make([]int, len(indexes)) // each leaf's next page
	for run := (span{}); run.end < g.split.Rows; {
		run = span{run.end, g.split.Rows}
		for i, index := range indexes {
			if next[i] < len(index.stats) && index.pages[next[i]].FirstRowIndex == run.start {
				stats[g.leaves[i].field.ID] = index.stats[next[i]]
				next[i]++
			}
			if next[i] < len(index.stats) {
				run.end = min(run.end, index.pages[next[i]].FirstRowIndex)
			}
		}
		if g.mayMatch(stats) {
			spans = g.appendWanted(spans, run)
		}
	}
	return spans
}

// skipPages narrows s to its first run of rows that page headers do not rule out.
// Files without a page index, such as PyArrow's, have statistics there.
func (g *groupRead) skipPages(ctx context.Context, s span) (span, error) {
	leaves := slices.DeleteFunc(slices.Clone(g.leaves), func(c *column) bool { return !g.filters(c) || c.cursor.indexed })
	for len(leaves) > 0 && s.start < s.end {
		err := g.each(ctx, leaves, func(ctx context.Context, c *column) error { return c.cursor.turnTo(ctx, s.start) })
		if err = cmp.Or(err, progress.Check(ctx)); err != nil {
			return s, err
		}
		stats, end := maps.Clone(g.stats), s.end
		for _, c := range leaves {
			stats[c.field.ID] = g.reader.headerStats(c, stats[c.field.ID])
			end = min(end, c.cursor.row+int64(c.cursor.left))
		}
		if g.mayMatch(stats) {
			return span{s.start, end}, nil
		}
		s.start = end
	}
	return s, nil
}

// filters reports whether a leaf's statistics describe a filtered field's rows.
func (g *groupRead) filters(c *column) bool {
	return g.query.MayMatch != nil && c.node.rep == 0 && c.field.Type != nil && slices.Contains(g.query.Filtered, c.field.ID)
}

func (g *groupRead) readIndexes(ctx context.Context) ([]pageIndex, error) {
	ranges := make([]store.Range, 2*len(g.leaves))
	for i, c := range g.leaves {
		chunk := c.cursor.chunk
		offsets := store.Range{Offset: chunk.OffsetIndexOffset, Length: int64(chunk.OffsetIndexLength)}
		bounds := store.Range{Offset: chunk.ColumnIndexOffset, Length: int64(chunk.ColumnIndexLength)}
		if g.reader.holds(offsets) {
			ranges[2*i] = offsets
		}
		if g.reader.holds(bounds) && g.filters(c) {
			ranges[2*i+1] = bounds
		}
	}
	parts, err := g.reader.fetch(ctx, ranges)
	if err != nil {
		return nil, err
	}
	indexes := make([]pageIndex, len(g.leaves))
	for i, c := range g.leaves {
		var offsets format.OffsetIndex
		if _, err := unmarshal(parts[2*i], &offsets); err != nil || !g.tiles(offsets.PageLocations, &c.cursor.chunk.Meta) {
			continue
		}
		pages := offsets.PageLocations
		indexes[i].pages = pages
		var bounds format.ColumnIndex
		if _, err := unmarshal(parts[2*i+1], &bounds); err != nil ||
			len(bounds.NullPages) != len(pages) || len(bounds.MinValues) != len(pages) || len(bounds.MaxValues) != len(pages) {
			continue
		}
		for page := range pages {
			rows := g.pageEnd(pages, page) - pages[page].FirstRowIndex
			indexes[i].stats = append(indexes[i].stats, g.pageStats(c, &bounds, page, rows))
		}
	}
	return indexes, nil
}

func (g *groupRead) pageEnd(pages []format.PageLocation, page int) int64 {
	if page+1 < len(pages) {
		return pages[page+1].FirstRowIndex
	}
	return g.split.Rows
}

// tiles reports whether the pages lie in order inside the chunk and cover its rows.
func (g *groupRead) tiles(pages []format.PageLocation, meta *chunkMetadata) bool {
	offset, end := meta.start(), meta.start()+meta.CompressedSize
	for i, page := range pages {
		if page.Offset < offset || page.Offset > end || page.CompressedPageSize <= 0 || page.FirstRowIndex >= g.pageEnd(pages, i) {
			return false
		}
		offset = page.Offset + int64(page.CompressedPageSize)
	}
	return len(pages) > 0 && pages[0].FirstRowIndex == 0 && offset <= end
}

// confine leaves a cursor only its dictionary and the pages that meet the spans.
func (g *groupRead) confine(c *cursor, pages []format.PageLocation, spans []span) {
	var ranges []store.Range
	add := func(offset, length int64) {
		if last := len(ranges) - 1; last >= 0 && ranges[last].Offset+ranges[last].Length == offset {
			ranges[last].Length += length
		} else if length > 0 {
			ranges = append(ranges, store.Range{Offset: offset, Length: length})
		}
	}
	start := c.chunk.Meta.start()
	add(start, pages[0].Offset-start)
	for i, page := range pages {
		for len(spans) > 0 && spans[0].end <= page.FirstRowIndex {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].start < g.pageEnd(pages, i) {
			add(page.Offset, int64(page.CompressedPageSize))
			c.pageRows = append(c.pageRows, page.FirstRowIndex)
		}
	}
	c.stream.unfetched, c.indexed = ranges, true
}

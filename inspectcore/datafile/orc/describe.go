package orc

import (
	"context"
	"fmt"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// maxStripesDescribed bounds the requests: each stripe has a footer of its own.
const maxStripesDescribed = 16

// Describe adds what ORC records to a footer that has the leaves of
// [reader.Fields] and the splits. The first stripes get their columns.
func (r *reader) Describe(ctx context.Context, footer *api.Footer) error {
	footer.CreatedBy = strings.TrimSpace(nameOf(r.writer, "ORC Java", "ORC C++", "Presto", "Scritchley Go", "Trino", "cuDF") + " " + r.software)
	footer.Codec = nameOf(r.codec.kind, "NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD", "BROTLI")
	footer.Bytes, footer.FooterBytes = r.size, r.size-r.statistics.Offset
	leaves := r.root.leaves()
	for i, leaf := range leaves {
		footer.Columns[i].Stored = nameOf(uint64(leaf.kind), "BOOLEAN", "BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "STRING", "BINARY",
			"TIMESTAMP", "LIST", "MAP", "STRUCT", "UNION", "DECIMAL", "DATE", "VARCHAR", "CHAR", "TIMESTAMP_INSTANT", "GEOMETRY", "GEOGRAPHY")
	}
	stripes, err := parallel.Map(ctx, r.stripes[:min(len(r.stripes), maxStripesDescribed)], maxStripesDescribed, r.openStripe)
	if err != nil {
		return api.Damaged(r.file.Name, what, err)
	}
	for i, s := range stripes {
		statistics, err := r.statisticsOf(ctx, i)
		if err != nil {
			return api.Damaged(r.file.Name, what, err)
		}
		for _, leaf := range leaves {
			chunk := s.describeStreams(leaf)
			if chunk.Codec = footer.Codec; leaf.column < len(statistics) {
				s.describeValues(&chunk, leaf, statistics[leaf.column])
			}
			footer.RowGroups[i].Chunks = append(footer.RowGroups[i].Chunks, chunk)
		}
	}
	return nil
}

func nameOf(number uint64, names ...string) string {
	if number < uint64(len(names)) {
		return names[number]
	}
	return fmt.Sprint("number ", number)
}

func (s *stripe) describeStreams(n *node) api.ColumnChunk {
	length := func(kind uint64) int64 { return s.layout[streamKey{uint64(n.column), kind}].Length }
	chunk := api.ColumnChunk{UncompressedBytes: -1, Values: -1, PageIndex: length(streamRowIndex) > 0}
	for kind := range uint64(streamRowIndex) {
		chunk.Bytes += length(kind)
	}
	if n.column < len(s.encodings) {
		chunk.Encodings = []string{nameOf(s.encodings[n.column].kind, "DIRECT", "DICTIONARY", "DIRECT_V2", "DICTIONARY_V2")}
	}
	return chunk
}

// describeValues leaves out what is only good for pruning: the counts inside a
// list, which has more values than rows, and the widened bounds of timestamps.
func (s *stripe) describeValues(chunk *api.ColumnChunk, n *node, encoded []byte) {
	t := n.icebergType()
	if n.repeated || t == nil {
		return
	}
	stats := s.columnStats(n, t, encoded, s.info.rows)
	if chunk.Values = s.info.rows; stats.Nulls >= 0 {
		chunk.Nulls = &stats.Nulls
	}
	if stats.Lower != nil && n.kind != kindTimestamp && n.kind != kindInstant {
		chunk.Lower, chunk.Upper = new(values.Text(t, stats.Lower)), new(values.Text(t, stats.Upper))
	}
}

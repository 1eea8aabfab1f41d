package parquet

import (
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// maxChunksDescribed bounds a description of a very wide or long file.
const maxChunksDescribed = 20_000

// Footer describes the file without reading more of it. Reach it by asserting
// interface{ Footer() api.Footer } on the reader that Open returns.
func (r *reader) Footer() api.Footer {
	footer := api.Footer{CreatedBy: r.meta.CreatedBy, Bytes: r.size, FooterBytes: r.footerBytes, RowGroupCount: len(r.splits)}
	for _, leaf := range r.leaves {
		footer.Columns = append(footer.Columns, api.FooterColumn{
			Name: leaf.path, FieldID: leaf.id, Stored: leaf.storedType(), Type: values.TypeName(leaf.nearestType()),
		})
	}
	for i, split := range r.splits {
		footer.Rows += split.Rows
		described := i == 0 || (i+1)*len(r.leaves) <= maxChunksDescribed
		group := api.RowGroup{Offset: split.Offset, Bytes: split.Length, FirstRow: split.FirstRow, Rows: split.Rows}
		for c, leaf := range r.leaves {
			chunk := &r.meta.RowGroups[i].Columns[c]
			footer.Columns[c].Bytes += chunk.Meta.CompressedSize
			footer.Columns[c].UncompressedBytes += chunk.Meta.UncompressedSize
			if described {
				group.Chunks = append(group.Chunks, r.describeChunk(leaf, chunk))
			}
		}
		if described {
			footer.RowGroups = append(footer.RowGroups, group)
		}
	}
	return footer
}

func (r *reader) describeChunk(leaf *node, chunk *columnChunk) api.ColumnChunk {
	meta := &chunk.Meta
	described := api.ColumnChunk{
		Codec: meta.Codec.String(), Bytes: meta.CompressedSize, UncompressedBytes: meta.UncompressedSize,
		Values: meta.Values, PageIndex: chunk.ColumnIndexLength > 0,
	}
	for _, encoding := range meta.Encodings {
		described.Encodings = append(described.Encodings, encoding.String())
	}
	t := leaf.nearestType()
	if t == nil {
		return described
	}
	stats := r.chunkStats(&column{node: leaf, field: iceberg.NestedField{Type: t}, readType: t}, meta)
	if stats.Nulls >= 0 {
		described.Nulls = &stats.Nulls
	}
	if stats.Lower != nil {
		described.Lower, described.Upper = new(values.Text(t, stats.Lower)), new(values.Text(t, stats.Upper))
	}
	return described
}

package parquet

import (
	"math"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// chunkStats gives a leaf's statistics for the whole row group.
func (r *reader) chunkStats(c *column, meta *chunkMetadata) values.Stats {
	recorded := meta.Statistics
	stats := values.Unknown()
	stats.Values = meta.Values
	if c.node.def == 0 {
		stats.Nulls = 0
	} else if recorded.Nulls.Valid {
		stats.Nulls = recorded.Nulls.V
	}
	stats.Lower, stats.Upper = r.recordedBounds(c, recorded)
	return stats
}

// headerStats narrows a chunk's statistics by the header of the leaf's current page.
func (r *reader) headerStats(c *column, chunk values.Stats) values.Stats {
	_, header, _ := c.cursor.page.describe()
	if len(header.Max)+len(header.MaxValue) == 0 {
		return chunk
	}
	lower, upper := r.recordedBounds(c, statistics{SignedMin: header.Min, SignedMax: header.Max, Min: header.MinValue, Max: header.MaxValue})
	if lower != nil {
		chunk.Lower, chunk.Upper = lower, upper
	}
	return chunk
}

func (r *reader) recordedBounds(c *column, recorded statistics) (lower, upper any) {
	switch {
	case recorded.Min != nil && recorded.Max != nil && r.ordersByType(c.node):
		return c.bounds(recorded.Min, recorded.Max)
	case recorded.SignedMin != nil && recorded.SignedMax != nil && sortsSigned(c.node):
		return c.bounds(recorded.SignedMin, recorded.SignedMax)
	}
	return nil, nil
}

// sortsSigned reports whether the signed comparison of older writers is right.
func sortsSigned(leaf *node) bool {
	return !leaf.isBytes() && !leaf.isUnsigned() && leaf.physical() != format.Int96
}

// ordersByType reports whether a leaf's bounds follow the order of its type.
func (r *reader) ordersByType(leaf *node) bool {
	if leaf.leaf >= len(r.meta.ColumnOrders) {
		return sortsSigned(leaf)
	}
	switch leaf.logical.(type) {
	case *format.GeometryType, *format.GeographyType:
		return false
	case *format.DecimalType:
		// Before it took Arrow's name, parquet-cpp compared these bytes wrongly.
		if leaf.isBytes() && strings.HasPrefix(r.meta.CreatedBy, "parquet-cpp version") {
			return false
		}
	}
	order := r.meta.ColumnOrders[leaf.leaf]
	return (order.ByType.Valid || order.TotalFloat.Valid) && leaf.physical() != format.Int96
}

// bounds decodes a pair of bounds as the rows are decoded, into the table's
// type. Both are nil unless both can be trusted.
func (c *column) bounds(least, greatest []byte) (lower, upper any) {
	pair := newVector(c.node.width(), 2)
	if pair.width > 0 && (len(least) != pair.width || len(greatest) != pair.width) {
		return nil, nil
	}
	pair.append(least)
	pair.append(greatest)
	decoded, err := c.toArrow(pair, slots{count: 2})
	if err == nil {
		decoded, err = values.Promote(decoded, c.field.Type)
	}
	if err != nil {
		return nil, nil
	}
	lower, upper = values.At(decoded, 0), values.At(decoded, 1)
	switch c.field.Type.(type) {
	case iceberg.Float32Type:
		lower, upper = floatBounds(lower.(float32), upper.(float32))
	case iceberg.Float64Type:
		lower, upper = floatBounds(lower.(float64), upper.(float64))
	}
	if values.Compare(lower, upper) > 0 {
		return nil, nil
	}
	return lower, upper
}

// floatBounds drops bounds spoilt by NaN, and lets a zero stand for both zeros.
func floatBounds[T float32 | float64](lower, upper T) (any, any) {
	if math.IsNaN(float64(lower)) || math.IsNaN(float64(upper)) {
		return nil, nil
	}
	if lower == 0 {
		lower = T(math.Copysign(0, -1))
	}
	if upper == 0 {
		upper = 0
	}
	return lower, upper
}

// pageStats gives a leaf's statistics for one page of the given rows.
func (g *groupRead) pageStats(c *column, index *format.ColumnIndex, page int, rows int64) values.Stats {
	stats := values.Unknown()
	stats.Values = rows
	if page < len(index.NullCounts) && index.NullCounts[page] >= 0 {
		stats.Nulls = index.NullCounts[page]
	}
	// A null page goes by its count: some writers also flag pages without bounds.
	if !index.NullPages[page] && g.reader.ordersByType(c.node) {
		stats.Lower, stats.Upper = c.bounds(index.MinValues[page], index.MaxValues[page])
	}
	return stats
}

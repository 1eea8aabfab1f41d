package orc

import (
	"bytes"
	"context"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Field numbers of the Metadata and ColumnStatistics messages, and of the
// statistics of each type.
const (
	metadataStripes = 1
	stripeColumns   = 1

	statsValues    = 1
	statsInteger   = 2
	statsDouble    = 3
	statsString    = 4
	statsBoolean   = 5
	statsDecimal   = 6
	statsDate      = 7
	statsTimestamp = 9

	statsMinimum    = 1
	statsMaximum    = 2
	statsSum        = 3
	statsMinimumUTC = 3
	statsMaximumUTC = 4
	statsTrueCount  = 1
)

// The Java writer's versions that mended its statistics.
const (
	versionSoundBounds    = 1
	versionUTCTimestamps  = 6
	versionSoundDecimal64 = 7
)

// mayMatch asks the query's filter about a stripe's statistics.
func (r *reader) mayMatch(ctx context.Context, index int, query datafile.Query) (bool, error) {
	if query.MayMatch == nil {
		return true, nil
	}
	columns, err := r.statisticsOf(ctx, index)
	if err != nil || columns == nil {
		return true, err
	}
	known := map[int]values.Stats{}
	var collect func(parent *node, wanted []datafile.Column)
	collect = func(parent *node, wanted []datafile.Column) {
		for _, want := range wanted {
			n := parent.children[want.Index]
			if n.kind == kindStruct {
				collect(n, want.Children)
			}
			if n.column < len(columns) && slices.Contains(query.Filtered, want.Field.ID) {
				known[want.Field.ID] = r.columnStats(n, want.Field.Type, columns[n.column], r.stripes[index].rows)
			}
		}
	}
	collect(r.root, query.Columns)
	return query.MayMatch(func(id int) values.Stats {
		if stats, ok := known[id]; ok {
			return stats
		}
		return values.Unknown()
	}), nil
}

// statisticsOf returns a stripe's encoded statistics by column, or nil if the file has none.
func (r *reader) statisticsOf(ctx context.Context, index int) ([][]byte, error) {
	stripes, err := r.loadStripeStats(ctx)
	if err != nil || len(stripes) != len(r.stripes) {
		return nil, err
	}
	stripe, err := parseMessage(stripes[index])
	return stripe.repeated(stripeColumns), err
}

func (r *reader) loadStripeStats(ctx context.Context) ([][]byte, error) {
	r.statsLock.Lock()
	defer r.statsLock.Unlock()
	if r.stripeStats == nil && r.statistics.Length > 0 {
		m, err := r.readMessage(ctx, r.file, r.statistics)
		if err != nil {
			return nil, err
		}
		r.stripeStats = m.repeated(metadataStripes)
	}
	return r.stripeStats, nil
}

// columnStats gives what can be trusted of a column's statistics, in the table's type.
func (r *reader) columnStats(n *node, want iceberg.Type, encoded []byte, rows int64) values.Stats {
	stats := values.Unknown()
	m, err := parseMessage(encoded)
	if err != nil || !m.has(statsValues) || m.size(statsValues) > rows || !r.mended(versionSoundBounds) {
		return stats
	}
	stats.Values, stats.Nulls = rows, rows-m.size(statsValues)
	as := n.readAs(want)
	if as == nil || stats.Nulls == rows || n.holdsBytes() && !as.Equals(want) {
		return stats
	}
	lower, upper := r.bounds(n, as, m)
	if lower == nil || upper == nil {
		return stats
	}
	lower, lowerErr := values.PromoteValue(lower, as, want)
	upper, upperErr := values.PromoteValue(upper, as, want)
	if lowerErr == nil && upperErr == nil {
		stats.Lower, stats.Upper = lower, upper
	}
	return stats
}

func (r *reader) mended(version uint64) bool {
	return r.writer != writerJava || r.writerVersion >= version
}

func (r *reader) bounds(n *node, as iceberg.Type, column message) (lower, upper any) {
	pair := func(kind, minimum, maximum protowire.Number, bound func(f protoField, side int64) any) (any, any) {
		m, _ := parseMessage(column.bytes(kind)) // malformed statistics are no statistics
		low, hasLow := m.find(minimum)
		high, hasHigh := m.find(maximum)
		if !hasLow || !hasHigh {
			return nil, nil
		}
		return bound(low, -1), bound(high, +1)
	}
	narrow := func(f protoField, _ int64) any { return int32(protowire.DecodeZigZag(f.scalar)) }
	switch as.(type) {
	case iceberg.BooleanType:
		m, _ := parseMessage(column.bytes(statsBoolean))
		if counts := m.uints(statsTrueCount); len(counts) == 1 {
			return counts[0] == column.uint(statsValues), counts[0] > 0
		}
	case iceberg.Int32Type:
		return pair(statsInteger, statsMinimum, statsMaximum, narrow)
	case iceberg.DateType:
		return pair(statsDate, statsMinimum, statsMaximum, narrow)
	case iceberg.Int64Type, iceberg.TimeType:
		return pair(statsInteger, statsMinimum, statsMaximum, func(f protoField, _ int64) any { return protowire.DecodeZigZag(f.scalar) })
	case iceberg.Float32Type, iceberg.Float64Type:
		// Apache's writers lose the bounds of a row group that begins with NaN. Only the sum shows it.
		if m, _ := parseMessage(column.bytes(statsDouble)); math.IsNaN(math.Float64frombits(m.uint(statsSum))) {
			break
		}
		return pair(statsDouble, statsMinimum, statsMaximum, func(f protoField, side int64) any {
			return floatBound(math.Float64frombits(f.scalar), side, n.kind)
		})
	case iceberg.StringType:
		if n.kind == kindString || n.kind == kindVarchar {
			return pair(statsString, statsMinimum, statsMaximum, stringBound)
		}
	case iceberg.DecimalType:
		if r.mended(versionSoundDecimal64) {
			return pair(statsDecimal, statsMinimum, statsMaximum, func(f protoField, _ int64) any {
				if v, err := values.Parse(as, string(f.bytes)); err == nil {
					return v
				}
				return nil
			})
		}
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		if r.mended(versionUTCTimestamps) {
			return pair(statsTimestamp, statsMinimumUTC, statsMaximumUTC, func(f protoField, side int64) any {
				return timestampBound(protowire.DecodeZigZag(f.scalar), side, n.kind, values.ArrowType(as).(*arrow.TimestampType).Unit)
			})
		}
	}
	return nil, nil
}

// floatBound allows for writers that take the two zeros as equal, and that
// keep a NaN as the bound when it comes first.
func floatBound(v float64, side int64, k kind) any {
	switch {
	case math.IsNaN(v):
		return nil
	case v == 0:
		v = math.Copysign(0, float64(side))
	}
	if k == kindFloat {
		return float32(v)
	}
	return v
}

// stringBound distrusts a NUL, at which the C++ writer stops comparing, and
// the mark that Java leaves for bytes that are not UTF-8.
func stringBound(f protoField, _ int64) any {
	if bytes.IndexByte(f.bytes, 0) >= 0 || bytes.ContainsRune(f.bytes, utf8.RuneError) {
		return nil
	}
	return string(f.bytes)
}

// timestampBound widens a bound in milliseconds: by two seconds for the ways
// writers round, and by a day where they have converted from a local zone.
func timestampBound(millis, side int64, k kind, unit arrow.TimeUnit) any {
	margin := 2 * time.Second
	if k == kindTimestamp {
		margin = 24 * time.Hour
	}
	if v, ok := inUnit(millis/1000+side*int64(margin/time.Second), 0, unit); ok {
		return v
	}
	return nil
}

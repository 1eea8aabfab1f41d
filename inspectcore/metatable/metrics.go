package metatable

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// readableMetrics is the column that shows each primitive column's statistics
// under its name, with the bounds decoded.
type readableMetrics struct {
	column  column[entry]
	sources map[int]metricSource // by the id of each metric's field
}

type metricSource struct{ statistic, columnID int }

func newReadableMetrics(schema *iceberg.Schema, nextID int) *readableMetrics {
	var leaves []iceberg.NestedField
	walk(schema.Fields(), func(f iceberg.NestedField, name, _ string) {
		switch f.Type.(type) {
		case iceberg.NestedType, iceberg.VariantType:
		default:
			f.Name = name
			leaves = append(leaves, f)
		}
	})
	slices.SortStableFunc(leaves, func(a, b iceberg.NestedField) int { return strings.Compare(a.Name, b.Name) })

	m := &readableMetrics{sources: map[int]metricSource{}}
	perColumn := make(columns[entry], len(leaves))
	for i, leaf := range leaves {
		field := func(statistic int, name string, t iceberg.Type) iceberg.NestedField {
			nextID++
			m.sources[nextID] = metricSource{statistic, leaf.ID}
			return optional(nextID, name, t)
		}
		count := func(statistic int, name string, get func(entry) manifest.Counts) column[entry] {
			return numberColumn(field(statistic, name, long{}), func(e entry) (int64, bool) { return manifest.Find(get(e), leaf.ID) })
		}
		nextID++
		own := optional(nextID, leaf.Name, nil)
		perColumn[i] = structColumn(own, columns[entry]{
			count(manifest.FieldColumnSizes, "column_size", columnSizes),
			count(manifest.FieldValueCounts, "value_count", valueCounts),
			count(manifest.FieldNullCounts, "null_value_count", nullCounts),
			count(manifest.FieldNaNCounts, "nan_value_count", nanCounts),
			boundColumn(field(manifest.FieldLowerBounds, "lower_bound", leaf.Type), leaf.ID, lowerBounds),
			boundColumn(field(manifest.FieldUpperBounds, "upper_bound", leaf.Type), leaf.ID, upperBounds),
		})
	}
	m.column = structColumn(optional(nextID+1, "readable_metrics", nil), perColumn)
	return m
}

// addNeeds asks for just the statistics, of just the columns, that are shown.
func (m *readableMetrics) addNeeds(o *manifest.Options, needs map[int]bool) {
	for id := range needs {
		if source, ok := m.sources[id]; ok {
			o.Fields, o.StatsFor = append(o.Fields, source.statistic), append(o.StatsFor, source.columnID)
		}
	}
	slices.Sort(o.Fields)
	slices.Sort(o.StatsFor)
	o.Fields, o.StatsFor = slices.Compact(o.Fields), slices.Compact(o.StatsFor)
}

// boundColumn decodes bounds. One that cannot be a value of its type is null.
// The commonest types are read without boxing.
func boundColumn(f iceberg.NestedField, columnID int, get func(entry) manifest.Bounds) column[entry] {
	switch f.Type.(type) {
	case long, timestamp, iceberg.TimestampType:
		return numberColumn(f, func(e entry) (int64, bool) {
			encoded, _ := manifest.Find(get(e), columnID)
			if len(encoded) == 8 {
				return int64(binary.LittleEndian.Uint64(encoded)), true
			}
			v, ok := decodeBound(f.Type, encoded).(int64)
			return v, ok
		})
	case iceberg.Float64Type:
		return numberColumn(f, func(e entry) (float64, bool) {
			encoded, _ := manifest.Find(get(e), columnID)
			if len(encoded) == 8 {
				return math.Float64frombits(binary.LittleEndian.Uint64(encoded)), true
			}
			v, ok := decodeBound(f.Type, encoded).(float64)
			return v, ok
		})
	case text:
		return bytesColumn(f, func(e entry) ([]byte, bool) {
			encoded, ok := manifest.Find(get(e), columnID)
			if !utf8.Valid(encoded) { // truncated inside a character
				encoded = bytes.ToValidUTF8(encoded, []byte("\uFFFD"))
			}
			return encoded, ok
		})
	}
	return valueColumn(f, func(e entry) any {
		encoded, _ := manifest.Find(get(e), columnID)
		return decodeBound(f.Type, encoded)
	})
}

func decodeBound(t iceberg.Type, encoded []byte) any {
	if encoded == nil {
		return nil
	}
	v, err := values.FromBound(t, encoded)
	if err != nil || !fits(t, v) {
		return nil
	}
	return v
}

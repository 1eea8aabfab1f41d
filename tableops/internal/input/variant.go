package input

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// variantOf encodes what encoding/json decodes, and most other Go values.
func variantOf(v any) (_ any, err error) {
	encoded, ok := v.(variant.Value)
	if !ok {
		var builder variant.Builder
		if err = appendVariant(&builder, v); err == nil {
			encoded, err = builder.Build()
		}
	}
	if err != nil {
		return nil, api.Errorf(api.BadArgument, "it cannot be stored as a variant: %w", err)
	}
	return []any{encoded.Metadata().Bytes(), encoded.Bytes()}, nil
}

func appendVariant(b *variant.Builder, v any) error {
	start := b.Offset()
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil && v != "-0" {
			return b.AppendInt(n)
		}
		f, err := v.Float64()
		if err != nil {
			return err
		}
		// A whole number keeps the digits that neither a long nor a double can hold.
		if n, err := values.Parse(iceberg.DecimalTypeOf(38, 0), string(v)); err == nil &&
			!strings.ContainsAny(string(v), ".eE") && strconv.FormatFloat(f, 'f', -1, 64) != string(v) {
			return b.AppendDecimal16(0, n.(decimal128.Num))
		}
		return b.AppendFloat64(f)
	case []any:
		offsets := make([]int, len(v))
		for i, element := range v {
			offsets[i] = b.NextElement(start)
			if err := appendVariant(b, element); err != nil {
				return err
			}
		}
		return b.FinishArray(start, offsets)
	case map[string]any:
		fields := make([]variant.FieldEntry, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			fields = append(fields, b.NextField(start, key))
			if err := appendVariant(b, v[key]); err != nil {
				return err
			}
		}
		return b.FinishObject(start, fields)
	}
	return b.Append(v)
}

package session

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const (
	maxCellRunes  = 400
	maxBriefRunes = 120
	maxPathBytes  = 2048 // a path stays whole, since its cell opens the file
	maxCellBinary = 32
	maxMatchBytes = 2000 // a filter must fit in a link
)

func resultColumns(fields []iceberg.NestedField) []api.ResultColumn {
	columns := make([]api.ResultColumn, len(fields))
	for i, field := range fields {
		columns[i] = api.ResultColumn{
			Name: field.Name, Type: values.TypeName(field.Type), FieldID: field.ID,
			Numeric: isNumeric(field.Type), Nested: isNested(field.Type),
		}
	}
	return columns
}

func isNumeric(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DecimalType:
		return true
	}
	return false
}

func isNested(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.NestedType, iceberg.VariantType:
		return true
	}
	return false
}

// cell returns a value as one short line, or nil for null.
func cell(t iceberg.Type, v any, brief bool) *string {
	if v == nil {
		return nil
	}
	switch t.(type) {
	case iceberg.BinaryType, iceberg.FixedType:
		data := v.([]byte)
		digits := hex.EncodeToString(data[:min(len(data), maxCellBinary)])
		if len(data) > maxCellBinary {
			digits += "…"
		}
		return new(strings.TrimSpace(digits + " (" + api.Plural(len(data), "byte") + ")"))
	}
	text, room := values.Text(t, v), maxCellRunes
	if brief && isNested(t) {
		room = maxBriefRunes
	}
	if len(text) <= maxPathBytes && strings.Contains(text, "/") && !isNested(t) {
		return new(api.Printable(text))
	}
	for at := range text {
		if room--; room < 0 {
			text = text[:at] + "…"
			break
		}
	}
	return new(api.Printable(text))
}

func fullValue(field iceberg.NestedField, v any) api.Value {
	value := api.Value{Null: v == nil, Text: values.Text(field.Type, v), JSON: values.AppendJSON(nil, field.Type, v)}
	value.Match = match(field, value)
	var indented bytes.Buffer
	if v != nil && isNested(field.Type) && json.Indent(&indented, value.JSON, "", "  ") == nil {
		value.Text = indented.String()
	}
	return value
}

// match writes a test for the value, or "" where EXPR has none.
func match(field iceberg.NestedField, value api.Value) string {
	name := api.QuotePath(field.Name)
	_, isBoolean := field.Type.(iceberg.BooleanType)
	switch {
	case value.Null:
		return name + " IS NULL"
	case len(value.Text) > maxMatchBytes || isNested(field.Type):
		return ""
	case isBoolean, isNumeric(field.Type) && !strings.ContainsAny(value.Text, "NI"): // NaN and Infinity are quoted
		return name + " = " + value.Text
	}
	test := name + " = '" + strings.ReplaceAll(value.Text, "'", "''") + "'"
	if _, isString := field.Type.(iceberg.StringType); !isString {
		if _, err := expr.Compile(test, []iceberg.NestedField{field}, true); err != nil {
			return ""
		}
	}
	return test
}

package output

import (
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// writeCSV writes null as an empty field and the empty string as "".
// encoding/csv cannot tell the two apart, so the quoting is done here.
func writeCSV(w io.Writer, records array.RecordReader) error {
	fields := values.FieldsOf(records.Schema())
	var header []byte
	for i, field := range fields {
		if i > 0 {
			header = append(header, ',')
		}
		header = appendCSVField(header, EscapeFormula(field.Name))
	}
	return writeLines(w, records, append(header, '\n'), func(columns []arrow.Array) values.RowAppender {
		cells := make([]values.RowAppender, len(columns))
		for i, column := range columns {
			cells[i] = csvCells(fields[i].Type, column)
		}
		return func(buf []byte, row int) []byte {
			for i, column := range columns {
				if i > 0 {
					buf = append(buf, ',')
				}
				if column.IsValid(row) {
					buf = cells[i](buf, row)
				}
			}
			return buf
		}
	})
}

// csvCells writes a column's values, none of them null.
func csvCells(t iceberg.Type, column arrow.Array) values.RowAppender {
	switch a := column.(type) {
	case *array.Null:
		return func(buf []byte, _ int) []byte { return buf }
	case *array.String:
		return func(buf []byte, row int) []byte { return appendCSVField(buf, EscapeFormula(a.Value(row))) }
	case *array.Int64:
		return func(buf []byte, row int) []byte { return strconv.AppendInt(buf, a.Value(row), 10) }
	case *array.Float64:
		return func(buf []byte, row int) []byte { return values.AppendFloat(buf, a.Value(row)) }
	case *array.Binary:
		t = iceberg.BinaryType{} // geometry too, whose WKT would not read back as the same bytes
	case *array.Struct, *array.List, *array.Map:
	default: // their text needs no quotes
		return func(buf []byte, row int) []byte { return values.AppendText(buf, t, values.At(a, row)) }
	}
	return func(buf []byte, row int) []byte { return appendCSVField(buf, values.Text(t, values.At(column, row))) }
}

// needsQuotes includes semicolons and tabs, at which spreadsheets in some
// locales would start a new cell.
var needsQuotes = [256]bool{',': true, '"': true, '\r': true, '\n': true, ';': true, '\t': true}

func appendCSVField(buf []byte, text string) []byte {
	plain := text != "" && len(strings.TrimSpace(text)) == len(text)
	for i := 0; i < len(text) && plain; i++ {
		plain = !needsQuotes[text[i]]
	}
	if plain {
		return append(buf, text...)
	}
	buf = append(buf, '"')
	buf = append(buf, strings.ReplaceAll(text, `"`, `""`)...)
	return append(buf, '"')
}

// EscapeFormula puts an apostrophe before text that a spreadsheet would run as
// a formula. Text that only looks escaped gains one too, so UnescapeFormula
// always restores the original. CSV applies it to column names and to the
// values of string columns, and to nothing else.
func EscapeFormula(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
}

// UnescapeFormula undoes EscapeFormula, and leaves any other text alone.
func UnescapeFormula(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && startsFormula(rest) {
		return rest
	}
	return text
}

// startsFormula looks past spaces, which importers trim, and apostrophes.
// East Asian spreadsheets also accept the full-width signs.
func startsFormula(text string) bool {
	for _, r := range text {
		switch r {
		case '\'', ' ':
		case '=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠':
			return true
		default:
			return false
		}
	}
	return false
}

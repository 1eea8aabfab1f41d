package output

import (
	"bytes"
	"io"
	"slices"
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
		cells, dense := make([]values.RowAppender, len(columns)), make([]bool, len(columns))
		for i, column := range columns {
			cells[i], dense[i] = csvCells(fields[i].Type, column), column.NullN() == 0
		}
		return func(buf []byte, row int) []byte {
			for i, column := range columns {
				if i > 0 {
					buf = append(buf, ',')
				}
				if dense[i] || column.IsValid(row) {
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
		return csvStrings(a)
	case *array.Int32:
		return func(buf []byte, row int) []byte { return strconv.AppendInt(buf, int64(a.Value(row)), 10) }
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

// csvStrings searches the whole column at once for what needs quotes. Where
// there is none, only the ends of each value are left to look at.
func csvStrings(a *array.String) values.RowAppender {
	all := a.ValueBytes()
	plain := !slices.ContainsFunc([]byte(needsQuotes), func(c byte) bool { return bytes.IndexByte(all, c) >= 0 })
	ordinary := func(c byte) bool { return '0' <= c && c <= '9' || 'A' <= c && c <= 'z' }
	return func(buf []byte, row int) []byte {
		text := a.Value(row)
		if plain && text != "" && ordinary(text[0]) && ordinary(text[len(text)-1]) {
			return append(buf, text...)
		}
		return appendCSVField(buf, EscapeFormula(text))
	}
}

// needsQuotes includes semicolons and tabs, at which spreadsheets in some
// locales would start a new cell.
const needsQuotes = ",\"\r\n;\t"

func appendCSVField(buf []byte, text string) []byte {
	if text != "" && len(strings.TrimSpace(text)) == len(text) && !strings.ContainsAny(text, needsQuotes) {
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

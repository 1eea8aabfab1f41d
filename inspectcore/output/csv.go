package output

import (
	"io"
	"strings"
	"unicode/utf8"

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
	return writeLines(w, records, append(header, '\n'), func(columns []arrow.Array) values.RowAppender { return csvLines(fields, columns) })
}

func csvLines(fields []iceberg.NestedField, columns []arrow.Array) values.RowAppender {
	return func(buf []byte, row int) []byte {
		for i, column := range columns {
			if i > 0 {
				buf = append(buf, ',')
			}
			switch v := values.At(column, row).(type) {
			case nil:
			case string:
				buf = appendCSVField(buf, EscapeFormula(v))
			case []byte: // geometry too, whose WKT would not read back as the same bytes
				t := fields[i].Type
				if _, isUUID := t.(iceberg.UUIDType); !isUUID {
					t = iceberg.BinaryType{}
				}
				buf = appendCSVField(buf, values.Text(t, v))
			default:
				buf = appendCSVField(buf, values.Text(fields[i].Type, v))
			}
		}
		return buf
	}
}

// appendCSVField also quotes semicolons and tabs, at which spreadsheets in
// some locales would start a new cell.
func appendCSVField(buf []byte, text string) []byte {
	if text != "" && !strings.ContainsAny(text, ",\"\r\n;\t") && strings.TrimSpace(text) == text {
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
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "' "))
	return strings.ContainsRune("=+-@\t\r\n＝＋－＠", first)
}

package input

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
)

type csvReader struct {
	layout
	table   *Columns
	columns []*Column
	json    *jsonReader
	options Options
}

func readCSV(source Source, text io.Reader, options Options, yield func(Row, error) bool) error {
	in := bufio.NewReaderSize(text, sampleBytes)
	sample, err := in.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	r := &csvReader{table: options.columns(), options: options, json: newJSONReader(options)}
	if err := r.findHeader(sample); err != nil {
		return api.AsError(err).In(source.Name)
	}
	if err := r.bind(); err != nil {
		return source.Fault(r.line, err)
	}
	r.learnDecimalMark(sample)
	scanner := &csvScanner{in: in, separator: r.separator}
	for scanner.line < r.line-1 { // a title is not CSV, so its quotes mean nothing
		b, err := in.ReadByte()
		if err != nil {
			return err
		}
		scanner.endsLine(b, false)
	}
	for {
		cells, line, err := scanner.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil && (line == r.line || isBlank(cells)) {
			continue
		}
		row := Row{At: line}
		if err == nil {
			row.Values, err = r.row(cells)
		}
		if err != nil {
			return source.Fault(line, err)
		}
		if !yield(row, nil) {
			return nil
		}
	}
}

func isEmpty(c cell) bool { return strings.TrimSpace(c.text) == "" }

func filled(cells []cell) (n int) {
	for _, c := range cells {
		if !isEmpty(c) {
			n++
		}
	}
	return n
}

// isBlank reports a line of nothing, or of separators alone. A lone "" is a row.
func isBlank(cells []cell) bool {
	return filled(cells) == 0 && !slices.ContainsFunc(cells, func(c cell) bool { return c.quoted })
}

func (r *csvReader) row(cells []cell) ([]any, error) {
	width := len(r.header)
	for isEmpty(r.header[width-1]) {
		width--
	}
	if len(cells) < width || len(cells) > len(r.header) && filled(cells[len(r.header):]) > 0 {
		return nil, api.Errorf(api.BadArgument, "it has %s, but the header on line %d has %d", api.Plural(len(cells), "field"), r.line, width).
			Try("Put quotes around a value that holds %q, and remove any note below the rows.", string(r.separator))
	}
	row := r.table.newRow()
	for i, c := range cells[:min(len(cells), len(r.header))] {
		column := r.columns[i]
		if column == nil {
			if isEmpty(r.header[i]) && !isEmpty(c) && !r.options.IgnoreUnknown {
				return nil, api.Errorf(api.BadArgument, "field %d holds %q, but the header gives it no name", i+1, clip(c.text)).
					Try("Name the column, or pass --ignore-unknown to leave it out.")
			}
			continue
		}
		v, err := r.value(column.Field.Type, r.header[i], c)
		if err == nil {
			err = r.table.set(row, column, v)
		}
		if err != nil {
			return nil, InColumn(column.Name, err)
		}
	}
	return row, nil
}

// unpadded returns a string's text. Spaces around an unquoted one are layout on
// a side where the header has them too; otherwise only the user can say.
func (r *csvReader) unpadded(header, c cell) (string, error) {
	if c.quoted || r.options.Spaces == "keep" {
		return c.text, nil
	}
	const blanks = " \t"
	text := strings.Trim(c.text, blanks)
	if len(text) == len(c.text) || r.options.Spaces == "trim" {
		return text, nil
	}
	left, right := strings.TrimLeft(header.text, blanks) != header.text, strings.TrimRight(header.text, blanks) != header.text
	if rest := strings.TrimLeft(c.text, blanks); (left || rest == c.text) && (right || rest == text) || text == "" && right {
		return text, nil
	}
	return "", api.Errorf(api.Ambiguous, "%q has spaces around it, which may or may not belong to the value", clip(c.text)).
		Try("Pass --spaces trim or --spaces keep, or put the value in quotes.")
}

func (r *csvReader) value(t iceberg.Type, header, c cell) (any, error) {
	if !utf8.ValidString(c.text) {
		return nil, notText()
	}
	switch t.(type) {
	case iceberg.StringType:
		text, err := r.unpadded(header, c)
		if err != nil || text == "" && !c.quoted {
			return nil, err
		}
		return output.UnescapeFormula(text), nil
	case iceberg.BinaryType:
		if c.text == "" && c.quoted {
			return []byte{}, nil
		}
	}
	text := strings.TrimSpace(c.text)
	if text == "" || text == "NULL" || text == `\N` {
		return nil, nil // no value of these types is spelled so
	}
	switch t.(type) {
	case iceberg.NestedType, iceberg.VariantType:
		return r.json.parse(t, []byte(text))
	}
	return r.json.spelling.parse(t, text)
}

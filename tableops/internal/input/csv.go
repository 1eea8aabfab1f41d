package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
)

const (
	// sampleBytes of a file are searched for its header and its decimal mark.
	sampleBytes = 1 << 20
	// headerLines is how far down the header may be.
	headerLines = 100
)

// layout is how one CSV file is laid out.
type layout struct {
	separator byte
	line      int64 // the header's
	header    []cell
	known     int // how many of its names the table has
}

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

func scanSample(sample []byte, separator byte) *csvScanner {
	return &csvScanner{in: bufio.NewReader(bytes.NewReader(sample)), separator: separator}
}

// findHeader takes for the header the line and separator that give every key
// column and the most others; whatever stands above it is a title.
func (r *csvReader) findHeader(sample []byte) error {
	var first string
	var fullest [256]int // by separator, the most cells that a line so far has filled
	above := 0
	for line, rest := int64(1), sample; line <= headerLines && len(rest) > 0; line++ {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		if first == "" {
			first = strings.TrimSpace(string(rest[:end]))
		}
		for _, separator := range []byte(",;\t|") {
			cells, _, _ := scanSample(rest, separator).next()
			if known := r.countKnown(cells); known > r.known {
				r.layout, above = layout{separator, line, cells, known}, fullest[separator]
			}
			fullest[separator] = max(fullest[separator], filled(cells))
		}
		if r.known > 0 && r.known == filled(r.header) && r.known > 1 {
			break // a line further down, however like a header, is data
		}
		rest = bytes.TrimPrefix(bytes.TrimPrefix(rest[end:], []byte("\r")), []byte("\n"))
	}
	switch {
	case first == "":
		return api.Errorf(api.BadArgument, "the file is empty").Try("A CSV file needs at least a header line.")
	case r.known == 0 && (!utf8.ValidString(first) || strings.ContainsRune(first, 0)):
		return notText()
	case r.known == 0:
		return api.Errorf(api.BadArgument, "no header line names the key %s; the file begins %q", KeyNames(r.options.Key), clip(first)).
			Try("Start the file with a line of column names, separated by commas, semicolons or tabs.")
	case above >= max(3, filled(r.header)):
		return api.Errorf(api.Ambiguous, "the header is on line %d, and a line above it looks like a row, not a title", r.line).
			Try("Remove what stands above the header, or move the header to the top.")
	}
	return nil
}

// KeyNames lists key columns for a message.
func KeyNames(key []Column) string {
	names := make([]string, len(key))
	for i, column := range key {
		names[i] = column.Name
	}
	return strings.Join(names, ", ")
}

// countKnown returns how many cells name a column, or 0 if a key is not among them.
func (r *csvReader) countKnown(cells []cell) int {
	var paths [][]int
	for _, c := range cells {
		if found := r.table.loose[loose(output.UnescapeFormula(c.text))]; !isEmpty(c) {
			for _, n := range found {
				paths = append(paths, r.table.all[n].Path)
			}
		}
	}
	for _, key := range r.options.Key {
		if !slices.ContainsFunc(paths, func(path []int) bool { return slices.Equal(path, key.Path[:min(len(path), len(key.Path))]) }) {
			return 0
		}
	}
	return min(len(paths), filled(cells))
}

func (r *csvReader) bind() error {
	var names []string
	for _, c := range r.header {
		if !utf8.ValidString(c.text) {
			return notText()
		} else if !isEmpty(c) {
			names = append(names, output.UnescapeFormula(c.text))
		}
	}
	named, err := r.table.bind(names, r.options.IgnoreUnknown)
	if err != nil {
		return err
	}
	r.columns = make([]*Column, len(r.header))
	for i, c := range r.header {
		if !isEmpty(c) {
			r.columns[i], named = named[0], named[1:]
		}
	}
	return nil
}

// learnDecimalMark lets "0,5" on one line settle "1,250" on another.
func (r *csvReader) learnDecimalMark(sample []byte) {
	if r.options.DecimalMark != "" {
		return
	}
	const mostLines = 2000
	marks := map[string]bool{}
	for scanner := scanSample(sample, r.separator); scanner.line < mostLines; {
		cells, line, err := scanner.next()
		if _, more := scanner.in.Peek(1); err != nil || more != nil && len(sample) == sampleBytes {
			break // the sample may end in the middle of a number
		}
		for i, c := range cells[:min(len(cells), len(r.columns))] {
			if line > r.line && r.columns[i] != nil && isNumeric(r.columns[i].Field.Type) {
				marks[markOf(strings.TrimSpace(c.text))] = true
			}
		}
	}
	spelling := &r.json.spelling
	spelling.doubtPoint = r.separator == ';' || marks[","]
	if marks["."] != marks[","] {
		if spelling.mark = "."; marks[","] {
			spelling.mark = ","
		}
	}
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

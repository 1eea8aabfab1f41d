package input

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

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

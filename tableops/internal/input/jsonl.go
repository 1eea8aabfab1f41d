package input

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// lineCounter tells the line of an offset that the decoder has reached.
type lineCounter struct {
	in      io.Reader
	pending []byte // read, and not yet counted
	offset  int64  // of pending
	line    int64
}

func (l *lineCounter) Read(p []byte) (int, error) {
	if len(l.pending) > maxRecordBytes {
		return 0, recordTooLarge()
	}
	n, err := l.in.Read(p)
	l.pending = append(l.pending, p[:n]...)
	return n, err
}

func (l *lineCounter) from(offset int64) []byte {
	return l.pending[min(max(offset-l.offset, 0), int64(len(l.pending))):]
}

// lineAt returns the line of the first byte from offset on that is no blank or comma.
// Offsets may only grow.
func (l *lineCounter) lineAt(offset int64) int64 {
	rest := bytes.TrimLeft(l.from(offset), " \t\r\n,")
	passed := l.pending[:len(l.pending)-len(rest)]
	for i, b := range passed {
		if b == '\n' || b == '\r' && (i+1 == len(passed) || passed[i+1] != '\n') {
			l.line++
		}
	}
	l.pending, l.offset = rest, l.offset+int64(len(passed))
	return l.line
}

// readJSON reads objects one after another, on one line each or on several,
// and also when they are the elements of one array.
func readJSON(source Source, text io.Reader, options Options, yield func(Row, error) bool) error {
	lines := &lineCounter{in: text, line: 1}
	r, rowType := newJSONReader(options), &iceberg.StructType{FieldList: options.Fields}
	r.structs[rowType] = options.columns()
	r.reset(lines)
	at := lines.line
	readRow := func() error {
		kind := r.in.PeekKind()
		if at = lines.lineAt(r.in.InputOffset()); kind != '{' {
			raw, err := r.in.ReadValue()
			if err != nil {
				return err
			}
			return api.Errorf(api.BadArgument, "expected an object, not %s", clip(string(raw))).Try(oneObjectALine)
		}
		row, err := r.object(rowType)
		if err == nil && !yield(Row{at, row}, nil) {
			return io.EOF
		}
		return err
	}
	var err error
	if r.in.PeekKind() == '[' {
		err = r.within(readRow)
	}
	for err == nil {
		err = readRow()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if column, ok := errors.AsType[*columnError](err); ok {
		return source.Fault(at, InColumn(column.name, notJSON(column.err, lines)))
	}
	return source.Fault(at, notJSON(err, lines))
}

const oneObjectALine = "Put one JSON object on each line, and nothing else."

var notFinite = regexp.MustCompile(`^-?(NaN|Infinity)`)

// notJSON explains a fault of syntax, and returns any other as it is.
func notJSON(err error, lines *lineCounter) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return api.Errorf(api.BadArgument, "the JSON is cut short").Try("Check that the file is whole.")
	}
	line, _, _ := bytes.Cut(lines.pending, []byte("\n"))
	rest := lines.from(syntax.ByteOffset)
	if culprit, size := utf8.DecodeRune(rest); culprit == 0 || culprit == utf8.RuneError && size == 1 {
		return notText()
	} else if word := notFinite.Find(rest); word != nil { // as Python writes them
		return api.Errorf(api.BadArgument, "JSON has no %s", word).Try("Put it in quotes, or write null for no value.")
	}
	return api.Errorf(api.BadArgument, "%q is not JSON: %v", clip(string(bytes.TrimSpace(line))), syntax.Err).Try(oneObjectALine)
}

package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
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

// lineAt returns the line of the first byte from offset on that is not blank.
// Offsets may only grow.
func (l *lineCounter) lineAt(offset int64) int64 {
	rest := bytes.TrimLeft(l.pending[min(max(offset-l.offset, 0), int64(len(l.pending))):], " \t\r\n")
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
	decoder := json.NewDecoder(lines)
	reader, rowType := newJSONReader(options), &iceberg.StructType{FieldList: options.Fields}
	reader.structs[rowType] = options.columns()
	inArray := false
	if decoder.More() {
		if inArray = bytes.HasPrefix(bytes.TrimLeft(lines.pending, " \t\r\n"), []byte("[")); inArray {
			_, _ = decoder.Token()
		}
	}
	for {
		var object json.RawMessage
		var err error
		if inArray && !decoder.More() {
			if _, err = decoder.Token(); err == nil {
				inArray = false
				continue
			} else if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
		} else if err = decoder.Decode(&object); errors.Is(err, io.EOF) && !inArray {
			return nil
		}
		row := Row{At: lines.lineAt(decoder.InputOffset() - int64(len(object)))}
		switch {
		case err != nil:
			err = notJSON(err, lines.pending)
		case !utf8.Valid(object):
			err = notText()
		case object[0] != '{':
			err = api.Errorf(api.BadArgument, "expected an object, not %s", clip(string(object))).Try(oneObjectALine)
		default:
			row.Values, err = reader.object(rowType, object)
		}
		if err != nil {
			return source.Fault(row.At, err)
		}
		if !yield(row, nil) {
			return nil
		}
	}
}

const oneObjectALine = "Put one JSON object on each line, and nothing else."

func notJSON(err error, rest []byte) error {
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax {
		if bytes.IndexByte(line, 0) >= 0 {
			return notText()
		}
		return api.Errorf(api.BadArgument, "%q is not JSON: %w", clip(string(bytes.TrimSpace(line))), err).Try(oneObjectALine)
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return api.Errorf(api.BadArgument, "the JSON is cut short").Try("Check that the file is whole.")
	}
	return err
}

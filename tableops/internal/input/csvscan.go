package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/bergscope/bergscope/inspectcore/api"
)

type cell struct {
	text   string
	quoted bool
}

// csvScanner splits CSV into cells. encoding/csv will not do: it hides whether
// a cell was quoted, which tells "" from null, and drops a quoted CR before LF.
type csvScanner struct {
	in        *bufio.Reader
	separator byte
	line      int64 // lines passed so far
	text      []byte
}

// next returns a record and its first line, or io.EOF.
func (s *csvScanner) next() (cells []cell, line int64, err error) {
	line = s.line + 1
	if _, err := s.in.Peek(1); err != nil {
		return nil, line, err
	}
	for size, last := 0, false; !last; {
		var c cell
		if c, last, err = s.cell(); err != nil {
			return nil, line, err
		}
		const cellOverhead = 64
		if size += len(c.text) + cellOverhead; size > maxRecordBytes {
			return nil, line, recordTooLarge()
		}
		cells = append(cells, c)
	}
	return cells, line, nil
}

func (s *csvScanner) cell() (c cell, last bool, err error) {
	s.text = s.text[:0]
	for blank := true; ; {
		b, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) || err == nil && s.endsLine(b, false):
			return cell{string(s.text), c.quoted}, true, nil
		case err != nil:
			return c, false, err
		case b == s.separator:
			return cell{string(s.text), c.quoted}, false, nil
		case c.quoted && b == ' ':
		case c.quoted:
			return c, false, api.Errorf(api.BadArgument, "text follows the closing quote of %q", clip(string(s.text))).
				Try(`Write a quote inside a quoted field as "".`)
		case b == '"' && blank:
			s.text, c.quoted = s.text[:0], true
			if err := s.quoted(); err != nil {
				return c, false, err
			}
		case len(s.text) > maxRecordBytes:
			return c, false, recordTooLarge()
		default:
			s.text, blank = append(s.text, b), blank && b == ' '
		}
	}
}

// endsLine counts a line at LF, CRLF or CR. Inside quotes it leaves the LF of a CRLF unread.
func (s *csvScanner) endsLine(b byte, quoted bool) bool {
	if b != '\n' && b != '\r' {
		return false
	}
	if b == '\r' && s.comesNext('\n') {
		if quoted {
			return false
		}
		_, _ = s.in.Discard(1)
	}
	s.line++
	return true
}

func (s *csvScanner) comesNext(b byte) bool {
	next, _ := s.in.Peek(1)
	return bytes.IndexByte(next, b) == 0
}

func (s *csvScanner) quoted() error {
	for len(s.text) <= maxRecordBytes {
		b, err := s.in.ReadByte()
		if errors.Is(err, io.EOF) {
			return api.Errorf(api.BadArgument, "a quote is opened and never closed").Try("Close it, or check that the file is whole.")
		} else if err != nil {
			return err
		}
		if b == '"' {
			if !s.comesNext('"') {
				return nil
			}
			_, _ = s.in.Discard(1)
		}
		s.endsLine(b, true)
		s.text = append(s.text, b)
	}
	return recordTooLarge()
}

package session

import (
	"context"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/parallel"
)

const pieceBytes = 256 << 10

type encoder func(io.Writer, array.RecordReader) error

func (s *Session) encoder(format string) encoder {
	switch {
	case format != output.Parquet:
		return func(w io.Writer, records array.RecordReader) error { return output.Write(w, format, records) }
	case s.options.WriteParquet == nil:
		return func(io.Writer, array.RecordReader) error { return s.lack("Parquet") }
	}
	return s.options.WriteParquet
}

// stream is a result on its way out as a file. It runs one piece ahead of its
// reader, so memory stays flat.
type stream struct {
	work
	launch sync.Once
	run    func()
	pieces chan piece

	reading sync.Mutex
	offset  int64 // of the next piece
	ended   bool
}

type piece struct {
	data []byte
	last bool
	err  error
}

func newStream(parent context.Context, start starter, encode encoder) *stream {
	s := &stream{pieces: make(chan piece)}
	s.begin(parent)
	s.run = func() {
		// The last piece travels with the news that it is the last, which saves a round trip.
		w := &pieceWriter{stream: s}
		err := func() (err error) {
			defer parallel.Recover(&err)
			records, err := start(s.ctx)
			if err != nil {
				return err
			}
			return encode(w, records)
		}()
		_ = s.offer(piece{w.pending, true, err}) // fails only when nobody is reading
	}
	return s
}

func (s *stream) offer(p piece) error {
	select {
	case s.pieces <- p:
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

type pieceWriter struct {
	stream  *stream
	pending []byte
}

func (w *pieceWriter) Write(data []byte) (int, error) {
	if w.pending = append(w.pending, data...); len(w.pending) < pieceBytes {
		return len(data), nil
	}
	full := w.pending
	w.pending = make([]byte, 0, pieceBytes+pieceBytes/2)
	return len(data), w.stream.offer(piece{data: full})
}

// read returns the next piece from offset. After the engine was changed the
// reader is ahead of the stream, which skips what has been had: a request
// gives the same bytes each time.
func (s *stream) read(ctx context.Context, offset int64) (data []byte, more bool, err error) {
	s.launch.Do(func() { go s.run() })
	s.reading.Lock()
	defer s.reading.Unlock()
	for !s.ended && offset >= s.offset {
		select {
		case p := <-s.pieces:
			skip := offset - s.offset
			s.offset, s.ended = s.offset+int64(len(p.data)), p.last
			if p.err != nil {
				return nil, false, p.err
			}
			if s.offset > offset || s.offset == offset && p.last {
				return p.data[skip:], !p.last, nil
			}
		case <-s.ctx.Done():
			return nil, false, s.ctx.Err()
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
	return nil, false, api.Errorf(api.Invalid, "the records cannot be read from byte %d", offset).Try("Start again.")
}

package session

import (
	"context"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/parallel"
)

const pieceBytes = 256 << 10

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

func newStream(parent context.Context, start starter, format string) *stream {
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
			return output.Write(w, format, records)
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

// read returns the next piece. offset is how much the reader has had, which
// keeps a restarted engine from sending the beginning again.
func (s *stream) read(ctx context.Context, offset int64) (data []byte, more bool, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.ended || offset != s.offset {
		return nil, false, api.Errorf(api.Unavailable, "the engine was restarted while these records were read").Try("Start again.")
	}
	s.launch.Do(func() { go s.run() })
	select {
	case p := <-s.pieces:
		s.offset, s.ended = s.offset+int64(len(p.data)), p.last
		if p.err != nil {
			return nil, false, p.err
		}
		return p.data, !p.last, nil
	case <-s.ctx.Done():
		return nil, false, s.ctx.Err()
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
}

package parquet

import (
	"context"
	"errors"

	"github.com/bergscope/bergscope/inspectcore/store"
)

var errShortChunk = errors.New("the column's pages end before its rows do")

// stream gives the wanted bytes of a column chunk in order. It fetches them a
// window at a time, and each window is twice the last, up to a limit.
type stream struct {
	reader    *reader
	unfetched []store.Range
	fetched   [][]byte
	window    int64
	maxWindow int64
}

func (s *stream) done() bool { return len(s.fetched) == 0 && len(s.unfetched) == 0 }

// claim takes the ranges of the next n bytes out of those still to be fetched.
func (s *stream) claim(n int64) []store.Range {
	var ranges []store.Range
	for n > 0 && len(s.unfetched) > 0 {
		next := &s.unfetched[0]
		length := min(n, next.Length)
		ranges = append(ranges, store.Range{Offset: next.Offset, Length: length})
		next.Offset, next.Length, n = next.Offset+length, next.Length-length, n-length
		if next.Length == 0 {
			s.unfetched = s.unfetched[1:]
		}
	}
	return ranges
}

// peek returns the next bytes: at least n, unless the stream ends first.
func (s *stream) peek(ctx context.Context, n int) ([]byte, error) {
	have := 0
	for _, part := range s.fetched {
		if have += len(part); have >= n {
			break
		}
	}
	if have < n && len(s.unfetched) > 0 {
		parts, err := s.reader.fetch(ctx, s.claim(max(int64(n-have), s.window)))
		if err != nil {
			return nil, err
		}
		s.window = min(2*s.window, s.maxWindow)
		s.fetched = append(s.fetched, parts...)
		return s.peek(ctx, n)
	}
	if len(s.fetched) == 0 {
		return nil, nil
	}
	if n = min(n, have); len(s.fetched[0]) < n {
		joined := make([]byte, 0, n)
		for len(joined) < n {
			part := s.fetched[0][:min(len(s.fetched[0]), n-len(joined))]
			joined = append(joined, part...)
			s.discard(len(part))
		}
		s.fetched = append([][]byte{joined}, s.fetched...)
	}
	return s.fetched[0], nil
}

// discard drops n of the bytes that peek returned.
func (s *stream) discard(n int) {
	if s.fetched[0] = s.fetched[0][n:]; len(s.fetched[0]) == 0 {
		s.fetched[0], s.fetched = nil, s.fetched[1:]
	}
}

func (s *stream) take(ctx context.Context, n int) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	data, err := s.peek(ctx, n)
	if err != nil {
		return nil, err
	}
	if len(data) < n {
		return nil, errShortChunk
	}
	s.discard(n)
	return data[:n], nil
}

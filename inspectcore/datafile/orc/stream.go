package orc

import (
	"encoding/binary"
	"errors"

	"github.com/bergscope/bergscope/inspectcore/store"
)

var errShortStream = errors.New("a stream ends before its values do")

// stream yields the decompressed bytes of one stream. After a failure, which
// its stripe keeps, it yields zeros or nothing.
type stream struct {
	stripe    *stripe
	length    int64
	unfetched store.Range
	stored    []byte // fetched, not yet decompressed
	plain     []byte // decompressed, not yet read
	block     []byte // the memory behind plain
	joined    []byte // the memory behind a take that spans chunks
}

// takeStored returns the next n bytes as they are in the file.
func (s *stream) takeStored(n int) []byte {
	if need := int64(n - len(s.stored)); need > s.unfetched.Length {
		s.stripe.fail(errShortStream)
	} else if need > 0 {
		s.stripe.refill(s, need)
	}
	if s.stripe.err != nil {
		return nil
	}
	taken := s.stored[:n]
	s.stored = s.stored[n:]
	return taken
}

// advance makes plain non-empty, and reports whether it could.
func (s *stream) advance() bool {
	for len(s.plain) == 0 && s.stripe.err == nil {
		if s.stripe.codec.kind == codecNone {
			s.plain = s.takeStored(max(1, len(s.stored)))
			continue
		}
		header := s.takeStored(chunkHeaderSize)
		if header == nil {
			break
		}
		length, plain := chunkHeader(header)
		if s.plain = s.takeStored(length); plain || s.stripe.err != nil {
			continue
		}
		var err error
		if s.block, err = s.stripe.codec.appendChunk(s.block[:0], s.plain); err != nil {
			s.stripe.fail(err)
		}
		s.plain = s.block
	}
	return s.stripe.err == nil
}

func (s *stream) byte() byte {
	if len(s.plain) == 0 && !s.advance() {
		return 0
	}
	b := s.plain[0]
	s.plain = s.plain[1:]
	return b
}

func (s *stream) uvarint() uint64 {
	var v uint64
	for i := range binary.MaxVarintLen64 {
		b := s.byte()
		v |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			return v
		}
	}
	s.stripe.fail(errors.New("an integer is longer than 64 bits"))
	return 0
}

// appendBytes grows dst only as bytes really arrive, so n needs no trust.
func (s *stream) appendBytes(dst []byte, n int) []byte {
	for n > 0 && s.advance() {
		step := min(n, len(s.plain))
		dst = append(dst, s.plain[:step]...)
		s.plain, n = s.plain[step:], n-step
	}
	return dst
}

// take returns n bytes that are good until the next read, or fewer on failure.
func (s *stream) take(n int) []byte {
	if n <= len(s.plain) {
		taken := s.plain[:n]
		s.plain = s.plain[n:]
		return taken
	}
	s.joined = s.appendBytes(s.joined[:0], n)
	return s.joined
}

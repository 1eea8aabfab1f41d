package orc

import (
	"context"
	"errors"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/store"
)

// Field numbers of the StripeFooter, Stream and ColumnEncoding messages.
const (
	stripeStreams   = 1
	stripeEncodings = 2
	stripeTimezone  = 3

	streamKind   = 1
	streamColumn = 2
	streamLength = 3

	encodingKind           = 1
	encodingDictionarySize = 2
)

// The kinds of stream. Those before the row index hold values.
const (
	streamPresent    = 0
	streamData       = 1
	streamLengths    = 2
	streamDictionary = 3
	streamSecondary  = 5
	streamRowIndex   = 6
)

const (
	fetchBudget = 32 << 20 // stored bytes of one stripe that are fetched at once
	minWindow   = 64 << 10
)

type streamKey struct{ column, kind uint64 }

type encoding struct {
	kind           uint64 // direct, dictionary, and the same two with RLE v2
	dictionarySize int64
}

func (e encoding) hasDictionary() bool { return e.kind&1 != 0 }
func (e encoding) isV2() bool          { return e.kind&2 != 0 }

// stripe is one read of one stripe. It fetches for all its streams together,
// and keeps the first failure of any, after which they yield nothing.
type stripe struct {
	ctx context.Context
	*reader
	info      stripeInfo
	layout    map[streamKey]store.Range
	encodings []encoding
	timezone  string

	open  []*stream
	share float64 // the part of each stream that the next fetch brings
	err   error

	elements, text allowance // of the batch being read
}

func (r *reader) openStripe(ctx context.Context, info stripeInfo) (*stripe, error) {
	end := info.offset + info.indexLength + info.dataLength
	footer, err := r.readMessage(ctx, r.file, store.Range{Offset: end, Length: info.footerLength})
	if err != nil {
		return nil, err
	}
	s := &stripe{ctx: ctx, reader: r, info: info, layout: map[streamKey]store.Range{}, timezone: string(footer.bytes(stripeTimezone))}
	offset := info.offset
	for _, encoded := range footer.repeated(stripeStreams) {
		m, err := parseMessage(encoded)
		if err != nil {
			return nil, err
		}
		length := m.size(streamLength)
		s.layout[streamKey{m.uint(streamColumn), m.uint(streamKind)}] = store.Range{Offset: offset, Length: length}
		if offset += length; offset > end {
			return nil, errors.New("a stream is longer than its stripe")
		}
	}
	for _, encoded := range footer.repeated(stripeEncodings) {
		m, err := parseMessage(encoded)
		if err != nil {
			return nil, err
		}
		e := encoding{m.uint(encodingKind), m.size(encodingDictionarySize)}
		if e.kind > 3 {
			return nil, errors.New("a column has an unknown encoding")
		}
		s.encodings = append(s.encodings, e)
	}
	return s, nil
}

func (s *stripe) startBatch() {
	s.elements = allowance{limit: maxBatchValues, unit: "list elements and dictionary entries"}
	s.text = allowance{limit: maxBatchBytes, unit: "bytes"}
}

func (s *stripe) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// stream opens one of a column's streams. Writers leave out empty ones.
func (s *stripe) stream(n *node, kind uint64) *stream {
	at := s.layout[streamKey{uint64(n.column), kind}]
	opened := &stream{stripe: s, unfetched: at, length: at.Length}
	s.open = append(s.open, opened)
	return opened
}

func (s *stripe) storedBytes() int64 {
	var total int64
	for _, opened := range s.open {
		total += opened.length
	}
	return total
}

// planFetches sizes the first fetch for about limit rows, or for all if it is 0.
func (s *stripe) planFetches(limit int64) {
	s.share = s.largestShare()
	if limit > 0 {
		s.share = min(s.share, float64(limit)/float64(s.info.rows))
	}
}

func (s *stripe) largestShare() float64 { return min(1, fetchBudget/float64(s.storedBytes()+1)) }

// refill gives the starved stream at least need more bytes. The other streams
// drain at about the same pace, so those that are low join the same round trip.
func (s *stripe) refill(starved *stream, need int64) {
	var low []*stream
	var ranges []store.Range
	for _, opened := range s.open {
		window := max(minWindow, int64(s.share*float64(opened.length))+1)
		if opened == starved {
			window = max(window, need)
		} else if opened.unfetched.Length == 0 || int64(len(opened.stored)) > window/2 {
			continue
		}
		low = append(low, opened)
		ranges = append(ranges, store.Range{Offset: opened.unfetched.Offset, Length: min(window, opened.unfetched.Length)})
	}
	parts, err := s.file.ReadRanges(s.ctx, ranges)
	if err != nil {
		s.fail(err)
		return
	}
	for i, opened := range low {
		if len(opened.stored) > 0 {
			parts[i] = slices.Concat(opened.stored, parts[i])
		}
		opened.stored = parts[i]
		opened.unfetched.Offset += ranges[i].Length
		opened.unfetched.Length -= ranges[i].Length
	}
	s.share = min(s.share*8, s.largestShare())
}

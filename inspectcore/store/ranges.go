package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/parallel"
)

const (
	// A gap this small costs less to fetch than a request of its own.
	maxGap = 64 << 10
	// Requests are merged no further than this, so that several can run at once.
	maxMerged     = 8 << 20
	rangeRequests = 6
)

// Range is a run of bytes in a file.
type Range struct{ Offset, Length int64 }

// End returns the offset just past the range.
func (r Range) End() int64 { return r.Offset + r.Length }

// ReadRanges returns the bytes of each range. Neighbours share a request, and
// requests run concurrently.
func (f *File) ReadRanges(ctx context.Context, ranges []Range) ([][]byte, error) {
	for _, r := range ranges {
		if r.Offset < 0 || r.Length < 0 || r.End() < 0 {
			return nil, f.cutShort(r.Offset, r.Length)
		}
	}
	requests, requestOf := planRequests(ranges)
	replies, err := parallel.Map(ctx, requests, rangeRequests, func(ctx context.Context, r Range) ([]byte, error) {
		return f.ReadRange(ctx, r.Offset, r.Length)
	})
	if err != nil {
		return nil, err
	}
	parts := make([][]byte, len(ranges))
	for i, r := range ranges {
		parts[i] = replies[requestOf[i]][r.Offset-requests[requestOf[i]].Offset:][:r.Length:r.Length]
	}
	return parts, nil
}

// planRequests merges neighbouring ranges, and tells which request holds each.
func planRequests(ranges []Range) (requests []Range, requestOf []int) {
	order := make([]int, len(ranges))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ranges[a].Offset, ranges[b].Offset) })
	requestOf = make([]int, len(ranges))
	for _, i := range order {
		r, last := ranges[i], len(requests)-1
		if last >= 0 && r.Offset-requests[last].End() <= maxGap && r.End()-requests[last].Offset <= maxMerged {
			requests[last].Length = max(requests[last].Length, r.End()-requests[last].Offset)
		} else {
			requests = append(requests, r)
		}
		requestOf[i] = len(requests) - 1
	}
	return requests, requestOf
}

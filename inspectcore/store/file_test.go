package store

import (
	"bytes"
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// host serves one object in the ways that real hosts differ.
type host struct {
	data                   []byte
	hideSize, ignoreRanges bool
	failures               atomic.Int32
}

func (h *host) Read(_ context.Context, _ string, offset, length int64) (Chunk, error) {
	if h.failures.Add(-1) >= 0 {
		return Chunk{}, api.Errorf(api.Unavailable, "slow down")
	}
	size := int64(len(h.data))
	if h.ignoreRanges {
		return Chunk{Data: h.data, Size: size, Whole: true}, nil
	}
	data := h.data[min(offset, size):]
	if length >= 0 {
		data = data[:min(length, int64(len(data)))]
	}
	if h.hideSize {
		size = -1
	}
	return Chunk{Data: data, Size: size}, nil
}

func TestReadsAreRightWhateverTheSizeHint(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	content := make([]byte, 400_000)
	for i := range content {
		content[i] = byte(r.Uint32())
	}
	for range 2000 {
		h := &host{data: content[:r.IntN(1<<r.IntN(19))], hideSize: r.IntN(2) == 0, ignoreRanges: r.IntN(5) == 0}
		size, n := int64(len(h.data)), 1+r.Int64N(20_000)
		hint := []int64{size, 0, -5, size + 1, size / 2, size + n, r.Int64N(1 << 40)}[r.IntN(7)]
		s := New(h)
		data, gotSize, err := s.File("f", hint).Tail(t.Context(), n)
		if err != nil || gotSize != size || !bytes.Equal(data, h.data[max(size-n, 0):]) {
			t.Fatalf("the last %d of %d bytes, hinted as %d: got %d of %d, %v", n, size, hint, len(data), gotSize, err)
		}
		if requests := s.Traffic().Requests; hint == size && requests != 1 {
			t.Fatalf("a right hint took %d requests", requests)
		}
		ranges := make([]Range, r.IntN(6))
		for i := range ranges {
			ranges[i].Offset = r.Int64N(size + 1)
			ranges[i].Length = r.Int64N(min(size-ranges[i].Offset, 3000) + 1)
		}
		parts, err := s.File("f", hint).ReadRanges(t.Context(), ranges)
		for i, want := range ranges {
			if err != nil || !bytes.Equal(parts[i], h.data[want.Offset:want.End()]) {
				t.Fatalf("range %v of %d bytes is wrong: %v", want, size, err)
			}
		}
		if _, err := New(h).File("f", hint).ReadRange(t.Context(), size-min(size, 3), 4); api.CodeOf(err) != api.Corrupt {
			t.Fatalf("a range past the end gave %v", err)
		}
	}
}

func TestNeighboursShareARequest(t *testing.T) {
	s := New(&host{data: make([]byte, 1<<20)})
	if _, err := s.File("f", 0).ReadRanges(t.Context(), []Range{{900_000, 10}, {0, 10}, {1000, 10}}); err != nil {
		t.Fatal(err)
	}
	if got, want := s.Traffic(), (api.Traffic{Requests: 2, Bytes: 1020}); got != want {
		t.Errorf("traffic is %+v; want %+v", got, want)
	}
}

func TestAFileIsFetchedOnceUntilItIsEvicted(t *testing.T) {
	s := New(&host{data: make([]byte, 1000)})
	s.cache = newCache(2500)
	var readers sync.WaitGroup
	for _, path := range []string{"a", "a", "b", "a", "b"} {
		readers.Go(func() { _, _ = s.File(path, 0).ReadAll(t.Context()) })
	}
	if readers.Wait(); s.Traffic().Requests != 2 {
		t.Errorf("two files took %d requests", s.Traffic().Requests)
	}
	for _, path := range []string{"c", "d", "a"} {
		_, _ = s.File(path, 0).ReadAll(t.Context())
	}
	if s.Traffic().Requests != 5 || s.cache.used > 2500 {
		t.Errorf("after %d requests the cache holds %d bytes", s.Traffic().Requests, s.cache.used)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &host{data: []byte("abc")}
		h.failures.Store(attempts - 1)
		if data, err := New(h).File("f", 0).ReadAll(t.Context()); string(data) != "abc" {
			t.Errorf("got %q, %v", data, err)
		}
		h.failures.Store(attempts)
		if _, err := New(h).File("f", 0).ReadAll(t.Context()); api.CodeOf(err) != api.Unavailable || api.AsError(err).File != "f" {
			t.Errorf("a lasting fault gave %v", err)
		}
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	// The bubble's clock starts in the year 2000. A pause past the limit is not waited for.
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "Sat, 01 Jan 2000 00:00:20 GMT": 20 * time.Second, "soon": 0, "-5": 0, "600": -1} {
		synctest.Test(t, func(t *testing.T) {
			start, waited, tries := time.Now(), time.Duration(-1), 0
			_, err := Retry(t.Context(), func() (bool, error) {
				if tries++; tries == 1 {
					return false, Busy("slow down", header).In("f")
				}
				waited = time.Since(start)
				return true, nil
			})
			if waited < want || waited > want+2*firstBackoff || want < 0 && (tries > 1 || api.AsError(err).Next != "Try again in 10m0s, as it asks.") {
				t.Errorf("Retry-After: %s gives a wait of %s, and %v", header, waited, err)
			}
		})
	}
}

func TestUnder(t *testing.T) {
	for path, want := range map[string]bool{
		"s3://b/orders": true, "s3://b/orders/a..b": true,
		"s3://b/orders-private/x": false, "s3://b/orders/../x": false, `s3://b/orders/a\..\..\x`: false, "s3://b": false,
	} {
		if _, got := Under(path, "s3://b/orders/"); got != want {
			t.Errorf("Under(%q) = %v", path, got)
		}
	}
}

func TestURLEscapesALiteralPath(t *testing.T) {
	const path, want = "https://h:1/t/ts=10%3A00/a b+c?#.avro", "https://h:1/t/ts=10%253A00/a%20b%2Bc%3F%23.avro"
	if back, query := Literal(want + "?sig=1"); URL(path) != want || back != path || query != "sig=1" {
		t.Errorf("URL gives %s, and Literal %s and %s", URL(path), back, query)
	}
}

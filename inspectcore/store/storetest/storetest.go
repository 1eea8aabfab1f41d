// Package storetest is the conformance suite of every store.Driver.
package storetest

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Files returns what the store must hold, by literal key. Put them there by
// other means than the driver under test.
func Files() map[string][]byte {
	large := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(large) // never fails
	files := map[string][]byte{"large.bin": large, "empty": {}, "digits": []byte("0123456789")}
	// Each has its own content, so reading one for another is caught.
	for _, key := range []string{
		"odd/ts=10%3A00/f", "odd/ts=10:00/f", "odd/a+b/f", "odd/a b/f", "odd/a%20b/f", "odd/100%/f",
		"odd/q?x#y&z/f", "odd/größe=日本/f", "odd/p=a%2Fb/f", "odd/plain", "odd/s=wait.../f",
	} {
		files[key] = []byte("in " + key)
	}
	return files
}

// Run checks a driver whose store holds [Files] beneath root. Listing is
// checked if the driver lists.
func Run(t *testing.T, driver store.Driver, root string) {
	s := suite{driver, root, Files()}
	t.Run("whole files and odd keys", s.wholeFiles)
	t.Run("ranges", s.ranges)
	t.Run("missing file", s.missing)
	t.Run("cancellation", s.cancellation)
	t.Run("concurrent reads", s.concurrent)
	t.Run("wrong size hints", s.tails)
	t.Run("listing", s.listing)
}

type suite struct {
	driver store.Driver
	root   string
	files  map[string][]byte
}

func (s suite) expect(ctx context.Context, t *testing.T, key string, offset, length int64) {
	t.Helper()
	whole := s.files[key]
	size := int64(len(whole))
	want := whole[min(offset, size):]
	if length >= 0 {
		want = want[:min(length, int64(len(want)))]
	}
	chunk, err := s.driver.Read(ctx, store.Join(s.root, key), offset, length)
	if chunk.Whole {
		want = whole
	}
	switch {
	case err != nil:
		t.Errorf("Read(%q, %d, %d): %v", key, offset, length, err)
	case !bytes.Equal(chunk.Data, want):
		t.Errorf("Read(%q, %d, %d) = %.40q (%d bytes), want %.40q (%d)", key, offset, length, chunk.Data, len(chunk.Data), want, len(want))
	case chunk.Size != size && chunk.Size != -1:
		t.Errorf("Read(%q, %d, %d) gives the size %d, want %d or -1", key, offset, length, chunk.Size, size)
	}
}

func (s suite) wholeFiles(t *testing.T) {
	for key := range s.files {
		s.expect(t.Context(), t, key, 0, -1)
	}
}

func (s suite) ranges(t *testing.T) {
	for _, r := range [][2]int64{{0, 1}, {3, 4}, {9, 1}, {0, 10}, {4, -1}, {0, 0}, {5, 0}, {8, 100}, {0, 1 << 20}, {10, 5}, {99, 5}, {10, -1}} {
		s.expect(t.Context(), t, "digits", r[0], r[1])
	}
	s.expect(t.Context(), t, "empty", 0, 1024)
	s.expect(t.Context(), t, "large.bin", 123_456, 100_000)
	s.expect(t.Context(), t, "odd/ts=10%3A00/f", 3, 5)
}

func (s suite) missing(t *testing.T) {
	for _, key := range []string{"absent", "no/such/folder", "digits/beneath"} {
		path := store.Join(s.root, key)
		_, err := s.driver.Read(t.Context(), path, 0, 10)
		if e := api.AsError(err); e == nil || e.Code != api.NotFound || e.File != path {
			t.Errorf("Read(%q) = %v (%s), want a not_found that names the file", key, err, api.CodeOf(err))
		}
	}
}

func (s suite) cancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.driver.Read(ctx, store.Join(s.root, "large.bin"), 0, -1); api.CodeOf(err) != api.Canceled {
		t.Errorf("a canceled Read = %v (%s), want canceled", err, api.CodeOf(err))
	}
	s.expect(t.Context(), t, "digits", 0, -1)
}

func (s suite) concurrent(t *testing.T) {
	var offsets []int64
	for i := range int64(32) {
		offsets = append(offsets, i*9001)
	}
	if _, err := parallel.Map(t.Context(), offsets, 16, func(ctx context.Context, offset int64) (bool, error) {
		s.expect(ctx, t, "large.bin", offset, 5000)
		return true, nil
	}); err != nil {
		t.Error(err)
	}
}

func (s suite) tails(t *testing.T) {
	whole := s.files["large.bin"]
	for _, hint := range []int64{0, 7, int64(len(whole)), 10_000_000} {
		data, size, err := store.New(s.driver).File(store.Join(s.root, "large.bin"), hint).Tail(t.Context(), 100)
		if err != nil || size != int64(len(whole)) || !bytes.HasSuffix(whole, data) || len(data) < 100 {
			t.Errorf("Tail with the hint %d = %d bytes of %d, %v", hint, len(data), size, err)
		}
	}
}

func (s suite) listing(t *testing.T) {
	list := func(dir string) (string, error) {
		entries, err := store.New(s.driver).List(t.Context(), dir)
		var names []string
		for _, entry := range entries {
			if names = append(names, entry.Name); entry.Dir {
				names[len(names)-1] += "/"
			}
		}
		slices.Sort(names)
		return strings.Join(names, "|"), err
	}
	if _, err := list(s.root); api.CodeOf(err) == api.Unsupported {
		return
	}
	for dir, want := range map[string]string{
		"":                "digits|empty|large.bin|odd/",
		"/odd":            "100%/|a b/|a%20b/|a+b/|größe=日本/|p=a%2Fb/|plain|q?x#y&z/|s=wait.../|ts=10%3A00/|ts=10:00/",
		"/odd/ts=10%3A00": "f",
		"/odd/s=wait...":  "f",
		"/odd/a+b/":       "f",
		"/od":             "", // a prefix of a name is no folder
		"/absent":         "",
	} {
		if got, err := list(s.root + dir); got != want || err != nil && (want != "" || api.CodeOf(err) != api.NotFound) {
			t.Errorf("List(%q) = %q, %v; want %q", dir, got, err, want)
		}
	}
}

package remote

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// expiringStore signs URLs that say when they end, and claims that they last for claimed.
type expiringStore struct {
	life, claimed    time.Duration
	batches, refused int
}

func (s *expiringStore) sign(_ context.Context, paths []string) (api.SignReply, error) {
	s.batches++
	reply := api.SignReply{ValidMs: s.claimed.Milliseconds()}
	for _, path := range paths {
		reply.Files = append(reply.Files, api.SignedFile{URL: fmt.Sprint(path, "?Expires=", time.Now().Add(s.life).Unix())})
	}
	return reply, nil
}

func (s *expiringStore) fetch(_ context.Context, request Request) (Response, error) {
	if ends, _ := Expiry(request.URL); time.Now().After(ends) {
		s.refused++
		return Response{Status: 403, Body: []byte("<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>")}, nil
	}
	path, _, _ := strings.Cut(request.URL, "?")
	return Response{Status: 200, Body: []byte(path)}, nil
}

func TestALongScanOutlivesItsURLs(t *testing.T) {
	for name, claimed := range map[string]time.Duration{"a true expiry": 10 * time.Minute, "a false one": 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &expiringStore{life: 10 * time.Minute, claimed: claimed}
				driver := Signed(s.fetch, s.sign)
				paths := make([]string, 3000)
				for n := range paths {
					paths[n] = strconv.Itoa(n)
				}
				driver.Prepare(t.Context(), paths)
				for _, path := range paths {
					if chunk, err := driver.Read(t.Context(), path, 0, -1); err != nil || string(chunk.Data) != path {
						t.Fatalf("file %s is %q, %v", path, chunk.Data, err)
					}
					time.Sleep(time.Second)
				}
				if s.batches > 15 || (s.refused == 0) != (claimed == s.life) {
					t.Errorf("it signed %d batches, and was refused %d times", s.batches, s.refused)
				}
			})
		})
	}
}

func TestAURLThatIsAlwaysExpiredFailsWithoutItsSignature(t *testing.T) {
	s := &expiringStore{life: -time.Hour, claimed: time.Hour}
	_, err := Signed(s.fetch, s.sign).Read(t.Context(), "a.parquet", 0, -1)
	if api.CodeOf(err) != api.Expired || api.AsError(err).File != "a.parquet" || strings.Contains(err.Error(), "Expires=") || s.batches != 2 {
		t.Errorf("after %d batches: %v", s.batches, err)
	}
}

func TestADroppedConnectionCostsNoSignatures(t *testing.T) {
	s, drops := &expiringStore{life: time.Hour, claimed: time.Hour}, 1
	driver := Signed(func(ctx context.Context, request Request) (Response, error) {
		if drops--; drops >= 0 {
			return Response{}, api.Errorf(api.Unavailable, "dropped")
		}
		return s.fetch(ctx, request)
	}, s.sign)
	if _, err := driver.Read(t.Context(), "a", 0, -1); err != nil || s.batches != 1 {
		t.Errorf("after %d batches: %v", s.batches, err)
	}
}

func TestSigningEndsWithItsLastReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &expiringStore{life: time.Hour, claimed: time.Hour}
		var calls, ended atomic.Int32
		driver := Signed(s.fetch, func(ctx context.Context, paths []string) (api.SignReply, error) {
			if calls.Add(1) > 1 {
				return s.sign(ctx, paths)
			}
			<-ctx.Done()
			ended.Add(1)
			return api.SignReply{}, ctx.Err()
		})
		var cancels []context.CancelFunc
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			cancels = append(cancels, cancel)
			go func() { _, _ = driver.Read(ctx, "a", 0, -1) }()
		}
		for left, cancel := range cancels {
			synctest.Wait()
			cancel()
			if synctest.Wait(); int(ended.Load()) != left {
				t.Errorf("once %d of 2 readers have left, %d calls have ended", left+1, ended.Load())
			}
		}
		if _, err := driver.Read(t.Context(), "a", 0, -1); err != nil {
			t.Errorf("a later read gives %v", err)
		}
	})
}

func TestExpiry(t *testing.T) {
	want := time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)
	for _, query := range []string{
		"X-Amz-Date=20300101T230000Z&X-Amz-Expires=3600", "X-Goog-Date=20300101T000000Z&X-Goog-Expires=86400", "Expires=1893542400",
		"se=2030-01-02T00%3A00%3A00Z", "se=2030-01-02T00%3A00%3A00.0000000Z", "se=2030-01-02T01%3A00%2B01%3A00", "se=2030-01-02",
	} {
		if got, ok := Expiry("https://host/f?" + query); !ok || !got.Equal(want) {
			t.Errorf("%s ends at %s", query, got)
		}
	}
}

package share

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
)

const (
	folder       = "s3://lake/t"
	metadataFile = folder + "/metadata/v1.metadata.json"
)

func sample(files int, expires time.Time) Grant {
	grant := Grant{MetadataFile: metadataFile, URLs: map[string]string{metadataFile: "https://store.test/m?sig=secret"}}
	grant.Expires, grant.Snapshot = expires.UTC().Truncate(time.Second), "7"
	for n := range files {
		grant.URLs[fmt.Sprintf("%s/data/ts=10%%3A00 é+/%d.parquet", folder, n)] = fmt.Sprintf("https://store.test/%d?a=b&sig=%x", n, sha256.Sum256([]byte{byte(n)}))
	}
	return grant
}

func pack(t testing.TB, grant Grant) string {
	t.Helper()
	packed, err := grant.Pack()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

// hosting answers every request alike.
func hosting(status int, body string) remote.Fetcher {
	return func(context.Context, remote.Request) (remote.Response, error) {
		return remote.Response{Status: status, Body: []byte(body)}, nil
	}
}

func load(ctx context.Context, text string, fetch remote.Fetcher) (Grant, error) {
	link, err := ParseLink(text)
	if err != nil {
		return Grant{}, err
	}
	return link.Load(ctx, fetch)
}

func TestAGrantSurvivesALinkAndAFile(t *testing.T) {
	want := sample(50, time.Now().Add(time.Hour))
	packed := pack(t, want)
	for _, share := range []string{packed, "1.json", "shares/a.json", "https://store.test/a%3Fsig%3Db"} {
		got, err := load(t.Context(), "https://page.test/b/#table=t&share="+share, hosting(200, string(File(packed))))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("share=%.30s gives %+v, %v", share, got.Grant, err)
		}
	}
}

func TestALinkThatIsCutOrChangedAnywhereIsDamaged(t *testing.T) {
	want := sample(3, time.Now().Add(time.Hour))
	packed := pack(t, want)
	for at := 1; at < len(packed); at++ {
		if _, err := load(t.Context(), "https://page.test/#share="+packed[:at], nil); api.CodeOf(err) != api.Invalid {
			t.Errorf("cut to %d of %d characters: %v", at, len(packed), err)
		}
		// Some bits are padding, and change nothing.
		if got, err := Unpack(packed[:at] + "Q" + packed[at+1:]); api.CodeOf(err) != api.Invalid && !reflect.DeepEqual(got, want) {
			t.Errorf("changed at %d: %+v, %v", at, got, err)
		}
	}
}

func TestSharesThatCannotOpenSayWhy(t *testing.T) {
	expired := pack(t, sample(0, time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)))
	for _, tc := range []struct {
		share string
		fetch remote.Fetcher
		want  string
	}{
		{expired, nil, "this link has expired: it ended at 2001-02-03 04:05:06 UTC"},
		{"2.anything", nil, "format version 2"},
		{"a.json", hosting(200, string(File(expired))), "this link has expired"},
		{"a.json", hosting(200, `{"format":"bergscope-share","version":2,"grant":{}}`), "format version 2"},
		{"a.json", hosting(200, `{"other":1}`), "https://page.test/a.json: not a Bergscope share file"},
		{"a.json", hosting(404, ""), "https://page.test/a.json: this link's share file is not there"},
		{"a.json%3FExpires%3D1000", hosting(403, ""), "this link has expired"},
		{"file:///a.json", nil, "damaged"},
	} {
		_, err := load(t.Context(), "https://page.test/#share="+tc.share, tc.fetch)
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("share=%.30s: %v; want %q", tc.share, err, tc.want)
		}
	}
}

func TestAFileOutsideTheGrantIsNamedAndNotFetched(t *testing.T) {
	for _, tc := range []struct {
		path     string
		withRows bool
		want     string
	}{
		{"/data/a.parquet", false, "--with-rows"},
		{"/data/a.avro", false, "--with-rows"},
		{"/data/a.parquet", true, "data files of snapshot 7 only"},
		{"/metadata/snap-8.avro", true, "manifests of snapshot 7 only"},
		{"/metadata/a.stats", true, "no statistics files"},
	} {
		grant := sample(0, time.Now().Add(time.Hour))
		grant.WithRows = tc.withRows
		_, err := grant.Driver(nil).Read(t.Context(), folder+tc.path, 0, -1)
		if api.CodeOf(err) != api.NotGranted || api.AsError(err).File != folder+tc.path || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: %v; want %q", tc.path, err, tc.want)
		}
	}
}

func FuzzShareLinkAndFile(f *testing.F) {
	packed := pack(f, sample(2, time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)))
	f.Add("https://page.test/#table=t&view=rows&share="+packed, "")
	f.Add("https://page.test/a/index.html#share=b.json", string(File(packed)))
	f.Add("http://[::1]:80#share=https://store.test/b%3FExpires%3D1", `{"format":"bergscope-share","version":1,"grant":"1."}`)
	f.Fuzz(func(t *testing.T, link, file string) {
		grant, err := load(t.Context(), link, hosting(200, file))
		if api.CodeOf(err) == api.Internal {
			t.Fatalf("an unexplained failure: %v", err)
		}
		if err == nil {
			checkUsable(t, grant)
		}
	})
}

// FuzzGrant reaches past the checksum, which stops nearly every change to a link.
func FuzzGrant(f *testing.F) {
	f.Add(`{"expires":"2999-01-01T00:00:00Z","snapshot":"7","withRows":true,"metadataFile":"s3://a/m","allow":["s3://b"],"urls":{"s3://a/m":"https://a/m?s"}}`)
	f.Fuzz(func(t *testing.T, plain string) {
		grant, err := Unpack(deflate([]byte(plain)))
		if err == nil {
			checkUsable(t, grant)
		} else if api.CodeOf(err) != api.Invalid {
			t.Fatal(err)
		}
	})
}

func checkUsable(t *testing.T, grant Grant) {
	grant.Expires = time.Time{} // JSON reads some times that it will not write
	if again, err := Unpack(pack(t, grant)); err != nil || !reflect.DeepEqual(again.URLs, grant.URLs) {
		t.Fatalf("%+v packs as %+v, %v", grant, again, err)
	}
	driver := grant.Driver(func(_ context.Context, request remote.Request) (remote.Response, error) {
		if !strings.HasPrefix(strings.ToLower(request.URL), "http") {
			t.Fatalf("it fetches %q", request.URL)
		}
		return remote.Response{Status: 200}, nil
	})
	for path := range grant.URLs {
		if _, err := driver.Read(t.Context(), path, 0, -1); err != nil && api.CodeOf(err) != api.NotGranted {
			t.Fatal(err)
		}
	}
}

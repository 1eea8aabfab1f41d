package storage_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/store/storetest"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server/storage"
)

func TestDisk(t *testing.T) {
	dir := testservices.Folder(t, storetest.Files())
	scope := storage.New(nil).Within(dir)
	storetest.Run(t, scope, dir)
	t.Run("file URL", func(t *testing.T) { storetest.Run(t, scope, "file://"+dir) })
	t.Run("fs.FS", func(t *testing.T) { storetest.Run(t, store.FS(os.DirFS(dir), dir), dir) })
	uploads(t, scope, dir)
	if _, err := scope.Sign(t.Context(), []string{filepath.Join(dir, "digits")}, time.Hour); api.CodeOf(err) != api.Unsupported {
		t.Errorf("Sign = %v, want unsupported", err)
	}
}

func TestWebHost(t *testing.T) {
	files := http.FileServer(http.Dir(testservices.Folder(t, storetest.Files())))
	for name, handler := range map[string]http.HandlerFunc{
		"with ranges": files.ServeHTTP,
		"without": func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del("Range")
			files.ServeHTTP(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			host := httptest.NewServer(handler)
			defer host.Close()
			storetest.Run(t, storage.New(nil).Within(host.URL), host.URL)
		})
	}
}

func TestS3(t *testing.T) {
	s3 := testservices.S3(t)
	scope, root := conform(t, &s3.Store)
	t.Run("s3a", func(t *testing.T) { storetest.Run(t, scope, strings.Replace(root, "s3:", "s3a:", 1)) })
	t.Run("expiry", func(t *testing.T) { expires(t, scope, root) })
	t.Run("long listing", func(t *testing.T) {
		for i := range 25 {
			s3.Put(t, "t/many/"+strconv.Itoa(i), nil)
		}
		seen := map[string]bool{}
		for entry, err := range scope.Entries(t.Context(), root+"/many", 4) {
			if err != nil || seen[entry.Name] {
				t.Fatalf("%v: %v", entry, err)
			}
			seen[entry.Name] = true
		}
		if len(seen) != 25 {
			t.Errorf("listed %d files in pages of 4, want 25", len(seen))
		}
	})
	t.Run("a missing bucket is named as the cause", func(t *testing.T) {
		const table = "s3://absent/t"
		_, err := source.Open(t.Context(), storage.New(nil).Within(table), table, source.Options{})
		testservices.WantError(t, err, api.NotFound, "the bucket absent does not exist")
	})
	t.Run("wrong secret", func(t *testing.T) {
		_, err := storage.New(storage.Properties{"s3.access-key-id": testservices.AccessKey, "s3.secret-access-key": "wrong"}).
			Within(root).Read(t.Context(), root+"/digits", 0, -1)
		testservices.WantError(t, err, api.AccessDenied, "does not accept the credentials")
	})
	t.Run("no credentials", func(t *testing.T) {
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		_, err := storage.New(nil).Within(root).Read(t.Context(), root+"/digits", 0, -1)
		testservices.WantError(t, err, api.NoCredentials, "AWS_PROFILE")
	})
}

func TestAzure(t *testing.T) {
	azure := testservices.Azure(t)
	scope, root := conform(t, &azure.Store)
	t.Run("expiry", func(t *testing.T) { expires(t, scope, root) })
	abfss := "abfss://lake@" + testservices.AzureAccount + ".dfs.core.windows.net/t"
	t.Run("abfss", func(t *testing.T) { storetest.Run(t, storage.New(nil).Within(abfss), abfss) })
	t.Run("a vended SAS token reads, and is not handed on", func(t *testing.T) {
		host := testservices.AzureAccount + ".dfs.core.windows.net"
		token := azure.ContainerSAS(t)
		vended := storage.New(nil).With(storage.Properties{
			"adls.sas-token." + host: token, "adls.connection-string." + host: azure.Endpoint,
		}, nil).Within(abfss)
		storetest.Run(t, vended, abfss)
		_, err := vended.Sign(t.Context(), []string{abfss + "/digits"}, time.Hour)
		testservices.WantError(t, err, api.Unsupported, "SAS token")
	})
}

func TestGCS(t *testing.T) {
	gcs := testservices.GCS(t)
	scope, root := conform(t, &gcs.Store)
	t.Run("signature", func(t *testing.T) {
		signed, err := scope.Sign(t.Context(), []string{root + "/odd/ts=10%3A00/f", root + "/odd/a+b/f"}, 30*24*time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		for _, each := range signed.URLs {
			u, _ := url.Parse(each)
			if err := gcs.Verify(u); err != nil {
				t.Errorf("%s: %v", each, err)
			}
		}
		lasts(t, signed, 7*24*time.Hour)
	})
	t.Run("no key", func(t *testing.T) {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "")
		_, err := storage.New(nil).Within(root).Sign(t.Context(), []string{root + "/digits"}, time.Hour)
		testservices.WantError(t, err, api.Unsupported, "service account")
	})
}

// conform runs the suite on a bucket, directly and by presigned URL.
func conform(t *testing.T, service *testservices.Store) (*storage.Scope, string) {
	service.Setenv(t)
	for key, data := range storetest.Files() {
		service.Put(t, "t/"+key, data)
	}
	root, stores := service.Root+"/t", storage.New(nil)
	scope := stores.Within(root)
	storetest.Run(t, scope, root)
	t.Run("presigned", func(t *testing.T) {
		storetest.Run(t, remote.Granted{Fetch: stores.Fetcher(), Expires: time.Now().Add(time.Hour), URL: func(path string) (string, error) {
			signed, err := scope.Sign(t.Context(), []string{path}, time.Hour)
			if err != nil {
				return "", err
			}
			return signed.URLs[0], nil
		}}, root)
	})
	uploads(t, stores.Within(service.Root), service.Root)
	absent := strings.Replace(root, "lake", "no-such-bucket", 1)
	if entries, err := stores.Within(absent).List(t.Context(), absent); len(entries) > 0 || err != nil && api.CodeOf(err) != api.NotFound {
		t.Errorf("List of a missing bucket = %v, %v", entries, err)
	}
	return scope, root
}

func uploads(t *testing.T, scope *storage.Scope, dir string) {
	t.Run("upload never overwrites", func(t *testing.T) {
		location := dir + "/new/share 10%3A00.json"
		if err := scope.Upload(t.Context(), location, []byte("first")); err != nil {
			t.Fatal(err)
		}
		testservices.WantError(t, scope.Upload(t.Context(), location, []byte("second")), api.Conflict, "exists")
		if chunk, err := scope.Read(t.Context(), location, 0, -1); string(chunk.Data) != "first" {
			t.Errorf("Read = %q, %v", chunk.Data, err)
		}
		if err := scope.Delete(t.Context(), location); err != nil {
			t.Fatal(err)
		}
		_, err := scope.Read(t.Context(), location, 0, -1)
		testservices.WantError(t, err, api.NotFound, location)
	})
}

func expires(t *testing.T, scope *storage.Scope, root string) {
	signed, err := scope.Sign(t.Context(), []string{root + "/digits"}, time.Second)
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Until(signed.Expires) + 1100*time.Millisecond)
	response, err := http.Get(signed.URLs[0])
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("after the stated expiry the store answers %s", response.Status)
	}
}

// lasts checks the stated expiry, and that the URL's own is no earlier.
func lasts(t *testing.T, signed storage.Signed, want time.Duration) {
	t.Helper()
	if left := time.Until(signed.Expires); left > want || left < want-30*time.Second {
		t.Errorf("the URLs are said to last %s, want %s", left, want)
	}
	if own, ok := remote.Expiry(signed.URLs[0]); !ok || own.Before(signed.Expires) || own.Sub(signed.Expires) > 30*time.Second {
		t.Errorf("the URL ends at %s, but is said to end at %s", own, signed.Expires)
	}
}

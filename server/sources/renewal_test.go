package sources

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bergscope/bergscope/internal/testservices"
)

func TestALongCommandRenewsVendedCredentials(t *testing.T) {
	const file = "s3://lake/t/metadata/v1.metadata.json"
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("X-Amz-Security-Token"))
	}))
	defer bucket.Close()
	testservices.Setenv(t, testservices.AWSEnv(bucket.URL))
	var loads atomic.Int64
	ends := time.Now().Add(4 * time.Minute)
	catalog := testservices.NewProxy(t, (&testservices.RESTCatalog{Tables: map[string]string{"db|t": file}, Vended: func() map[string]any {
		return map[string]any{"config": map[string]string{
			"s3.access-key-id": "TABLE", "s3.secret-access-key": testservices.Secret,
			"s3.session-token": strconv.FormatInt(loads.Add(1), 10), "s3.session-token-expires-at-ms": strconv.FormatInt(ends.UnixMilli(), 10),
		}}
	}}).Start(t).URL)
	place, err := Find(t.Context(), "db.t", Options{Catalog: catalog.URL})
	if err != nil {
		t.Fatal(err)
	}
	wantSession := func(want string) {
		t.Helper()
		if chunk, err := place.Driver().Read(t.Context(), file, 0, -1); string(chunk.Data) != want {
			t.Errorf("the store saw session %q, %v; want %s", chunk.Data, err, want)
		}
	}
	if wantSession("1"); !place.renewal.due.Before(ends) {
		t.Errorf("credentials that end at %s are renewed at %s", ends, place.renewal.due)
	}
	place.renewal.due = time.Time{}
	wantSession("2")
	wantSession("2")
	catalog.Set(testservices.Answer(http.StatusNotFound, "Gone"))
	place.renewal.due = time.Time{}
	wantSession("2")
}

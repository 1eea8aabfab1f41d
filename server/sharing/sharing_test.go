package sharing

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server/sources"
)

func TestWhatALinkSays(t *testing.T) {
	table := testenv.CorpusTable(t, "pglake-spark-ddl-test")
	files := http.StripPrefix("/lake/t", http.FileServer(http.Dir(table.Dir)))
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("Origin") {
		case "https://page.test":
			w.Header().Set("Access-Control-Allow-Origin", "https://page.test")
		case "https://denied.test":
			w.WriteHeader(http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	defer store.Close()
	soon := time.Now().Add(time.Hour).UTC().Truncate(time.Second)

	for _, tc := range []struct {
		name    string
		env     []string
		options Options
		life    time.Duration // 0 for a refusal
		want    string        // in the link, the notes or the error
	}{
		{name: "the page's folder", options: Options{Page: "https://page.test/a", Expires: "2d"}, life: 48 * time.Hour, want: "https://page.test/a/#table=s3://lake/t&"},
		{name: "a time is pinned", options: Options{View: api.Link{Selector: api.Selector{AsOf: "2024-10-21T12:25:24"}}}, life: 24 * time.Hour,
			want: "view=timeline&snapshot=" + table.Snapshots[1].ID + "&schema=1&share=1."},
		{name: "no time travel", options: Options{View: api.Link{View: api.ViewScan, Name: "history"}}, life: 24 * time.Hour, want: "view=scan&name=history&share="},
		{name: "rows not granted", options: Options{View: api.Link{View: api.ViewRows}}, life: 24 * time.Hour, want: "the rows view will say that it needs rows"},
		{name: "the store's longest", options: Options{Expires: "30d"}, life: 7 * 24 * time.Hour, want: "sooner than asked"},
		{name: "credentials that end", env: []string{"AWS_SESSION_TOKEN=t", "AWS_CREDENTIAL_EXPIRATION=" + soon.Format(time.RFC3339)}, life: time.Hour, want: "sooner than asked"},
		{name: "credentials that may end", env: []string{"AWS_SESSION_TOKEN=t", "AWS_CREDENTIAL_EXPIRATION="}, life: 24 * time.Hour, want: "temporary credentials"},
		{name: "no CORS rule", options: Options{Page: "https://other.test/"}, life: 24 * time.Hour, want: `"AllowedOrigins": ["https://other.test"]`},
		{name: "a refusing store", options: Options{Page: "https://denied.test/"}, want: "refuses presigned URLs"},
		{name: "not a time", options: Options{Expires: "tomorrow"}, want: "30m, 24h or 7d"},
		{name: "days after hours", options: Options{Expires: "1h1d"}, want: "30m, 24h or 7d"},
		{name: "not a page", options: Options{Page: "page.test"}, want: "not an http or https URL"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			testservices.Setenv(t, append(testservices.AWSEnv(store.URL), tc.env...))
			opened, err := sources.Open(t.Context(), "s3://lake/t/"+table.Metadata, sources.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if tc.options.Page == "" {
				tc.options.Page = "https://page.test/"
			}
			shared, err := Make(t.Context(), opened, tc.options)
			said := shared.Link + "\n" + strings.Join(shared.Notes, "\n")
			if err != nil {
				said = err.Error()
			} else if off := (time.Until(shared.Grant.Expires) - tc.life).Abs(); off > 5*time.Minute {
				t.Errorf("it expires at %v; want it to last %v", shared.Grant.Expires, tc.life)
			}
			if !strings.Contains(said, tc.want) || (err != nil) != (tc.life == 0) {
				t.Errorf("it says:\n%s\nwant %q", said, tc.want)
			}
		})
	}
}

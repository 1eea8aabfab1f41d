package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
)

func spoiled(host http.Handler, fault testservices.Fault) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault(w, r, host) })
}

func TestFaultsInTheBrowser(t *testing.T) {
	ddl := ddlTable(t)
	files := harness.Files(ddl.Dir)
	mounts := harness.Mounts{"/sound/": files}
	var urls, asked, wanted []string // an empty pattern wants the answer before it
	for _, tc := range []struct {
		call, file string
		fault      testservices.Fault
	}{
		{`log()`, ".metadata.json", testservices.Truncate},
		{`scan("files")`, "-m0.avro", testservices.Drop},
		{`check()`, "-m0.avro", testservices.Answer(503, "SlowDown")},
		{`rows()`, ".parquet", testservices.Answer(429, "TooManyRequests")},
		{`blame({where: "id = 3"})`, ".parquet", testservices.Drop},
		{`diff("` + ddl.Snapshots[1].ID + `", "` + ddl.Snapshots[2].ID + `")`, ".parquet", testservices.Truncate},
	} {
		name, _, _ := strings.Cut(tc.call, "(")
		flaky, broken := "/flaky-"+name+"/", "/broken-"+name+"/"
		mounts[flaky], mounts[broken] = spoiled(files, testservices.Flaky()), spoiled(files, testservices.On(tc.file, tc.fault))
		urls, asked = append(urls, "/sound/", flaky, broken), append(asked, tc.call, tc.call, tc.call)
		wanted = append(wanted, `^\[`, "", `^(unavailable |\[{"code":"unreadable_file")\S+`+regexp.QuoteMeta(tc.file))
	}
	mounts["/later/"] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	tab := apiTab(t, mounts)

	t.Run("the right answer, or an error that names the file", func(t *testing.T) {
		// They run at once, since each lasting fault takes seconds to give up.
		got := harness.Eval[[]string](tab.For(t), `(urls, calls, file) => Promise.all(urls.map((url, i) =>
			bergscope.openTable(url + file).then(table => eval("table." + calls[i])).then(
				records => JSON.stringify(records).replaceAll(url, ""), e => e.code + " " + e.message)))`, urls, asked, ddl.Metadata)
		for i, want := range wanted {
			if want == "" && got[i] != got[i-1] || !regexp.MustCompile(want).MatchString(got[i]) {
				t.Errorf("%s from %s gives %.1000s", asked[i], urls[i], got[i])
			}
		}
	})

	t.Run("a long Retry-After is passed on", func(t *testing.T) {
		expectRejection(t, tab.For(t), `bergscope.openTable("/later/v1.metadata.json")`, "unavailable .*v1.metadata.json.* 1h0m0s")
	})
}

// The engine waits half a minute, so its fetch is tried alone.
func TestTheBrowserGivesUpASilentOrEndlessReply(t *testing.T) {
	host := harness.Host(t, harness.Mounts{
		"/": harness.HTML("<!doctype html>"), "/js/": harness.Files(filepath.Join(testenv.Root(t), "web", "js")),
		"/stall/": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if length := r.FormValue("length"); length != "no-reply" {
				w.Header()["Content-Length"] = strings.Fields(length)
				_, _ = io.WriteString(w, strings.Repeat("x", 2000))
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		}),
	})
	tab := harness.NewTab(t, harness.TabOptions{Direct: true}).Go(host)
	const silent = "unavailable .* sent nothing"
	for _, tc := range []struct{ length, limits, want string }{
		{"no-reply", "Infinity, 100", silent}, {"", "Infinity, 100", silent}, {"99999", "Infinity, 100", silent},
		{"", "1000", "too_large"}, {"99999", "5000", "too_large"},
	} {
		expectRejection(t, tab, `import("/js/fetch.js").then(({fetchBytes}) =>
			fetchBytes(origin + "/stall/?length=`+tc.length+`", "", null, new AbortController().signal, `+tc.limits+`))`, tc.want)
	}
}

func TestCtrlCEndsACommandThatWaits(t *testing.T) {
	ddl := ddlTable(t)
	waiting := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(waiting) })
	host := harness.Host(t, harness.Mounts{"/": spoiled(harness.Files(ddl.Dir), testservices.On(".parquet", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		arrive()
		testservices.Delay(time.Hour)(w, r, next)
	}))})
	dir := t.TempDir()
	command := harness.Command(t, nil, "export", dir, host+"/"+ddl.Metadata, "--with-rows")
	pageCheck(t, command.Start())
	<-waiting
	pageCheck(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()
	if left, _ := filepath.Glob(filepath.Join(dir, ".*.tmp")); command.ProcessState.ExitCode() != 130 || len(left) > 0 {
		t.Errorf("it ended with %s, and left %q", command.ProcessState, left)
	}
}

package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/inspectcore/share"
	"github.com/bergscope/bergscope/internal/tabletest"
	"github.com/bergscope/bergscope/internal/testservices"
)

// sharer has a table in a private bucket, and a static site for links to open on.
type sharer struct {
	store       *testservices.SeaweedFS
	table, page string
	beside      string // where share runs, which is served at the page's "shares/"
}

func (s sharer) share(t *testing.T, table string, flags ...string) (link, notes string) {
	t.Helper()
	var stderr strings.Builder
	command := harness.Command(t, s.store.Env, append([]string{"share", table, "--page", s.page}, flags...)...)
	command.Dir, command.Stderr = s.beside, &stderr
	stdout, err := command.Output()
	link, notes = strings.TrimSpace(string(stdout)), stderr.String()
	if err != nil || strings.Contains(link+notes, testservices.SecretKey) || strings.Contains(notes, "X-Amz-Signature") {
		t.Fatalf("share fails (%v) or prints a secret:\n%s\n%s", err, link, notes)
	}
	return link, notes
}

func (s sharer) objects(t *testing.T, prefix string) int {
	t.Helper()
	listed, err := s.store.Client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: aws.String(testservices.Bucket), Prefix: &prefix})
	if err != nil {
		t.Fatal(err)
	}
	return len(listed.Contents)
}

func grantOf(t *testing.T, text string) share.Grant {
	t.Helper()
	link, err := share.ParseLink(text)
	if err != nil {
		t.Fatal(err)
	}
	grant, err := share.Unpack(link.Share)
	if err != nil {
		t.Fatal(err)
	}
	return grant
}

// reachableData counts the table's data files that any of a link's signatures lets one download.
func reachableData(t *testing.T, link string) (count int) {
	t.Helper()
	table, grant := ddlTable(t), grantOf(t, link)
	files, _ := os.ReadDir(filepath.Join(table.Dir, "data"))
	folder, _, _ := strings.Cut(grant.URLs[grant.MetadataFile], "/metadata/")
	for _, file := range files {
		for _, address := range grant.URLs {
			_, signature, _ := strings.Cut(address, "?")
			reply, err := http.Get(folder + "/data/" + file.Name() + "?" + signature)
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, reply.Body)
			if reply.Body.Close(); reply.StatusCode == http.StatusOK {
				count++
			}
		}
	}
	return count
}

func expectMentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// tableOfManyFiles has the ids from 0, each in a data file of its own.
func tableOfManyFiles(t *testing.T, count int) string {
	table := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.PrimitiveTypes.Int64))
	table.SetSpec(tabletest.Partition{SourceID: 1, Transform: "identity"})
	rows := make([]tabletest.Row, count)
	for id := range rows {
		rows[id] = tabletest.Row{1: int64(id)}
	}
	table.Append(rows...)
	return table.Save()
}

func testSharing(t *testing.T, store *testservices.SeaweedFS, folder string) {
	table := ddlTable(t)
	s := sharer{store: store, table: folder, beside: t.TempDir()}
	s.page = harness.Host(t, harness.Mounts{"/site/": harness.Files(harness.SiteDir(t)), "/site/shares/": harness.Files(s.beside)}) + "/site/"
	shortLived, _ := s.share(t, s.table, "--expires", "2s")
	recipient, third := harness.Open(t, s.page), table.Snapshots[2]
	open := func(t *testing.T, link string) *harness.Tab { return recipient.For(t).Go(link).Idle() }

	t.Run("a default link grants metadata only", func(t *testing.T) {
		link, notes := s.share(t, s.table)
		expires := grantOf(t, link).Expires
		if life := time.Until(expires); life < 23*time.Hour || life > 24*time.Hour {
			t.Errorf("it lasts %v", life)
		}
		shownExpiry := expires.Format("2006-01-02 15:04:05 UTC")
		expectMentions(t, notes, "column bounds", "no data file", shownExpiry)
		expectMentions(t, link, "snapshot="+table.CurrentSnapshotID, "schema=5")
		if count := reachableData(t, link); count != 0 {
			t.Errorf("it reaches %d data files", count)
		}

		tab := open(t, link).Expect("main", "7 snapshots").Expect("footer", shownExpiry, "metadata only")
		if alert := tab.Click("main [role=gridcell]", third.ID[:8]).Idle().Expect(".drawer", third.ID).Alert(); alert != "" {
			t.Errorf("the timeline says: %s", alert)
		}
		open(t, link).Click(".tab", "Metadata").Idle().Expect("main", "7 rows")
		tab.Press('[').Idle().Expect("[role=alert]", "manifests of snapshot "+table.CurrentSnapshotID+" only")
		open(t, link).Click(".tab", "Rows").Idle().Expect("[role=alert]", "metadata only", "--with-rows")
	})

	t.Run("the Share button's link opens with serve stopped", func(t *testing.T) {
		server := harness.Serve(t, s.store.Env, s.table, "--page", s.page)
		sender := harness.Open(t, server.Link("table=ddl&view=rows&snapshot="+third.ID))
		sender.Click("header button", "Share").Idle().Click("dialog label", "Include the rows").Idle().Click("dialog button", "Create link")
		sender.WaitText("dialog", "It expires at").Expect("dialog", "column bounds", "(3 files)").Screenshot("share-dialog")
		link := harness.Eval[string](sender, `() => document.querySelector("dialog input[readonly]").value`)
		server.Stop()

		if count := reachableData(t, link); count != third.LiveDataFiles {
			t.Errorf("it reaches %d data files; want the snapshot's %d", count, third.LiveDataFiles)
		}
		tab := open(t, link)
		expectSnapshotRows(t, tab, third)
		tab.Screenshot("shared-rows")
		tab.Press(']').Idle().Expect("[role=alert]", "snapshot "+third.ID+" only")
		tab.Go(s.page+"#").Idle().Do(`async link => {
			await import("./bergscope.js");
			document.body.prepend(Object.assign(document.createElement("bergscope-table"), {id: "shared"}));
			shared.setAttribute("table", link);
		}`, link)
		expectSnapshotRows(t, tab.Frame("#shared").WaitText("[role=gridcell]", "").Idle(), third)
		tab.Do(`() => shared.remove()`)
		third.CheckJSONL(t, []byte(harness.MustRun(t, nil, "rows", link, "--format", "jsonl").Stdout))
	})

	t.Run("thousands of files go in a share file", func(t *testing.T) {
		many := s.store.PutDir(t, "db/many", tableOfManyFiles(t, 2000))
		flags := []string{"--with-rows", "--view", "rows", "--where", "id IN (0, 1234, 1999)"}
		expectRows := func(link string) {
			tab := open(t, link)
			if got := fmt.Sprint(slices.Sorted(slices.Values(slices.Concat(tab.Grid()...)))); got != "[0 1234 1999]" || len(link) > 2000 {
				t.Errorf("a link of %d characters shows %s. %s", len(link), got, tab.Alert())
			}
		}

		link, notes := s.share(t, many, append(flags, "--file-url", "shares/")...)
		written, _ := fs.Glob(os.DirFS(s.beside), "*.json")
		if len(written) != 1 || s.objects(t, "shares") != 0 {
			t.Fatalf("it wrote %q, and said:\n%s", written, notes)
		}
		expectMentions(t, notes, "2,000 files", s.page+"shares/"+written[0])
		expectRows(link)

		link, _ = s.share(t, many, append(flags, "--upload", s.store.Root+"/shares")...)
		if expectRows(link); s.objects(t, "shares/") != 1 {
			t.Error("the file was not uploaded")
		}
	})

	t.Run("a link that cannot work is refused", func(t *testing.T) {
		plain := harness.Host(t, harness.Mounts{"/": harness.Files(table.Dir)}) + "/" + table.Metadata
		for want, args := range map[string][]string{
			"a local table cannot be shared": {table.Dir, "--page", s.page},
			"cannot sign":                    {plain, "--page", s.page},
			"no --page was given":            {s.table},
		} {
			got := harness.Run(t, s.store.Env, append([]string{"share"}, args...)...)
			if expectMentions(t, got.Stderr, want, "bergscope export"); got.Status != 1 || got.Stdout != "" {
				t.Errorf("share %q gives %+v", args, got)
			}
		}
	})

	t.Run("a lone presigned URL opens what the metadata file holds", func(t *testing.T) {
		link, _ := s.share(t, s.table)
		grant := grantOf(t, link)
		link = s.page + "#table=" + url.QueryEscape(grant.URLs[grant.MetadataFile])
		tab := open(t, link).Expect("main", "7 snapshots")
		open(t, link+"&view=schema").Expect("main [role=row]", "point")
		open(t, link+"&view=field&field=2").Expect("main", "renamed new_column → payload").Screenshot("lone-field")
		open(t, link+"&view=rows").Expect("[role=alert]", "metadata file alone", "bergscope share")
		if kept := harness.Eval[string](tab, `() => JSON.stringify(localStorage) + document.title + document.body.innerText`); strings.Contains(kept, "X-Amz") {
			t.Errorf("the page keeps or shows a signature: %s", kept)
		}
	})

	t.Run("an expired link says so", func(t *testing.T) {
		time.Sleep(time.Until(grantOf(t, shortLived).Expires)) // long past, unless this runs alone
		open(t, shortLived).Expect("[role=alert]", "his link has expired", "a new one").Screenshot("expired")
		expectMentions(t, harness.Run(t, nil, "log", shortLived).Stderr, "this link has expired")
	})
}

package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/share"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
)

func TestSharingFromAzure(t *testing.T) {
	want, azure := testenv.CorpusTable(t, "pglake-spark-ddl-test"), testservices.Azure(t)
	azure.Setenv(t)
	orders := azure.PutDir(t, "my lake+1/t", want.Dir)
	folder := t.TempDir()
	site := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer site.Close()
	shareOrders := func(args ...string) outcome {
		return call(t, append([]string{"share", orders, "--page", site.URL}, args...)...)
	}
	link := func(args ...string) string { return strings.TrimSpace(shareOrders(args...).expect(t, 0).stdout) }

	shareOrders().expect(t, 0, "az storage cors add")
	azure.AllowCORS(t)
	if notes := shareOrders().expect(t, 0, "no data file").stderr; strings.Contains(notes, "CORS") {
		t.Errorf("with a CORS rule it says %s", notes)
	}
	old := want.Snapshots[1]
	metadataOnly, withRows := link(), link("--snapshot", old.ID, "--with-rows")
	inFile := link("--snapshot", old.ID, "--with-rows", "--file", filepath.Join(folder, "grant.json"))

	// A SAS token opens the whole container, so it must not end up in a link.
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "BlobEndpoint="+azure.Endpoint+";SharedAccessSignature="+azure.ContainerSAS(t))
	shareOrders().expect(t, exitFailure, "a SAS token cannot sign")

	// The recipient has no credentials.
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "")
	for _, link := range []string{withRows, inFile} {
		old.CheckJSONL(t, []byte(succeed(t, "rows", link, "--format", "jsonl")))
	}
	call(t, "log", metadataOnly).expect(t, 0, want.CurrentSnapshotID)
	call(t, "rows", metadataOnly).expect(t, exitFailure, "--with-rows")
	call(t, "rows", withRows, "--snapshot", want.CurrentSnapshotID).expect(t, exitFailure, "--all-snapshots")

	parsed, err := share.ParseLink(metadataOnly)
	if err != nil {
		t.Fatal(err)
	}
	grant, err := share.Unpack(parsed.Share)
	if err != nil {
		t.Fatal(err)
	}
	for path, address := range grant.URLs {
		if !strings.Contains(address, "&sp=r&") || !strings.Contains(address, "&sr=b&") {
			t.Errorf("the URL of %s does more than read one blob: %s", path, address)
		}
	}
}

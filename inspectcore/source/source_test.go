package source_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

func metadataJSON(uuid, location, more string) string {
	return fmt.Sprintf(`{"format-version": 1, "table-uuid": %q, "location": %q, %s "schema": {"type": "struct", "fields": []}}`, uuid, location, more)
}

func driverFor(root string, files map[string]string) store.Driver {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return store.FS(fsys, root)
}

func TestWhichMetadataFileOpens(t *testing.T) {
	ours, theirs := metadataJSON("a", "/old", ""), metadataJSON("b", "/old", "")
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(ours))
	_ = w.Close()

	for _, tc := range []struct {
		name, location string
		files          map[string]string
		opens          string
		code           api.Code
		says           []string
	}{
		{name: "a lagging hint, up to the first gap", opens: "v3.gz.metadata.json", files: map[string]string{
			"metadata/version-hint.text": "\ufeff1\r\n", "metadata/v1.metadata.json": ours, "metadata/v2.metadata.json": ours,
			"metadata/v3.gz.metadata.json": zipped.String(), "metadata/v5.metadata.json": ours}},
		{name: "a hint that names nothing", opens: "v10.metadata.json", says: []string{"ignored"}, files: map[string]string{
			"metadata/version-hint.text": "77", "metadata/v9.metadata.json": ours, "metadata/v10.metadata.json": ours}},
		{name: "catalog names", opens: "00002-x.metadata.json", says: []string{"00002-x", "catalog"}, files: map[string]string{
			"metadata/00001-x.metadata.json": ours, "metadata/00002-x.metadata.json": ours}},
		{name: "a lone file of any name", opens: "final.metadata.json", files: map[string]string{"metadata/final.metadata.json": ours}},
		{name: "a file that is named", location: "/metadata/saved", opens: "saved", files: map[string]string{"metadata/saved": ours}},
		{name: "the metadata folder", location: "/metadata/", opens: "v1.metadata.json", files: map[string]string{"metadata/v1.metadata.json": ours}},
		{name: "a tie", code: api.Ambiguous, says: []string{"00001-x", "00001-y"}, files: map[string]string{
			"metadata/00001-x.metadata.json": ours, "metadata/00001-y.metadata.json": ours}},
		{name: "a recreated table", code: api.Ambiguous, says: []string{"00002-x", "00000-y", "table-uuid"}, files: map[string]string{
			"metadata/00000-x.metadata.json": ours, "metadata/00001-x.metadata.json": ours, "metadata/00002-x.metadata.json": ours,
			"metadata/00000-y.metadata.json": theirs}},
		{name: "an emptied newest file", code: api.Corrupt, says: []string{"v2.metadata.json"}, files: map[string]string{
			"metadata/version-hint.text": "1", "metadata/v1.metadata.json": ours, "metadata/v2.metadata.json": ""}},
		{name: "Delta", code: api.NotATable, says: []string{"Delta"}, files: map[string]string{"_delta_log/0.json": "{}"}},
		{name: "no table", code: api.NotATable, says: []string{"not an Iceberg table"}, files: map[string]string{"a.csv": "1"}},
		{name: "no folder", location: "/absent", code: api.NotFound, says: []string{"/t/absent"}, files: map[string]string{"a.csv": "1"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			table, err := source.Open(t.Context(), driverFor("/t", tc.files), "/t"+tc.location, source.Options{})
			if api.CodeOf(err) != tc.code || err == nil && (table.MetadataFile != "/t/metadata/"+tc.opens || table.Location != "/t") {
				t.Fatalf("got %+v, %v", table, err)
			}
			said := fmt.Sprint(err)
			if err == nil {
				said = fmt.Sprint(table.Notes)
			}
			for _, want := range tc.says {
				if !strings.Contains(said, want) {
					t.Errorf("%q does not mention %q", said, want)
				}
			}
		})
	}
}

func TestAHintThatEndsAlikeIsANewerVersion(t *testing.T) {
	fsys := fstest.MapFS{"metadata/version-hint.text": {Data: []byte("5")}, "metadata/v5.metadata.json": {Data: []byte(metadataJSON("a", "/t", ""))}}
	table, err := source.Open(t.Context(), store.FS(fsys, "/t"), "/t", source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The versions between have been cleaned away.
	for hint, want := range map[string]bool{"\ufeff5\n": false, "25": true} {
		fsys["metadata/version-hint.text"].Data = []byte(hint)
		if got, err := table.Superseded(t.Context()); got != want || err != nil {
			t.Errorf("with the hint %q: %t, %v", hint, got, err)
		}
	}
}

// webHost has no listing, and its own answer for a file that is absent.
type webHost struct {
	files  store.Driver
	absent func() (store.Chunk, error)
}

func (h webHost) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	if chunk, err := h.files.Read(ctx, path, offset, length); err == nil {
		return chunk, nil
	}
	return h.absent()
}

func TestPlainHostsEndTheSearchForANewerVersion(t *testing.T) {
	const root = "https://host/t"
	files := driverFor(root, map[string]string{"metadata/version-hint.text": "1", "metadata/v1.metadata.json": metadataJSON("a", "/old", "")})
	for code, want := range map[api.Code]api.Code{api.NotFound: "", api.AccessDenied: "", "": "", api.Unavailable: api.Unavailable} {
		synctest.Test(t, func(t *testing.T) {
			host := webHost{files, func() (store.Chunk, error) {
				if code == "" {
					return store.Chunk{Data: []byte("\n<!doctype html>"), Whole: true}, nil
				}
				return store.Chunk{}, api.Errorf(code, "no")
			}}
			if _, err := source.Open(t.Context(), host, root, source.Options{}); api.CodeOf(err) != want {
				t.Errorf("where absent files give %q: %v", code, err)
			}
			if _, err := source.Open(t.Context(), host, root+"/other", source.Options{}); want == "" && !strings.Contains(fmt.Sprint(err), "metadata file") {
				t.Errorf("a folder without a hint gave %v", err)
			}
		})
	}
}

func TestRecordedPaths(t *testing.T) {
	const here = "s3://lake/wh/t"
	for _, tc := range []struct{ location, allow, recorded, want string }{
		{here, "", "s3a://lake/wh/t/data/ts=10%3A00//f", here + "/data/ts=10%3A00//f"},
		{here, "", "s3://lake/wh/t-private/data/f", "--allow s3://lake/wh/t-private/data."},
		{here, "", "s3://lake/wh/t/../u/f", "climbs"},
		{here, "", "s3://hot/data/day=1/h=2/f", "--allow s3://hot/data."},
		{here, "s3://hot/data/", "s3a://hot/data/day=1/f", "s3://hot/data/day=1/f"},
		{here, "", "/etc/passwd", "--allow /etc."},
		{"hdfs://nn:8020/wh/t/", "", "/wh/t/data/f", here + "/data/f"},
		{"file:/tmp/t", "", "file:///tmp/t/data/f", here + "/data/f"},
		{`C:\wh\t`, "", `c:\wh\t/data\f`, here + "/data/f"},
		{"file://C:/wh/t", "", "file:///C:/wh/t/data/f", here + "/data/f"},
		{"file:/C:/wh/t", "", `D:\wh\t\data\f`, "--allow "},
		{"./t", "", "t/data/f", here + "/data/f"},
		{"gs://old/wh/t", "gs://old", "gs://old/wh/t/data/f", here + "/data/f"},
		{"gs://old/wh/t", "", "gs://old/wh/imports/f", here + "/imports/f"},
		{"gs://old/wh/t", "", "gs://old/wh/f", "--allow gs://old/wh."},
		{"gs://old/wh/t", "", "gs://other/wh/t/data/f", "--allow gs://other/wh/t/data."},
	} {
		driver := driverFor(here, map[string]string{"metadata/v1.metadata.json": metadataJSON("a", tc.location, "")})
		table, err := source.Open(t.Context(), driver, here, source.Options{Allow: strings.Fields(tc.allow)})
		if err != nil {
			t.Fatal(err)
		}
		file, err := table.File(tc.recorded, 0)
		if err == nil && file.Path != tc.want || err != nil && (api.CodeOf(err) != api.OutsideTable || !strings.Contains(err.Error(), tc.want)) {
			t.Errorf("%s, in a table recorded at %s, gives %+v, %v; want %s", tc.recorded, tc.location, file, err, tc.want)
		}
	}
}

func TestMetadataInASubfolderIsNotAMove(t *testing.T) {
	const root = "s3://lake/t"
	driver := driverFor(root, map[string]string{"_iceberg/metadata/v1.metadata.json": metadataJSON("a", root,
		`"snapshots": [{"snapshot-id": 1, "timestamp-ms": 1, "manifest-list": "s3://lake/t/_iceberg/metadata/snap-1.avro"}],`)})
	for allow, want := range map[string]string{"": "--allow s3://lake/t.", root: root + "/ab/f"} {
		table, err := source.Open(t.Context(), driver, root+"/_iceberg", source.Options{Allow: strings.Fields(allow)})
		if err != nil {
			t.Fatal(err)
		}
		if file, err := table.File(root+"/ab/f", 0); err == nil && file.Path != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("with --allow %q: %+v, %v; want %s", allow, file, err, want)
		}
	}
}

func TestALaterCommitIsSeenBesideAnOddHint(t *testing.T) {
	for _, tc := range []struct{ name, file, before, after string }{
		{"one that is ignored", "version-hint.text", "77", "77"},
		{"one under the other name", "version-hint.txt", "00001-x", "00002-x"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			version := &fstest.MapFile{Data: []byte(metadataJSON("a", "/t", ""))}
			fsys := fstest.MapFS{"metadata/00001-x.metadata.json": version, "metadata/" + tc.file: {Data: []byte(tc.before)}}
			table, err := source.Open(t.Context(), store.FS(fsys, "/t"), "/t", source.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range []bool{false, true} {
				if got, err := table.Superseded(t.Context()); got != want || err != nil {
					t.Errorf("Superseded = %v, %v; want %v", got, err, want)
				}
				fsys["metadata/00002-x.metadata.json"], fsys["metadata/"+tc.file].Data = version, []byte(tc.after)
			}
		})
	}
}

package check_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/internal/tabletest"
)

func twoCommits(t *testing.T) *tabletest.Table {
	b := oneCommit(t, 10)
	b.Append(span(10, 20, 0)...)
	return b
}

func TestReferencesToNothing(t *testing.T) {
	b := twoCommits(t)
	first, head := b.Snapshots[0].ID, b.Head().ID
	withKeys := twoCommits(t)
	withKeys.EqualityDelete([]int{2}, span(0, 1, 5), true)
	vectors := newTable(t, 3)
	vectors.Append(span(0, 10, 0)...)
	vectors.MergeOnRead(below(1))
	twice := func(list []iceberg.ManifestFile) []iceberg.ManifestFile { return append(list, list[0]) }

	for _, tc := range []struct {
		name     string
		files    fstest.MapFS
		code     string
		evidence string
		readable int64
	}{
		{"current snapshot", editMetadata(t, filesOf(b), func(doc object) { doc["current-snapshot-id"] = 77 }), check.UnknownSnapshot, `branch "main" points to snapshot 77`, head},
		{"tag", editMetadata(t, filesOf(b), func(doc object) {
			doc["refs"].(object)["old"] = object{"snapshot-id": 78, "type": "tag"}
		}), check.UnknownSnapshot, `tag "old" points to snapshot 78`, 0},
		{"snapshot's schema", editMetadata(t, filesOf(b), func(doc object) { lastSnapshot(doc)["schema-id"] = 9 }), check.UnknownSchema, fmt.Sprint("schema-id of ", head), 0},
		{"current schema", editMetadata(t, filesOf(b), func(doc object) { doc["current-schema-id"] = 9 }), check.CorruptFile, "current schema, 9", 0},
		{"default spec", editMetadata(t, filesOf(b), func(doc object) { doc["default-spec-id"] = 4 }), check.UnknownSpec, "spec is 4", 0},
		{"manifest's spec", editList(t, b, func(list []iceberg.ManifestFile) []iceberg.ManifestFile {
			return []iceberg.ManifestFile{rebuilt(list[0], list[0].Length(), 5).Build(), list[1]}
		}), check.UnknownSpec, "partition spec 5", first},
		{"equality column", editMetadata(t, filesOf(withKeys), func(doc object) {
			schema := doc["schemas"].([]any)[0].(object)
			schema["fields"] = schema["fields"].([]any)[:1]
		}), check.UnknownField, "by field 2", head},
		{"data file live twice", editList(t, b, twice), check.DuplicateFile, "live twice", first},
		{"two deletion vectors", editList(t, vectors, twice), check.DuplicateVector, "2 deletion vectors", first},
	} {
		t.Run(tc.name, func(t *testing.T) {
			found, err := run(t.Context(), store.FS(tc.files, tabletest.Location), tabletest.Location, check.Query{})
			must(t, err)
			want := []string{tc.code}
			if tc.readable != 0 {
				want = append(want, check.LastReadableSnapshot)
				mentions(t, withCode(t, found, check.LastReadableSnapshot), tc.readable)
			}
			mentions(t, withCode(t, found, tc.code), tc.evidence)
			if got := codes(slices.DeleteFunc(found, func(f api.Finding) bool { return f.Severity == api.SeverityWarning })); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestItGoesOnAfterAFinding(t *testing.T) {
	b := twoCommits(t)
	b.Append(span(20, 30, 0)...)
	b.Append(span(30, 40, 0)...)
	files := filesOf(b)
	data, manifests := named(files, "data/", ".parquet"), named(files, "metadata/", "-m.avro")
	delete(files, data[1])
	put(files, manifests[2], nil)
	put(files, data[3], []byte(errorPage))
	put(files, "metadata/version-hint.text", []byte("x"))

	found := findings(t, files, check.Query{})
	want := []string{check.EmptyFile, check.WrongFormat, check.MissingFile, check.LastReadableSnapshot, check.StaleVersionHint}
	if !slices.Equal(codes(found), want) {
		t.Fatalf("got %v, want %v", codes(found), want)
	}
	mentions(t, found[1], data[3], "HTML", "<!DOCTYPE html>")
	mentions(t, found[2], data[1], fmt.Sprint(b.Snapshots[1].ID, " added it"), "view=files")
	good := b.Snapshots[0].ID
	mentions(t, found[3], "undoes 3 commits", fmt.Sprint("snapshot_id => ", good), fmt.Sprintf("('warehouse', 'table', %d)", good))
}

func TestDamagedMetadataNamesTheLastThatParses(t *testing.T) {
	files := filesOf(twoCommits(t))
	put(put(files, "metadata/v2.metadata.json", nil), "metadata/v3.metadata.json", files[metadataFile].Data[:100])
	found := findings(t, files, check.Query{})
	mentions(t, withCode(t, found, check.TruncatedFile), "v3.metadata.json", "v1.metadata.json, the last one that parses")

	if found, err := run(t.Context(), store.FS(files, tabletest.Location), tabletest.Location+"/nowhere", check.Query{}); api.CodeOf(err) != api.NotFound {
		t.Errorf("a mistyped folder gave %v, %v; want a plain failure", found, err)
	}
}

// The oracle is the row reader, tried on every snapshot.
func TestFindingsAgreeWithReading(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 8))
		b := newTable(t, 2)
		for i := range 8 {
			switch n := random.IntN(6); {
			case n == 0 && i > 0:
				b.Compact()
			case n == 1 && i > 0:
				b.RewriteManifests()
			case n == 2 && i > 0:
				b.Rollback(b.Snapshots[random.IntN(len(b.Snapshots))])
			default:
				b.Append(span(10*i, 10*i+10, 0)...)
			}
		}
		b.Snapshots[0].Expired = b.Head() != b.Snapshots[0] && random.IntN(2) == 0
		files := filesOf(b)
		victims := slices.Concat(named(files, "data/", ""), named(files, "metadata/", ".avro"))
		for range 2 {
			delete(files, victims[random.IntN(len(victims))])
		}
		reads := func(s *tabletest.Snapshot) bool {
			return readRows(t.Context(), store.FS(files, tabletest.Location), tabletest.Location, api.Selector{Snapshot: api.ID(s.ID)}) == nil
		}
		all := findings(t, files, check.Query{AllSnapshots: true})
		each := map[string]bool{}
		for _, s := range b.Snapshots {
			if !s.Expired {
				agreeWithReading(t, seed, s, findings(t, files, check.Query{Snapshot: api.ID(s.ID)}), reads, each)
			}
		}
		together := map[string]bool{}
		agreeWithReading(t, seed, b.Head(), slices.DeleteFunc(slices.Clone(all), func(f api.Finding) bool {
			if f.Severity == api.SeverityError {
				together[f.Path] = true
			}
			return f.Severity == api.SeverityError && f.SnapshotID != api.ID(b.Head().ID)
		}), reads, map[string]bool{})
		if !maps.Equal(together, each) {
			t.Errorf("seed %d: all snapshots together have errors in %v, and one by one in %v", seed, together, each)
		}
	}
}

func agreeWithReading(t *testing.T, seed uint64, s *tabletest.Snapshot, found []api.Finding, reads func(*tabletest.Snapshot) bool, paths map[string]bool) {
	t.Helper()
	broken := false
	for _, f := range found {
		if f.Severity == api.SeverityError {
			paths[f.Path], broken = true, true
		}
	}
	if broken == reads(s) && !strings.HasSuffix(found[0].Path, "-m.avro") { // rows skips a manifest with nothing live
		t.Fatalf("seed %d: snapshot %d has the findings %+v", seed, s.ID, found)
	}
	if !broken || reads(s) {
		return
	}
	want := "No earlier snapshot reads"
	for at := s.Parent; at != nil && !at.Expired; at = at.Parent {
		if reads(at) {
			want = fmt.Sprintf("Snapshot %d is the last", at.ID)
			break
		}
	}
	if got := withCode(t, found, check.LastReadableSnapshot).Message; !strings.HasPrefix(got, want) {
		t.Errorf("seed %d, snapshot %d: got %q, want %q", seed, s.ID, got, want)
	}
}

// watched calls see before each read, which may fail it.
type watched struct {
	store.Driver
	see func(path string, length int64) error
}

func (d watched) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	if err := d.see(path, length); err != nil {
		return store.Chunk{}, err
	}
	return d.Driver.Read(ctx, path, offset, length)
}

func manyFiles(t *testing.T, n int) *tabletest.Table {
	b := newTable(t, 2)
	b.FileRows, b.Properties["write.target-file-size-bytes"] = 1, "1024"
	b.Append(span(0, n, 0)...)
	return b
}

func TestEachFileIsReadOnceAndDataOnlyAtItsEnd(t *testing.T) {
	b := oneCommit(t, 40_000)
	for i := range 5 {
		b.Append(span(i, i+1, 0)...)
	}
	var reads sync.Map
	driver := watched{b.Driver(), func(path string, length int64) error {
		if _, again := reads.LoadOrStore(path, true); again && !strings.Contains(path, "version-hint") {
			t.Errorf("%s was read twice", path)
		}
		if strings.HasSuffix(path, ".parquet") && (length < 0 || length > 70<<10) {
			t.Errorf("%d bytes of %s were read", length, path)
		}
		return nil
	}}
	if found, err := run(t.Context(), driver, tabletest.Location, check.Query{AllSnapshots: true}); err != nil || len(found) > 0 {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestFailuresOfTheStore(t *testing.T) {
	b := manyFiles(t, 400)
	failing := func(code api.Code, reads *atomic.Int64) ([]api.Finding, error) {
		return run(t.Context(), watched{b.Driver(), func(path string, _ int64) error {
			if !strings.HasSuffix(path, ".parquet") {
				return nil
			}
			reads.Add(1)
			return api.Errorf(code, "refused").Try("Ask for access.")
		}}, tabletest.Location, check.Query{})
	}
	if found, err := failing(api.AccessDenied, new(atomic.Int64)); err != nil || len(found) != 400 || found[0].Code != check.UnreadableFile || found[0].Fix != "Ask for access." {
		t.Errorf("denied: got %d findings, %v; want one for each file, and no advice to roll back", len(found), err)
	}
	if found, err := failing(api.NotGranted, new(atomic.Int64)); err != nil || !slices.Equal(codes(found), []string{check.NotChecked}) {
		t.Errorf("left out of a link: got %v, %v", codes(found), err)
	}
	if found, err := failing(api.Unavailable, new(atomic.Int64)); api.CodeOf(err) != api.Unavailable || len(found) > 0 {
		t.Errorf("a store that is down: got %v, %v; want its error, and no findings", codes(found), err)
	}
	for _, code := range []api.Code{api.Expired, api.Blocked} {
		var reads atomic.Int64
		if _, err := failing(code, &reads); api.CodeOf(err) != code || reads.Load() > 200 {
			t.Errorf("%s: got %v after %d reads; want the check to end early", code, err, reads.Load())
		}
	}
}

func TestCancelKeepsWhatWasFound(t *testing.T) {
	files := filesOf(manyFiles(t, 400))
	delete(files, named(files, "data/", ".parquet")[0])
	ctx, cancel := context.WithCancel(t.Context())
	var last api.Progress
	ctx = progress.Observe(ctx, progress.Observer{Step: func(p api.Progress) {
		if last = p; p == (api.Progress{Stage: "files", Done: 10, Total: 400}) {
			cancel()
		}
	}})
	found, err := run(ctx, store.FS(files, tabletest.Location), tabletest.Location, check.Query{})
	if !errors.Is(err, context.Canceled) || !slices.Equal(codes(found), []string{check.MissingFile}) || last.Done > 100 {
		t.Errorf("got %v, %v at %+v", codes(found), err, last)
	}
}

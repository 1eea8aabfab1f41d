package search_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/evolution"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/search"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/internal/tabletest"
	"github.com/bergscope/bergscope/internal/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTable(t testing.TB) *tabletest.Table {
	return tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.Int64Type{}), tabletest.Field(2, "amount", iceberg.Int64Type{}))
}

// story appends twice, renames a column, and then rewrites the first file.
func story(t testing.TB) *tabletest.Table {
	b := newTable(t)
	b.Summary = map[string]string{"spark.app.id": "application_1699_0042", "added-records": "4242"}
	b.Append(tabletest.Row{1: int64(1)}, tabletest.Row{1: int64(2)})
	b.Tag("week-10")
	b.Summary = map[string]string{"trino_query_id": "20231114_221500_00007_abcde", "job.run-id": "918273645"}
	b.Append(tabletest.Row{1: int64(3)})
	b.SetSchema(tabletest.Field(1, "id", iceberg.Int64Type{}), tabletest.Field(2, "total", iceberg.Int64Type{}))
	b.Summary = map[string]string{"flink.job-id": "5c1f0e7a9b3d4c2e8f6a1b0c9d8e7f60"}
	b.CopyOnWrite(tabletest.Remove(func(row tabletest.Row) bool { return row[1] == int64(1) }))
	return b
}

func filesUnder(b *tabletest.Table, prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.Files)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

func links(found api.Found) (links []string) {
	for _, hit := range found.Hits {
		links = append(links, hit.Link)
	}
	return links
}

func TestMetadata(t *testing.T) {
	b := story(t)
	meta := b.Open().Meta
	id := func(i int) string { return api.ID(b.Snapshots[i].ID) }
	commit := func(i int) []string { return []string{"#view=timeline&snapshot=" + id(i)} }
	field := []string{"#view=field&field=2"}
	for text, want := range map[string][]string{
		id(1):                           commit(1),
		id(1)[:6]:                       commit(1),
		"2023-11-14 22:15:50":           commit(1),
		"2023-11-14T23:15:50+01:00":     commit(1),
		"2023-11-14 22:15:50 UTC":       commit(1),
		"1700000150000":                 commit(1),
		"2023-11":                       slices.Concat(commit(2), commit(1), commit(0)),
		"2001-01-01":                    nil,
		"WEEK":                          {"#view=timeline&ref=week-10"},
		"total":                         field,
		"amou":                          field,
		"1699_0042":                     commit(0),
		"918273645":                     commit(1),
		"4242":                          nil,
		"Cannot find field 'amount' in": field,
		"the amount of memory is low":   nil,
		"Query 20231114_221500_00007_abcde failed: no nodes":                     commit(1),
		"Job (5c1f0e7a9b3d4c2e8f6a1b0c9d8e7f60) switched from state RUNNING":     commit(2),
		"Found conflicting files since snapshot_id=" + id(0) + ".\n\tat org.x.Y": commit(0),
	} {
		found, err := search.Metadata(meta, evolution.New(meta), text)
		if err != nil || !slices.Equal(links(found), want) {
			t.Errorf("%q: got %+v, %v; want %v", text, found, err, want)
		}
	}

	b.Snapshots[0].Expired = true
	meta = b.Open().Meta
	found, err := search.Metadata(meta, evolution.New(meta), "Cannot find snapshot with ID "+id(0))
	if want := fmt.Sprintf("Snapshot %s has expired. The commit after it is %s.", id(0), id(1)); err != nil || !slices.Equal(found.Notes, []string{want}) {
		t.Errorf("got %+v, %v; want the note %q", found, err, want)
	}
	if _, err := search.Metadata(meta, evolution.New(meta), strings.Repeat("x", api.MaxSearchBytes+1)); api.CodeOf(err) != api.TooLarge {
		t.Errorf("a text past the limit gave %v", err)
	}
}

// The traces follow the forms that each engine prints, with PATH in the file's place.
func TestStackTraces(t *testing.T) {
	b := story(t)
	table, file := b.Open(), filesUnder(b, "data/")[0]
	for _, engine := range []string{"spark", "trino", "flink", "pyiceberg"} {
		trace, err := os.ReadFile("testdata/" + engine + ".txt")
		must(t, err)
		for _, spelled := range []string{tabletest.Location + "/" + file, "file:" + tabletest.Location + "/" + file, "s3a://copy/of/table/" + file} {
			text := strings.ReplaceAll(string(trace), "PATH", spelled)
			for _, pasted := range []string{text, strings.ReplaceAll(text, "\n", " "), fmt.Sprintf(`{"message":%q}`, text)} {
				found, err := search.Files(t.Context(), table, api.SearchArgs{Text: pasted})
				must(t, err)
				if len(found.Hits) != 1 || found.Hits[0].Title != file || found.Absent != nil {
					t.Fatalf("%s, %s: got %+v; want %s alone", engine, spelled, found, file)
				}
				link, err := api.ParseLink(found.Hits[0].Link)
				if err != nil || link.View != api.ViewFiles || link.Get("path") != tabletest.Location+"/"+file || link.Snapshot != api.ID(b.Snapshots[1].ID) {
					t.Errorf("%s: got the link %s, %v", engine, found.Hits[0].Link, err)
				}
			}
		}
	}
}

func TestPathsIn(t *testing.T) {
	for text, want := range map[string]string{
		"path=s3://b/t/data/d=1/a.parquet, len=3": "s3://b/t/data/d=1/a.parquet",
		"d=1/a.orc": "d=1/a.orc",
		"GET https://b.example/t/data/a.parquet?X-Amz-Signature=secret":   "https://b.example/t/data/a.parquet",
		"split s3://b/t/a.parquet:0+1024.":                                "s3://b/t/a.parquet",
		"abfss://c@a.dfs.core.windows.net/t/metadata/v1.metadata.json: x": "abfss://c@a.dfs.core.windows.net/t/metadata/v1.metadata.json",
		"hdfs://nn:8020/t/p=1/000000_0 is missing":                        "hdfs://nn:8020/t/p=1/000000_0",
		"(snap-1-0-ab.avro)":            "snap-1-0-ab.avro",
		`{"f":"s3:\/\/b\/t\/a.puffin"}`: "s3://b/t/a.puffin",
		"import org.apache.parquet at java.base/java.lang.Thread.run(Thread.java:840) jar:file:/opt/a.jar!/b.class": "",
	} {
		if got := strings.Join(api.PathsIn(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPartsOfPathsAndStrangers(t *testing.T) {
	b := story(t)
	table, data := b.Open(), filesUnder(b, "data/")
	find := func(text string) (titles []string, found api.Found) {
		found, err := search.Files(t.Context(), table, api.SearchArgs{Text: text})
		must(t, err)
		for _, hit := range found.Hits {
			titles = append(titles, hit.Title)
		}
		return slices.Sorted(slices.Values(titles)), found
	}
	for text, want := range map[string][]string{
		"DATA/00003": data[:1], ".parq": data, tabletest.Location + "/data/": data, path.Base(data[1])[1:]: data[1:2], "snap-": filesUnder(b, "metadata/snap-"), "warehouse": nil,
	} {
		if got, _ := find(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	stranger := "s3://lake/other/data/p=1/" + path.Base(data[0])
	if got, found := find("No such key: " + stranger); got != nil || !slices.Equal(found.Absent, []string{stranger}) {
		t.Errorf("another table's file of the same name gave %+v", found)
	}
}

func commitID(c *api.FileCommit) string {
	if c == nil {
		return ""
	}
	return c.ID
}

func TestHistoryOfAFileWhoseSnapshotsExpired(t *testing.T) {
	b := story(t)
	b.Snapshots[0].Expired, b.Snapshots[1].Expired = true, true
	data := filesUnder(b, "data/")
	gone, err := search.FileHistory(t.Context(), b.Open(), data[0], api.FileHistoryArgs{})
	if err != nil || gone.Live || gone.Snapshot != "" || gone.Added != nil || commitID(gone.Removed) != api.ID(b.Head().ID) {
		t.Errorf("the removed file: got %+v, %v", gone, err)
	}
	kept, err := search.FileHistory(t.Context(), b.Open(), data[1], api.FileHistoryArgs{})
	if err != nil || !kept.Live || *kept.Added != (api.FileCommit{ID: api.ID(b.Snapshots[1].ID), Expired: true}) {
		t.Errorf("the kept file: got %+v, %v", kept, err)
	}
}

func TestHistoryGoesPastDamage(t *testing.T) {
	b := story(t)
	file := filesUnder(b, "data/")[0]
	delete(b.Files, slices.Max(filesUnder(b, "metadata/snap-")))
	h, err := search.FileHistory(t.Context(), b.Open(), file, api.FileHistoryArgs{})
	if err != nil || commitID(h.Added) != api.ID(b.Snapshots[0].ID) || h.Removed != nil {
		t.Errorf("got %+v, %v; want no claim about a commit whose list is gone", h, err)
	}
	if _, err := search.FileHistory(t.Context(), b.Open(), "data/none.parquet", api.FileHistoryArgs{}); err == nil || !strings.Contains(err.Error(), "could not be searched") {
		t.Errorf("got %v; want to hear that the search was partial", err)
	}
}

// agreeWithListing compares each file's history with every snapshot's live files, listed one by one.
func agreeWithListing(t *testing.T, table *source.Table) {
	t.Helper()
	meta, holders := table.Meta, map[string]map[string]bool{}
	for _, s := range meta.Snapshots {
		manifests, err := manifest.List(t.Context(), table, s)
		must(t, err)
		var paths []string
		for _, m := range manifests {
			paths = append(paths, m.Path)
		}
		for e, err := range manifest.Entries(t.Context(), table, manifests, manifest.Options{LiveOnly: true}) {
			must(t, err)
			paths = append(paths, e.Path)
		}
		for _, path := range paths {
			if holders[path] == nil {
				holders[path] = map[string]bool{}
			}
			holders[path][api.ID(s.ID)] = true
		}
	}
	for path, has := range holders {
		var added, removed []string
		for _, s := range meta.Snapshots {
			inParent := meta.Parent(s) != nil && has[api.ID(meta.Parent(s).ID)]
			if id := api.ID(s.ID); has[id] && !inParent {
				added = append(added, id)
			} else if inParent && !has[id] {
				removed = append(removed, id)
			}
		}
		h, err := search.FileHistory(t.Context(), table, path, api.FileHistoryArgs{})
		must(t, err)
		live := has[api.ID(meta.Current().ID)]
		onMain := slices.ContainsFunc(slices.Collect(meta.Ancestors(meta.Current())), func(s *metadata.Snapshot) bool { return has[api.ID(s.ID)] })
		if h.Path != path || h.Live != live || !has[h.Snapshot] || !slices.Contains(added, commitID(h.Added)) && !h.Added.Expired ||
			h.Removed != nil && (live || !slices.Contains(removed, h.Removed.ID)) || h.Removed == nil && onMain && !live {
			t.Errorf("%s: got %+v added by %s and removed by %s; want one of %v and of %v", path, h, commitID(h.Added), commitID(h.Removed), added, removed)
		}
	}
}

func TestHistoriesOfRandomTables(t *testing.T) {
	for seed := range uint64(20) {
		random, b := rand.New(rand.NewPCG(seed, 2)), newTable(t)
		for i := range int64(10) {
			victim := random.Int64N(i + 1)
			edit := tabletest.Remove(func(row tabletest.Row) bool { return row[1] == victim })
			switch n := random.IntN(7); {
			case i == 0 || n > 3:
				b.Append(tabletest.Row{1: i}, tabletest.Row{1: victim})
			case n == 0:
				b.CopyOnWrite(edit)
			case n == 1:
				b.MergeOnRead(edit)
			case n == 2:
				b.RewriteManifests()
			default:
				b.Rollback(b.Snapshots[random.IntN(len(b.Snapshots))])
			}
		}
		agreeWithListing(t, b.Open())
	}
}

func TestHistoriesOfCorpusTables(t *testing.T) {
	for _, name := range []string{"icebergcxx-branches-and-tags", "icebergcxx-dangling-deletes", "icebird-spark-rename-column", "duckdb-partition-timestamptz", "duckdb-name-mapping"} {
		t.Run(name, func(t *testing.T) { agreeWithListing(t, testenv.OpenTable(t, testenv.CorpusTable(t, name).Dir)) })
	}
}

func FuzzSearch(f *testing.F) {
	table := story(f).Open()
	fields := evolution.New(table.Meta)
	for _, seed := range []string{"", "path=s3://b/t/data/a%3A.parquet:4", "2023-11-14 22:15", "'amount' 5700357409661599242", "=/:?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		named, err := search.Metadata(table.Meta, fields, text)
		must(t, err)
		files, err := search.Files(t.Context(), table, api.SearchArgs{Text: text})
		must(t, err)
		for _, link := range slices.Concat(links(named), links(files)) {
			_, err := api.ParseLink(link)
			must(t, err)
		}
		for _, path := range api.PathsIn(text) {
			if !strings.HasPrefix(path, api.TableOfPath(path)) {
				t.Errorf("%q is not in %q", path, api.TableOfPath(path))
			}
		}
	})
}

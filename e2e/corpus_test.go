package e2e

import (
	"strings"
	"testing"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
)

// apiTab returns a foreign page on which bergscope.js is the global "bergscope".
func apiTab(t *testing.T, mounts harness.Mounts) *harness.Tab {
	t.Helper()
	mounts["/lib/"] = harness.Files(harness.SiteDir(t))
	mounts["/blog/post"] = harness.HTML(`<!doctype html><title>A post</title>`)
	tab := harness.NewTab(t, harness.TabOptions{}).Go(harness.Host(t, mounts) + "/blog/post")
	tab.Do(`async () => { window.bergscope = await import("/lib/bergscope.js") }`)
	return tab
}

func TestEveryCorpusSnapshotInChromium(t *testing.T) {
	tables, mounts := testenv.CorpusTables(t), harness.Mounts{}
	for _, table := range tables {
		mounts["/t/"+table.Name+"/"] = harness.Files(table.Dir)
	}
	tab := apiTab(t, mounts)

	type answer struct{ JSONL, Error string }
	const read = `async (url, snapshots) => {
		const table = await bergscope.openTable(url).catch(error => error);
		if (table instanceof Error) return snapshots.map(() => ({error: table.message}));
		const line = row => JSON.stringify(row, (_, v) => Object.is(v, -0) ? JSON.rawJSON("-0") : v) + "\n";
		const answers = await Promise.all(snapshots.map(snapshot => table.rows({snapshot: snapshot || undefined})
			.then(rows => ({jsonl: rows.map(line).join("")}), error => ({error: error.message}))));
		table.close();
		return answers;
	}`
	for _, table := range tables {
		snapshots, ids := table.Snapshots, []string{}
		for _, snapshot := range snapshots {
			ids = append(ids, snapshot.ID)
		}
		if table.Current != nil {
			snapshots, ids = append(snapshots, *table.Current), append(ids, "")
		}
		answers := harness.Eval[[]answer](tab, read, "/t/"+table.Name+"/"+table.Metadata, ids)
		t.Run(table.Name, func(t *testing.T) {
			for i, want := range snapshots {
				switch got := answers[i]; {
				case table.Refusable() && strings.Contains(got.Error, table.Metadata):
				case want.Unreadable != "" && strings.Contains(got.Error, want.MissingFile()):
				case want.Unreadable != "" || got.Error != "":
					t.Errorf("snapshot %q: the error is %q; want %q", ids[i], got.Error, want.Unreadable)
				default:
					want.CheckJSONL(t, []byte(got.JSONL))
				}
			}
		})
	}
}

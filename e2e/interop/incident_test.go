//go:build trino

package interop

import (
	"fmt"
	"os"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
	"github.com/bergscope/bergscope/inspectcore/search"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/internal/testenv"
)

// followAnIncident gives search Trino's own error, and Trino the fixes that check proposes.
func followAnIncident(table trinoTable) {
	t, dir := table.t, table.t.TempDir()
	findings := func() map[string]api.Finding {
		found := map[string]api.Finding{}
		query := inspectcore.CheckQuery{CheckArgs: api.CheckArgs{Identifier: []string{"test", table.name}}}
		for finding, err := range inspectcore.New(testenv.OpenTable(t, dir)).Check(t.Context(), query) {
			if err != nil {
				t.Fatal(err)
			}
			found[finding.Code] = finding
		}
		return found
	}
	mend := func(code, by string) {
		t.Helper()
		before := findings()
		if before[code].Code == "" || before[by].TrinoSQL == "" {
			t.Fatalf("want %s and a statement in %s: %+v", code, by, before)
		}
		table.run(before[by].TrinoSQL)
		if still, ok := findings()[code]; ok {
			t.Errorf("after %s there is still %+v", before[by].TrinoSQL, still)
		}
	}
	table.run(fmt.Sprintf("CREATE TABLE $T WITH (location = 'file://%s') AS SELECT * FROM UNNEST(sequence(1, 10)) AS t(id)", dir))
	table.run("DELETE FROM $T WHERE id % 2 = 0")
	mend(check.HeavyDeletes, check.HeavyDeletes)

	table.run("INSERT INTO $T VALUES 11")
	opened := testenv.OpenTable(t, dir)
	path := table.Query(t, `SELECT "$path" FROM incident WHERE id = 11`)[0][0].(string)
	if err := os.WriteFile(source.Canonical(path), []byte("<html>503 Service Unavailable</html>"), 0o644); err != nil {
		t.Fatal(err)
	}
	message := table.Failure(t, "SELECT sum(id) FROM incident")
	found, err := search.Files(t.Context(), opened, api.SearchArgs{Text: message})
	if err != nil || len(found.Hits) != 1 || found.Hits[0].Title != opened.Relative(path) {
		t.Errorf("%s\ngave %+v, %v; want %s", message, found, err, path)
	}
	mend(check.WrongFormat, check.LastReadableSnapshot)
	if sum := table.Query(t, "SELECT sum(id) FROM incident")[0][0]; fmt.Sprint(sum) != "25" {
		t.Errorf("after the rollback the sum is %v, want 25", sum)
	}
}

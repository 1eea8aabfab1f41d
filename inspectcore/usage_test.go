package inspectcore_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testenv"
)

func askCorpus[T any](t *testing.T, name string, request api.Request) T {
	t.Helper()
	table := inspectcore.New(testenv.OpenTable(t, filepath.Join(testenv.Corpus(t), "tables", name)))
	answer, err := table.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return answer.Document.(T)
}

// The expected values of these tests are fastavro's reading of the manifests.

func TestTheCommitThatChangesTheSpecIsFound(t *testing.T) {
	for name, want := range map[string]string{
		"duckdb-hive-partitioned-table":  "5128628767169163501",
		"icebergcxx-partition-evolution": "240252726469419150", // its first commit has no files
	} {
		got := askCorpus[[]api.SpecChange](t, name, api.Request{Op: api.OpSpecChanges}.WithArgs(api.TimelineArgs{Count: 10}))
		if len(got) != 1 || got[0].SnapshotID != want || got[0].From.ID != 0 || got[0].To.ID != 1 {
			t.Errorf("%s: got %+v; want spec 0 to 1 at %s", name, got, want)
		}
	}
}

func TestEqualityDeletesAreCountedByField(t *testing.T) {
	got := askCorpus[[]api.EqualityUse](t, "impala-v2-delete-pos-and-multi-eq-ids", api.Request{Op: api.OpEqualityUse})
	if want := []api.EqualityUse{{FieldID: 1, Files: 2}, {FieldID: 2, Files: 3}, {FieldID: 3, Files: 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}

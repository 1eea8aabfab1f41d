package metatable_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/internal/testenv"
)

// Every column of every table, over the corpus, against PyIceberg and fastavro.
func TestAgreesWithIndependentReaders(t *testing.T) {
	t.Parallel()
	python := testenv.Python(t)
	type job struct {
		Table    string `json:"table"`
		Snapshot string `json:"snapshot"`
		Scans    string `json:"scans"`
	}
	var jobs []job
	for _, want := range readableCorpus(t) {
		table := testenv.OpenTable(t, want.Dir)
		// The first and last snapshots differ the most.
		for _, id := range slices.Compact([]string{"", firstSnapshot(want), want.CurrentSnapshotID}) {
			jobs = append(jobs, job{want.Dir, id, writeScans(t, table, id)})
		}
	}
	path := filepath.Join(t.TempDir(), "jobs.json")
	if err := os.WriteFile(path, must(json.Marshal(jobs)), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), python, "-W", "ignore", "testdata/agree.py", path)
	command.Stderr = t.Output()
	var report struct {
		Faults  []string
		Vouched map[string][]string
	}
	if output, err := command.Output(); err != nil || json.Unmarshal(output, &report) != nil {
		t.Fatalf("agree.py: %v: %s", err, output)
	}
	for _, fault := range report.Faults {
		t.Error(fault)
	}
	for _, name := range metatable.Names() {
		for _, f := range open(t, "icebergcxx-partition-evolution", name).Schema().Fields() {
			if !slices.Contains(report.Vouched[name], f.Name) {
				t.Errorf("no independent source covered %s.%s", name, f.Name)
			}
		}
	}
}

func firstSnapshot(want testenv.Expected) string {
	if len(want.Snapshots) == 0 {
		return ""
	}
	return want.Snapshots[0].ID
}

// writeScans saves each table that can be read, as an Arrow stream in a new folder.
func writeScans(t *testing.T, table *source.Table, snapshot string) string {
	dir := t.TempDir()
	for _, name := range metatable.Names() {
		meta := must(metatable.Open(table, name))
		if snapshot != "" && !meta.SupportsTimeTravel() {
			continue
		}
		reader := must(meta.NewScan().Use(api.Selector{Snapshot: snapshot}).Build(t.Context()))
		var stream bytes.Buffer
		writer := ipc.NewWriter(&stream, ipc.WithSchema(reader.Schema()))
		for reader.Next() {
			if err := writer.Write(reader.RecordBatch()); err != nil {
				t.Fatal(err)
			}
		}
		if api.CodeOf(reader.Err()) == api.NotFound {
			continue // agree.py objects if its sources can read it
		}
		if reader.Err() != nil || writer.Close() != nil || os.WriteFile(filepath.Join(dir, name), stream.Bytes(), 0o600) != nil {
			t.Fatalf("%s of %s: %v", name, table.Name(), reader.Err())
		}
	}
	return dir
}

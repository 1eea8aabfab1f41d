package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Expected is a corpus table and its answers.
type Expected struct {
	Name string `json:"-"`
	Dir  string `json:"-"`

	Metadata          string   `json:"metadata"`
	RecordedLocation  string   `json:"recorded_location"`
	FormatVersion     int      `json:"format_version"`
	Features          []string `json:"features"`
	CurrentSnapshotID string   `json:"current_snapshot_id"`
	CurrentColumns    []string `json:"current_columns"`
	Refs              map[string]struct {
		Type string `json:"type"`
		ID   string `json:"id"`
	} `json:"refs"`
	// Snapshots has each snapshot under its own schema.
	Snapshots []Snapshot `json:"snapshots"`
	// Current is the current snapshot under the current schema, where that differs.
	Current *Snapshot `json:"current"`
}

// Snapshot holds the answers for one snapshot: Rows, or for a large one
// NullCounts and Sums.
type Snapshot struct {
	ID              string            `json:"id"`
	Columns         []string          `json:"columns"`
	RowCount        int64             `json:"row_count"`
	LiveDataFiles   int               `json:"live_data_files"`
	LiveDeleteFiles int               `json:"live_delete_files"`
	Rows            [][]any           `json:"rows"`
	NullCounts      map[string]int64  `json:"null_counts"`
	Sums            map[string]string `json:"sums"`
	// Unreadable, if set, ends with the path of a missing file.
	Unreadable string `json:"unreadable"`
}

// Refusable reports whether the table has a snapshot id that is not an int64.
func (e Expected) Refusable() bool {
	_, err := strconv.ParseInt(e.CurrentSnapshotID, 10, 64)
	return e.CurrentSnapshotID != "" && err != nil
}

// MissingFile returns the name of the file that makes the snapshot unreadable.
func (s Snapshot) MissingFile() string {
	return s.Unreadable[strings.LastIndexByte(s.Unreadable, '/')+1:]
}

// CorpusTables returns every table of the corpus, by name.
func CorpusTables(t testing.TB) []Expected {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(Corpus(t), "tables", "*.expected.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("the corpus has no tables: %v", err)
	}
	tables := make([]Expected, len(files))
	for i, file := range files {
		tables[i] = CorpusTable(t, strings.TrimSuffix(filepath.Base(file), ".expected.json"))
	}
	return tables
}

// CorpusTable returns one table of the corpus.
func CorpusTable(t testing.TB, name string) Expected {
	t.Helper()
	table := Expected{Name: name, Dir: filepath.Join(Corpus(t), "tables", name)}
	data, err := os.ReadFile(table.Dir + ".expected.json")
	if err == nil {
		err = json.Unmarshal(data, &table)
	}
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return table
}

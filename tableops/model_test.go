package tableops_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/tableops"
)

var modelSeeds = flag.Int("seeds", 2, "how many random histories to try for each format version")

type (
	row   = map[string]any
	state = map[string]row // by key
)

// model acts on a table at random, and predicts its rows with plain maps.
type model struct {
	*fixture
	random  *rand.Rand
	key     []string
	columns []string // that are not in the key
	now     state
	at      map[int64]state // by snapshot
	history []int64
	unused  [][2]string // partition fields still to add
	inUse   bool        // whether the spec has a field to remove

	version, highestVersion int
}

func runModel(t *testing.T, version, seed, highestVersion int) *model {
	m := &model{
		random: rand.New(rand.NewPCG(uint64(seed), uint64(version))), now: state{}, at: map[int64]state{},
		key: []string{"id"}, columns: []string{"region", "at", "day", "amount", "qty", "paid", "tags", "address"},
		fixture: newFixture(t, version, schemaOf("id long!", "region string", "at timestamptz", "day date",
			"amount decimal(9,2)", "qty int", "paid boolean", "tags list", "address struct"), "write.delete.mode", "merge-on-read"),
		unused: [][2]string{{"id", "bucket[3]"}, {"region", "identity"}, {"region", "truncate[1]"}, {"at", "hour"}, {"day", "month"},
			{"amount", "truncate[5000]"}, {"qty", "identity"}, {"paid", "identity"}, {"id", "truncate[20]"}, {"address.zip", "bucket[2]"}},
	}
	if seed%2 == 1 {
		m.key, m.columns = []string{"region", "id"}, m.columns[1:]
	}
	m.random.Shuffle(len(m.unused), func(i, j int) { m.unused[i], m.unused[j] = m.unused[j], m.unused[i] })
	m.version, m.highestVersion = version, highestVersion
	m.upsert()
	for range 16 {
		if m.random.IntN(16) < 7 {
			m.upsert()
		} else {
			m.interfere()
		}
	}
	m.upsertFileAmidRivals()
	return m
}

// interfere makes any change but an upsert.
func (m *model) interfere() {
	switch n := m.random.IntN(9); {
	case n < 2:
		m.rollBack()
	case n < 4:
		m.repartition()
	case n < 5:
		m.addColumn()
	case n < 6:
		m.promote()
	case n < 8 && m.version > 1:
		m.delete()
	case n == 8 && m.version < m.highestVersion:
		m.version++
		m.alter(func(tx *table.Transaction) error { return tx.UpgradeFormatVersion(m.version) })
	}
}

func (m *model) value(column string) any {
	n := m.random.IntN(3)
	if !slices.Contains(m.key, column) && m.random.IntN(6) == 0 {
		return nil
	}
	switch column {
	case "id":
		return strconv.Itoa(m.random.IntN(40))
	case "region":
		return []string{"EU", "East/West", "日本"}[n]
	case "at":
		return time.Unix(int64(n-1)*4000, 0).UTC().Format("2006-01-02T15:04:05.000000") + "+00:00"
	case "day":
		return []string{"1969-12-31", "2024-02-29", "2024-03-01"}[n]
	case "amount":
		return []string{"-0.01", "12.50", "99.00"}[n]
	case "qty":
		return n - 1
	case "paid":
		return n == 0
	case "tags":
		return []any{"a", "b"}[:n]
	case "address":
		return []row{{"city": "Oslo"}, {"zip": 150}, {"city": nil, "zip": 7}}[n]
	}
	return "note " + strconv.Itoa(n)
}

func (m *model) keyOf(r row) string { return fmt.Sprint(r["id"], " ", r[m.key[0]]) }

func merged(old, incoming row) row {
	result := row{}
	maps.Copy(result, old)
	for column, v := range incoming {
		if members, ok := v.(row); ok {
			before, _ := old[column].(row)
			v = merged(before, members)
		}
		result[column] = v
	}
	return result
}

// input draws chunks of rows, and spells them as JSON Lines.
func (m *model) input(count int) (chunks [][]row, text *bytes.Buffer, options tableops.UpsertOptions) {
	text, options = &bytes.Buffer{}, tableops.UpsertOptions{Key: m.key, BatchRows: 4 + m.random.IntN(12)}
	for range count {
		var chunk []row
		for seen, share := map[string]bool{}, m.random.Float64(); len(chunk) < options.BatchRows; {
			incoming := row{}
			for _, column := range slices.Concat(m.key, m.columns) {
				if slices.Contains(m.key, column) || m.random.Float64() < share*share {
					incoming[column] = m.value(column)
				}
			}
			if key := m.keyOf(incoming); !seen[key] {
				seen[key], chunk = true, append(chunk, incoming)
				check(m.t, json.NewEncoder(text).Encode(incoming))
			}
		}
		chunks = append(chunks, chunk)
	}
	return chunks, text, options
}

// predict applies a chunk to the model, and takes the table's current snapshot for its commit.
func (m *model) predict(chunk []row, want *tableops.UpsertResult) {
	next, unchanged := maps.Clone(m.now), want.Unchanged
	for _, incoming := range chunk {
		key := m.keyOf(incoming)
		next[key] = merged(m.now[key], incoming)
		switch want.Rows++; {
		case m.now[key] == nil:
			want.Inserted++
		case spell(m.now[key]) != spell(next[key]):
			want.Updated++
		default:
			want.Unchanged++
		}
	}
	if m.now = next; want.Unchanged-unchanged < int64(len(chunk)) {
		id := m.current()
		m.at[id], m.history, want.Snapshots = next, append(m.history, id), append(want.Snapshots, id)
	}
}

// follow runs an upsert, and after each of its chunks predicts that and calls between.
func (m *model) follow(chunks [][]row, between func(), upsert func(context.Context) (tableops.UpsertResult, error)) {
	var want tableops.UpsertResult
	got, err := upsert(progress.Observe(m.t.Context(), progress.Observer{Step: func(p api.Progress) {
		if p.Stage == "rows" {
			m.predict(chunks[0], &want)
			chunks = chunks[1:]
			between()
		}
	}}))
	check(m.t, err)
	if want.Previous = got.Previous; !cmp.Equal(want, got) || len(chunks) > 0 {
		m.t.Fatalf("got %+v, want %+v and %d more chunks", got, want, len(chunks))
	}
}

func (m *model) upsert() {
	chunks, text, options := m.input(1 + m.random.IntN(2))
	m.follow(chunks, func() {}, func(ctx context.Context) (tableops.UpsertResult, error) {
		return m.UpsertJSONLines(ctx, "model", text, options)
	})
}

// upsertFileAmidRivals changes the table under an upsert that has searched it ahead.
func (m *model) upsertFileAmidRivals() {
	chunks, text, options := m.input(10)
	m.follow(chunks, func() {
		if n := m.random.IntN(8); n < 2 {
			m.interfere()
		} else if n == 2 {
			m.upsert()
		}
	}, func(ctx context.Context) (tableops.UpsertResult, error) {
		return m.UpsertFile(ctx, writeInput(m.t, "model.jsonl", text.String()), options)
	})
}

func (m *model) rollBack() {
	id := m.history[m.random.IntN(len(m.history))]
	_, err := m.Rollback(m.t.Context(), id, tableops.RollbackOptions{})
	check(m.t, err)
	m.now = m.at[id]
}

func (m *model) repartition() {
	if spec, _ := m.meta().Spec(m.meta().DefaultSpecID); m.inUse && m.random.IntN(2) == 0 {
		m.alter(func(tx *table.Transaction) error {
			return tx.UpdateSpec(true).RemoveField(spec.Fields[len(spec.Fields)-1].Name).Commit()
		})
		m.inUse = false
	} else if len(m.unused) > 0 {
		m.partitionBy(m.unused[0][0], m.unused[0][1])
		m.unused, m.inUse = m.unused[1:], true
	}
}

func (m *model) addColumn() {
	name := fmt.Sprintf("note%d", len(m.columns))
	m.columns = append(m.columns, name)
	m.alter(func(tx *table.Transaction) error {
		return tx.UpdateSchema(true, false).AddColumn([]string{name}, iceberg.StringType{}, "", false, nil).Commit()
	})
}

func (m *model) promote() {
	m.alter(func(tx *table.Transaction) error {
		long := iceberg.Optional[iceberg.Type]{Val: iceberg.Int64Type{}, Valid: true}
		return tx.UpdateSchema(true, false).UpdateColumn([]string{"qty"}, table.ColumnUpdate{FieldType: long}).Commit()
	})
}

// delete has iceberg-go write a position delete, or a deletion vector, for one
// row. For more, it may leave the delete file unsorted, which Trino misreads.
func (m *model) delete() {
	keys := slices.Sorted(maps.Keys(m.now))
	// It files position deletes under the newest spec, whatever their data file has, and not every engine applies those.
	if meta := m.meta(); len(keys) < 2 || meta.FormatVersion == 2 && len(meta.Specs) > 1 {
		return
	}
	// And its deletion vectors leave out the position deletes from before an upgrade, which brings those rows back.
	if m.version == 3 && slices.ContainsFunc(m.scan("delete_files"), func(r row) bool { return r["file_format"] == "PARQUET" }) {
		return
	}
	key := keys[m.random.IntN(len(keys))]
	var filter iceberg.BooleanExpression = iceberg.EqualTo(iceberg.Reference("id"), must(strconv.ParseInt(m.now[key]["id"].(string), 10, 64)))
	if len(m.key) > 1 {
		filter = iceberg.NewAnd(filter, iceberg.EqualTo(iceberg.Reference("region"), m.now[key]["region"].(string)))
	}
	altered := m.alter(func(tx *table.Transaction) error { return tx.Delete(m.t.Context(), filter, nil) })
	m.now = maps.Clone(m.now)
	delete(m.now, key)
	snapshot := altered.CurrentSnapshot().SnapshotID
	m.at[snapshot], m.history = m.now, append(m.history, snapshot)
}

// spell prints a row so that the readers' encodings agree: without its nulls, and numbers as text.
func spell(v any) string {
	switch v := v.(type) {
	case row:
		text := "{"
		for _, column := range slices.Sorted(maps.Keys(v)) {
			if v[column] != nil {
				text += column + ":" + spell(v[column]) + " "
			}
		}
		return text + "}"
	default:
		return fmt.Sprint(v)
	}
}

func (m *model) compare(t *testing.T, reader string, snapshot int64, rows []row) {
	t.Helper()
	spellAll := func(rows []row) (texts []string) {
		for _, r := range rows {
			texts = append(texts, spell(r))
		}
		slices.Sort(texts)
		return texts
	}
	if diff := cmp.Diff(spellAll(slices.Collect(maps.Values(m.at[snapshot]))), spellAll(rows)); diff != "" {
		t.Fatalf("%s at commit %d of %s (-model +read):\n%s", reader, slices.Index(m.history, snapshot), m.dir, diff)
	}
}

func TestRandomUpsertsAndRollbacksMatchAModel(t *testing.T) {
	models, snapshots := map[string]*model{}, 0
	for version := 1; version <= 3; version++ {
		for seed := range *modelSeeds {
			t.Logf("format version %d, seed %d", version, seed)
			m := runModel(t, version, seed, 3)
			opened := m.open()
			if len(opened.Meta.Snapshots) != len(m.at) {
				t.Fatalf("the table has %d snapshots, and the model %d", len(opened.Meta.Snapshots), len(m.at))
			}
			for id := range m.at {
				query := inspectcore.RowQuery{Snapshot: api.ID(id)}
				m.compare(t, "Bergscope", id, decodeLines[row](t, export(t, opened, query, output.JSONL)))
			}
			m.expectSound()
			models[m.dir], snapshots = m, snapshots+len(m.at)
		}
	}
	t.Run("PyIceberg", func(t *testing.T) {
		python := exec.CommandContext(t.Context(), testenv.Python(t), append([]string{"testdata/read_snapshots.py"}, slices.Sorted(maps.Keys(models))...)...)
		python.Stderr = t.Output()
		out, err := python.Output()
		check(t, err)
		reads := decodeLines[struct {
			Dir      string
			Snapshot int64
			Rows     []row
		}](t, out)
		if len(reads) != snapshots {
			t.Fatalf("PyIceberg read %d snapshots of %d", len(reads), snapshots)
		}
		for _, read := range reads {
			models[read.Dir].compare(t, "PyIceberg", read.Snapshot, read.Rows)
		}
	})
}

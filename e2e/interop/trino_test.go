//go:build trino

package interop

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/trinotest"
)

// generated selects rows of every type, with a null in each column now and then.
// Its timestamps keep clear of the last second of 1969, which ORC cannot hold.
func generated(from, to int) string {
	columns := []string{"i AS id"}
	for c, column := range [][2]string{
		{"flag", "i % 3 = 0"},
		{"number", "CAST(n % 100000 AS integer)"},
		{"big", "IF(i % 50 = 1, n * 1000003, n % 100)"},
		{"single", "CAST(IF(i % 9 = 4, nan(), n / 8e0) AS real)"},
		{"wide", "IF(i % 9 = 5, -infinity(), n / 7e0)"},
		{"small", "CAST(n % 1000000 * 0.01 AS decimal(9, 2))"},
		{"large", "CAST(n * DECIMAL '12345678901234.0000000001' AS decimal(38, 10))"},
		{"born", "DATE '1970-01-01' + (n % 300000) * INTERVAL '1' DAY"},
		{"clock", "TIME '00:00:00.000001' + (abs(n) % 86400) * INTERVAL '1' SECOND"},
		{"local", "date_add('second', n, IF(i % 2 = 0, TIMESTAMP '1970-01-01 00:00:00.000001', TIMESTAMP '1970-01-01 00:00:00.500000'))"},
		{"zoned", "date_add('second', n, TIMESTAMP '1970-01-01 05:30:00.001999 +05:30')"},
		{"word", "ARRAY['', 'it''s', '日本語のテキスト', 'a b', 'longer than sixteen characters'][i % 5 + 1]"},
		{"text", "'order ' || CAST(n AS varchar)"},
		{"key", "CAST(md5(to_big_endian_64(i)) AS uuid)"},
		{"bytes", "substr(md5(to_big_endian_64(i)), 1, i % 7)"},
		{"point", "CAST(ROW(IF(i % 4 > 0, i), IF(i % 5 > 0, ROW('in', i * 0.5))) AS ROW(x integer, nested ROW(label varchar, y double)))"},
		{"items", "transform(repeat(i, CAST(i % 4 AS integer)), v -> CAST(ROW(v, ARRAY[v, NULL]) AS ROW(n integer, more ARRAY(bigint))))"},
		{"by_number", "MAP(ARRAY[i, -i], ARRAY[MAP(ARRAY['k'], ARRAY[DATE '2024-02-29']), NULL])"},
	} {
		columns = append(columns, fmt.Sprintf(`IF((i + %d) %% 11 > 0, %s) AS "%s"`, c, column[1], column[0]))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT i, i * 2654435761 %% 4000000000 - 2000000000 AS n FROM UNNEST(sequence(%d, %d)) AS t(i))",
		strings.Join(columns, ", "), from, to)
}

type trinoTable struct {
	*trinotest.Server
	t    *testing.T
	name string
}

func (tt trinoTable) run(sql string, session ...string) {
	tt.t.Helper()
	tt.Query(tt.t, strings.ReplaceAll(sql, "$T", tt.name), session...)
}

func TestTrino(t *testing.T) {
	server := trinotest.Start(t)
	test := func(name, with string, write func(trinoTable)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table, dir := trinoTable{server, t, name}, t.TempDir()
			table.run(fmt.Sprintf("CREATE TABLE $T WITH (location = 'file://%s', %s) AS %s WITH NO DATA", dir, with, generated(1, 1)))
			write(table)
			agree(t, dir, table.rows)
		})
	}
	for format, codecs := range map[string]string{"PARQUET": "NONE SNAPPY GZIP ZSTD", "ORC": "NONE SNAPPY GZIP LZ4 ZSTD", "AVRO": "NONE SNAPPY GZIP ZSTD"} {
		name, with := strings.ToLower(format), "format = '"+format+"'"
		test(name+"_codecs", with+", format_version = 1", func(table trinoTable) {
			for i, codec := range strings.Fields(codecs) {
				table.run("INSERT INTO $T "+generated(i*700+1, i*700+700), "disk.compression_codec="+codec,
					"disk.orc_writer_max_stripe_rows=300", "disk.parquet_writer_block_size=20kB")
			}
		})
		test(name+"_changes", with, changeOverTime)
	}
	// Trino reads some of these a second early, so the oracle is what was written.
	t.Run("orc_before_1970", func(t *testing.T) {
		table, dir := trinoTable{server, t, "early"}, t.TempDir()
		table.run(fmt.Sprintf(`CREATE TABLE $T WITH (location = 'file://%s', format = 'ORC') AS SELECT * FROM (VALUES
			(1, TIMESTAMP '1969-12-31 23:59:50.000999', TIMESTAMP '1969-12-31 23:59:50.000999 UTC'),
			(2, TIMESTAMP '1969-12-31 23:59:50.001000', TIMESTAMP '1969-12-31 23:59:50.001000 UTC')) AS t(id, "local", zoned)`, dir))
		agree(t, dir, func(api.Selector, []iceberg.NestedField) [][]any {
			return [][]any{{int32(1), int64(-9_999_001), int64(-9_999_001)}, {int32(2), int64(-9_999_000), int64(-9_999_000)}}
		})
	})
	t.Run("incident", func(t *testing.T) { followAnIncident(trinoTable{server, t, "incident"}) })
	// Trino 434 cannot bucket or truncate binary, and records an infinite partition value as 0.
	for name, partitioning := range map[string]string{
		"identity": "'flag', 'number', 'single', 'small', 'large'",
		"others":   "'born', 'clock', 'zoned', 'word', 'key', 'bytes'",
		"bucket":   "'bucket(big, 5)', 'bucket(large, 5)', 'bucket(born, 5)', 'bucket(clock, 5)', 'bucket(zoned, 5)', 'bucket(word, 5)', 'bucket(key, 5)'",
		"truncate": "'truncate(number, 1000)', 'truncate(big, 7)', 'truncate(small, 50)', 'truncate(word, 2)', 'void(text)'",
		"coarse":   "'year(born)', 'month(local)', 'year(zoned)'",
		"fine":     "'month(born)', 'hour(local)', 'day(zoned)'",
	} {
		test(name, "partitioning = ARRAY["+partitioning+"]", func(table trinoTable) {
			table.run("INSERT INTO $T " + generated(1, 25))
			table.run("DELETE FROM $T WHERE id % 7 = 0")
		})
	}
}

// changeOverTime mixes deletes with changes of schema and partitioning.
func changeOverTime(table trinoTable) {
	table.run("INSERT INTO $T " + generated(1, 60))
	table.run("DELETE FROM $T WHERE id % 7 = 0")
	table.run("ALTER TABLE $T SET PROPERTIES partitioning = ARRAY['flag', 'bucket(number, 2)']")
	table.run("INSERT INTO $T " + generated(61, 120))
	for _, change := range []string{
		"RENAME COLUMN text TO was_text", "ADD COLUMN text varchar", "DROP COLUMN wide", "ADD COLUMN wide varchar",
		"ALTER COLUMN number SET DATA TYPE bigint", "ALTER COLUMN single SET DATA TYPE double", "ALTER COLUMN small SET DATA TYPE decimal(20, 2)",
		"ALTER COLUMN point.x SET DATA TYPE bigint", "ADD COLUMN point.z varchar", "DROP COLUMN point.nested.y",
	} {
		table.run("ALTER TABLE $T " + change)
	}
	table.run("UPDATE $T SET text = 'updated', flag = NOT flag WHERE id % 5 = 1")
	table.run(`MERGE INTO $T t USING (SELECT i * 9 AS id FROM UNNEST(sequence(1, 20)) AS s(i)) s ON t.id = s.id
		WHEN MATCHED AND s.id % 2 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET wide = 'merged' WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)`)
	if !strings.HasPrefix(table.name, "orc") { // Trino 434 cannot rewrite these nested columns in ORC
		table.run("ALTER TABLE $T EXECUTE optimize")
	}
	table.run("DELETE FROM $T WHERE id % 13 = 0")
}

func (tt trinoTable) rows(selector api.Selector, fields []iceberg.NestedField) [][]any {
	sql := "SELECT * FROM " + tt.name
	if selector.Travels() {
		sql += " FOR VERSION AS OF " + selector.Snapshot
	}
	rows := tt.Query(tt.t, sql)
	for i, row := range rows {
		rows[i] = tt.value(&iceberg.StructType{FieldList: fields}, row).([]any)
	}
	return rows
}

// value turns Trino's JSON into a Go value.
func (tt trinoTable) value(t iceberg.Type, encoded any) any {
	if encoded == nil {
		return nil
	}
	var v any
	var err error
	switch t := t.(type) {
	case *iceberg.StructType:
		members := encoded.([]any)
		for i, f := range t.FieldList {
			members[i] = tt.value(f.Type, members[i])
		}
		return members
	case *iceberg.ListType:
		elements := encoded.([]any)
		for i := range elements {
			elements[i] = tt.value(t.Element, elements[i])
		}
		return elements
	case *iceberg.MapType:
		entries := []values.Entry{}
		for key, item := range encoded.(map[string]any) {
			entries = append(entries, values.Entry{Key: tt.value(t.KeyType, key), Value: tt.value(t.ValueType, item)})
		}
		return entries
	case iceberg.BinaryType:
		v, err = base64.StdEncoding.DecodeString(encoded.(string))
	case iceberg.TimestampTzType:
		v, err = values.Parse(t, strings.Replace(encoded.(string), " UTC", "Z", 1))
	default:
		v, err = values.Parse(t, fmt.Sprint(encoded))
	}
	if err != nil {
		tt.t.Fatal(err)
	}
	return v
}

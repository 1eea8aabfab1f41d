package testenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"testing"
)

// CheckJSONL fails the test unless the JSON Lines are the snapshot's rows, in any order.
func (s Snapshot) CheckJSONL(t testing.TB, jsonl []byte) {
	t.Helper()
	var rows [][]any
	for line := range bytes.Lines(jsonl) {
		columns, row, err := decodeRecord(line)
		if err != nil || !slices.Equal(columns, s.Columns) {
			t.Fatalf("snapshot %s: the record %s has the columns %q (%v); want %q", s.ID, line, columns, err, s.Columns)
		}
		rows = append(rows, row)
	}
	if int64(len(rows)) != s.RowCount {
		t.Fatalf("snapshot %s has %d rows; want %d", s.ID, len(rows), s.RowCount)
	}
	if s.Rows == nil {
		s.checkTotals(t, rows)
		return
	}
	got, want := Canonical(rows), Canonical(s.Rows)
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("snapshot %s: sorted row %d is\n%s\nwant\n%s", s.ID, i, got[i], want[i])
		}
	}
}

func decodeRecord(line []byte) (columns []string, row []any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var key, value any
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		columns, row = append(columns, fmt.Sprint(key)), append(row, value)
	}
	return columns, row, err
}

func (s Snapshot) checkTotals(t testing.TB, rows [][]any) {
	t.Helper()
	for c, column := range s.Columns {
		wantSum, summed := s.Sums[column]
		nulls, sum := int64(0), new(big.Int)
		for _, row := range rows {
			switch v := row[c].(type) {
			case nil:
				nulls++
			case float64:
				sum.Add(sum, big.NewInt(int64(v)))
			case string:
				if n, ok := new(big.Int).SetString(v, 10); summed && ok {
					sum.Add(sum, n)
				}
			}
		}
		if want, counted := s.NullCounts[column]; counted && nulls != want {
			t.Errorf("snapshot %s: %s has %d nulls; want %d", s.ID, column, nulls, want)
		}
		if summed && sum.String() != wantSum {
			t.Errorf("snapshot %s: %s sums to %s; want %s", s.ID, column, sum, wantSum)
		}
	}
}

// Canonical returns decoded JSON rows as sorted text. A map's entries have no
// order, and its encoding is a list of pairs, so every list of pairs is sorted.
func Canonical(rows [][]any) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			texts[i] += canonical(cell) + " | "
		}
	}
	slices.Sort(texts)
	return texts
}

func canonical(v any) string {
	switch v := v.(type) {
	case []any:
		items, pairs := make([]string, len(v)), true
		for i, item := range v {
			pair, _ := item.([]any)
			items[i], pairs = canonical(item), pairs && len(pair) == 2
		}
		if pairs {
			slices.Sort(items)
		}
		return fmt.Sprint(items)
	case map[string]any:
		members := make(map[string]string, len(v))
		for name, member := range v {
			members[name] = canonical(member)
		}
		return fmt.Sprint(members)
	}
	return fmt.Sprintf("%#v", v)
}

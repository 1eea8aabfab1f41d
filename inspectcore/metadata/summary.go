package metadata

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Summary is what a writer says of its commit, in the order written. It is nil
// if there is none. A map for each would double the time to open a long history.
type Summary []api.Property

// Get returns the value of a key, or "".
func (s Summary) Get(key string) string {
	for i := len(s) - 1; i >= 0; i-- { // slices.Backward would copy each pair
		if s[i].Key == key {
			return s[i].Value
		}
	}
	return ""
}

// All yields the keys and values.
func (s Summary) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, p := range s {
			if !yield(p.Key, p.Value) {
				return
			}
		}
	}
}

// Details returns all but the operation, which callers must not change.
func (s Summary) Details() []api.Property {
	isOperation := func(p api.Property) bool { return p.Key == "operation" }
	if slices.IndexFunc(s, isOperation) == 0 { // where most writers put it
		return s[1:]
	}
	return slices.DeleteFunc(slices.Clone(s), isOperation)
}

// Sorted returns a copy by key, in which each key is once.
func (s Summary) Sorted() []api.Property {
	sorted := append(make([]api.Property, 0, len(s)), s...)
	slices.Reverse(sorted)
	slices.SortStableFunc(sorted, func(a, b api.Property) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(sorted, func(a, b api.Property) bool { return a.Key == b.Key })
}

// Operation returns append, overwrite, delete or replace, or "" if the
// snapshot has no summary.
func (s *Snapshot) Operation() string { return s.Summary.Get("operation") }

// Count returns a number from the summary, such as "added-records".
func (s *Snapshot) Count(key string) (int64, bool) {
	text := s.Summary.Get(key)
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// Job returns the id of the query or job that the summary names, or "".
func (s *Snapshot) Job() string {
	for _, key := range []string{"spark.app.id", "trino_query_id", "flink.job-id", "kafka.connect.commit-id", "hive.query.id", "app-id"} {
		if id := s.Summary.Get(key); id != "" {
			return id
		}
	}
	return ""
}

// engineSigns are the keys that only one engine writes.
var engineSigns = [...]struct{ key, engine string }{
	{"spark.app.id", "spark"}, {"trino_query_id", "trino"}, {"flink.job-id", "flink"}, {"kafka.connect.commit-id", "kafka-connect"},
}

// Engine returns the engine that wrote the snapshot, such as "spark 3.5.1",
// as far as the summary tells.
func (s *Snapshot) Engine() string {
	name := s.Summary.Get("engine-name")
	for i := 0; name == "" && i < len(engineSigns); i++ {
		if s.Summary.Get(engineSigns[i].key) != "" {
			name = engineSigns[i].engine
		}
	}
	if version := s.Summary.Get("engine-version"); version != "" {
		return strings.TrimSpace(name + " " + version)
	}
	return name
}

// JobName returns the name of the application that the summary names, or "".
func (s *Snapshot) JobName() string {
	return cmp.Or(s.Summary.Get("app-name"), s.Summary.Get("spark.app.name"))
}

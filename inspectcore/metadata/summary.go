package metadata

import (
	"cmp"
	"strconv"
	"strings"
)

// Operation returns append, overwrite, delete or replace, or "" if the
// snapshot has no summary.
func (s *Snapshot) Operation() string { return s.Summary["operation"] }

// Count returns a number from the summary, such as "added-records".
func (s *Snapshot) Count(key string) (int64, bool) {
	text, ok := s.Summary[key]
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// Job returns the id of the query or job that the summary names, or "".
func (s *Snapshot) Job() string {
	for _, key := range []string{"spark.app.id", "trino_query_id", "flink.job-id", "kafka.connect.commit-id", "hive.query.id", "app-id"} {
		if id := s.Summary[key]; id != "" {
			return id
		}
	}
	return ""
}

// Engine returns the engine that wrote the snapshot, such as "spark 3.5.1",
// as far as the summary tells.
func (s *Snapshot) Engine() string {
	name := s.Summary["engine-name"]
	for _, sign := range [][2]string{
		{"spark.app.id", "spark"}, {"trino_query_id", "trino"}, {"flink.job-id", "flink"}, {"kafka.connect.commit-id", "kafka-connect"},
	} {
		if s.Summary[sign[0]] != "" {
			name = cmp.Or(name, sign[1])
		}
	}
	return strings.TrimSpace(name + " " + s.Summary["engine-version"])
}

// JobName returns the name of the application that the summary names, or "".
func (s *Snapshot) JobName() string {
	return cmp.Or(s.Summary["app-name"], s.Summary["spark.app.name"])
}

package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// statements adds to a finding the SQL that mends it, for a session whose
// current catalog is the table's. Names are untrusted, and always quoted.
type statements struct {
	namespace, name string
	spark, trino    string // the table, as an argument of a procedure and as an identifier
}

// uniqueSuffix is what Trino appends to the name of a table's folder.
var uniqueSuffix = regexp.MustCompile(`-[0-9a-f]{32}$`)

func newStatements(t *source.Table, identifier []string) statements {
	if len(identifier) < 2 {
		parent, name := store.Split(strings.TrimRight(t.Meta.Location, "/"))
		_, namespace := store.Split(parent)
		if namespace = strings.TrimSuffix(namespace, ".db"); namespace == "" {
			namespace = "default"
		}
		identifier = []string{namespace, uniqueSuffix.ReplaceAllString(name, "")}
	}
	last := len(identifier) - 1
	s := statements{namespace: strings.Join(identifier[:last], "."), name: identifier[last]}
	quoted := make([]string, len(identifier))
	for i, part := range identifier {
		if quoted[i] = part; !plainName.MatchString(part) {
			quoted[i] = quote(part, "`")
		}
	}
	s.spark = "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(strings.Join(quoted, ".")) + "'"
	s.trino = quote(s.namespace, `"`) + "." + quote(s.name, `"`)
	return s
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func (s statements) call(procedure, arguments string) string {
	return fmt.Sprintf("CALL system.%s(table => %s%s)", procedure, s.spark, arguments)
}

func (s statements) execute(command string) string {
	return "ALTER TABLE " + s.trino + " EXECUTE " + command
}

func (s statements) rollback(f api.Finding, id int64) api.Finding {
	f.SparkSQL = s.call("rollback_to_snapshot", fmt.Sprint(", snapshot_id => ", id))
	f.TrinoSQL = fmt.Sprintf("CALL system.rollback_to_snapshot(%s, %s, %d)", quote(s.namespace, "'"), quote(s.name, "'"), id)
	return f
}

// compact takes the keys and values of Spark's options, if any.
func (s statements) compact(f api.Finding, options string) api.Finding {
	if options != "" {
		options = ", options => map(" + options + ")"
	}
	f.SparkSQL, f.TrinoSQL = s.call("rewrite_data_files", options), s.execute("optimize")
	return f
}

func (s statements) rewriteDeletes(f api.Finding) api.Finding {
	f.SparkSQL = s.call("rewrite_position_delete_files", ", options => map('rewrite-all', 'true')")
	return f
}

func (s statements) rewriteManifests(f api.Finding) api.Finding {
	f.SparkSQL, f.TrinoSQL = s.call("rewrite_manifests", ""), s.execute("optimize_manifests")
	return f
}

func (s statements) expire(f api.Finding) api.Finding {
	f.SparkSQL, f.TrinoSQL = s.call("expire_snapshots", ", retain_last => 100"), s.execute("expire_snapshots(retention_threshold => '7d')")
	return f
}

func (s statements) analyze(f api.Finding) api.Finding {
	f.SparkSQL, f.TrinoSQL = s.call("compute_table_stats", ""), "ANALYZE "+s.trino
	return f
}

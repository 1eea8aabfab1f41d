package check

import (
	"fmt"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/copyas"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// statements adds to a finding the SQL that mends it, for a session whose
// current catalog is the table's. A name that cannot be quoted safely gets none.
type statements struct {
	copyas.TableNames
	safe bool
}

func newStatements(t *source.Table, identifier []string) statements {
	names, safe := copyas.NameTable(t, identifier)
	return statements{names, safe}
}

// with gives a finding a Spark procedure, with the arguments after the table, and a Trino statement.
func (s statements) with(f api.Finding, procedure, arguments, trino string) api.Finding {
	if s.safe {
		f.SparkSQL, f.TrinoSQL = fmt.Sprintf("CALL system.%s(table => %s%s)", procedure, s.SparkArgument, arguments), trino
	}
	return f
}

func (s statements) execute(command string) string {
	return "ALTER TABLE " + s.Trino + " EXECUTE " + command
}

func (s statements) rollback(f api.Finding, id int64) api.Finding {
	return s.with(f, "rollback_to_snapshot", fmt.Sprint(", snapshot_id => ", id), fmt.Sprintf("CALL system.rollback_to_snapshot(%s, %d)", s.TrinoArguments, id))
}

func (s statements) compact(f api.Finding) api.Finding {
	return s.with(f, "rewrite_data_files", "", s.execute("optimize"))
}

func (s statements) applyDeletes(f api.Finding) api.Finding {
	return s.with(f, "rewrite_data_files", ", options => map('delete-file-threshold', '1', 'remove-dangling-deletes', 'true')", s.execute("optimize"))
}

// rewriteAll has no form in Trino, which rewrites only small files.
func (s statements) rewriteAll(f api.Finding) api.Finding {
	return s.with(f, "rewrite_data_files", ", options => map('rewrite-all', 'true')", "")
}

func (s statements) dropDanglingKeys(f api.Finding) api.Finding {
	return s.with(f, "rewrite_data_files", ", options => map('remove-dangling-deletes', 'true')", "")
}

func (s statements) dropDanglingPositions(f api.Finding) api.Finding {
	return s.with(f, "rewrite_position_delete_files", ", options => map('rewrite-all', 'true')", "")
}

func (s statements) rewriteManifests(f api.Finding) api.Finding {
	return s.with(f, "rewrite_manifests", "", s.execute("optimize_manifests"))
}

func (s statements) expire(f api.Finding) api.Finding {
	return s.with(f, "expire_snapshots", ", retain_last => 100", s.execute("expire_snapshots(retention_threshold => '7d')"))
}

func (s statements) analyze(f api.Finding) api.Finding {
	return s.with(f, "compute_table_stats", "", "ANALYZE "+s.Trino)
}

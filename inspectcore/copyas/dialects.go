package copyas

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/store"
)

func spark() dialect {
	return dialect{
		name: func(d *draft, name string) string {
			if strings.Contains(name, "${") { // Spark substitutes its variables before it parses
				return d.cannot("spell the name %q", name)
			}
			return quoteName(d, "`", name)
		},
		text: sparkText,
		from: catalogTable(" VERSION AS OF "),
		types: map[string]string{
			"boolean": "BOOLEAN", "int": "INT", "long": "BIGINT", "float": "FLOAT", "double": "DOUBLE", "date": "DATE",
			"timestamp": "TIMESTAMP_NTZ", "timestamptz": "TIMESTAMP", "string": "STRING", "binary": "BINARY",
		},
		literals: map[string]string{
			"date": "DATE '%s'", "timestamp": "TIMESTAMP_NTZ '%s'", "timestamptz": "TIMESTAMP '%s'", "uuid": "'%s'", "binary": "X'%s'",
		},
		metadata: func(column expr.Column) string {
			if len(column) > 1 {
				return ""
			}
			return "`" + column.String() + "`"
		},
	}
}

func trino() dialect {
	return dialect{
		name: standardName,
		text: standardText,
		from: catalogTable(" FOR VERSION AS OF "),
		types: map[string]string{
			"boolean": "BOOLEAN", "int": "INTEGER", "long": "BIGINT", "float": "REAL", "double": "DOUBLE", "date": "DATE", "time": "TIME(6)",
			"timestamp": "TIMESTAMP(6)", "timestamptz": "TIMESTAMP(6) WITH TIME ZONE",
			"timestamp_ns": "TIMESTAMP(9)", "timestamptz_ns": "TIMESTAMP(9) WITH TIME ZONE",
			"string": "VARCHAR", "uuid": "UUID", "binary": "VARBINARY",
		},
		literals: map[string]string{
			"date": "DATE '%s'", "time": "TIME '%s'", "uuid": "UUID '%s'", "binary": "X'%s'",
			"timestamp": "TIMESTAMP '%s'", "timestamptz": "TIMESTAMP '%s'", "timestamp_ns": "TIMESTAMP '%s'", "timestamptz_ns": "TIMESTAMP '%s'",
		},
		metadata:   func(column expr.Column) string { return map[int]string{rows.FileID: `"$path"`}[column[0].ID] },
		likeEscape: ` ESCAPE '\'`,
		ieee:       true,
	}
}

func duckDB() dialect {
	return dialect{
		name: standardName,
		text: standardText,
		from: icebergScan,
		types: map[string]string{
			"boolean": "BOOLEAN", "int": "INTEGER", "long": "BIGINT", "float": "FLOAT", "double": "DOUBLE", "date": "DATE", "time": "TIME",
			"timestamp": "TIMESTAMP", "timestamptz": "TIMESTAMPTZ", "timestamp_ns": "TIMESTAMP_NS", "string": "VARCHAR", "uuid": "UUID", "binary": "BLOB",
		},
		literals: map[string]string{
			"date": "DATE '%s'", "time": "TIME '%s'", "uuid": "UUID '%s'", "binary": "from_hex('%s')",
			"timestamp": "TIMESTAMP '%s'", "timestamptz": "TIMESTAMPTZ '%s'", "timestamp_ns": "TIMESTAMP_NS '%s'",
		},
		metadata:   func(expr.Column) string { return "" },
		likeEscape: ` ESCAPE '\'`,
	}
}

func catalogTable(version string) func(sql) string {
	return func(q sql) string {
		if q.snapshotID == "" {
			return q.dotted(q.catalogName())
		}
		return q.dotted(q.catalogName()) + version + q.snapshotID
	}
}

// icebergScan names a moved table by its folder, the only way in which DuckDB finds its files.
func icebergScan(q sql) string {
	arguments := []string{q.quoted(q.table.MetadataFile)}
	if q.table.Moved {
		_, file := store.Split(q.table.MetadataFile)
		version, compressed := strings.CutSuffix(strings.TrimSuffix(file, ".metadata.json"), ".gz")
		arguments = []string{q.quoted(q.table.Location), "version = " + q.quoted(version), "allow_moved_paths = true"}
		if compressed {
			arguments = append(arguments, "metadata_compression_codec = 'gzip'")
		}
	}
	if q.snapshotID != "" {
		arguments = append(arguments, "snapshot_from_id = "+q.snapshotID)
	}
	return "iceberg_scan(" + strings.Join(arguments, ", ") + ")"
}

func standardName(d *draft, name string) string { return quoteName(d, `"`, name) }

// quoteName refuses control characters, which no quoting keeps from a terminal that the query is pasted into.
func quoteName(d *draft, quote, name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return d.cannot("spell the name %q", name)
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

func standardText(text string) string {
	quoted := escape(text, func(r rune) string {
		switch {
		case r == '\'':
			return "''"
		case unicode.IsControl(r):
			return fmt.Sprintf("' || chr(%d) || '", r)
		}
		return string(r)
	})
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "(" + quoted + ")"
	}
	return quoted
}

func sparkText(text string) string {
	quoted := escape(text, func(r rune) string {
		switch {
		case r == '\'' || r == '\\':
			return `\` + string(r)
		case unicode.IsControl(r):
			return fmt.Sprintf(`\u%04X`, r)
		}
		return string(r)
	})
	return strings.ReplaceAll(quoted, "${", `\u0024{`)
}

func escape(text string, spell func(rune) string) string {
	return "'" + strings.Join(mapped([]rune(text), spell), "") + "'"
}

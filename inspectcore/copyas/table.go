package copyas

import (
	"strings"

	"github.com/bergscope/bergscope/inspectcore/source"
)

// TableNames are a table's name as statements other than queries take it.
type TableNames struct {
	// SparkArgument is a string for a procedure's table argument.
	SparkArgument string
	// Trino is an identifier, and TrinoArguments the schema and the name as two strings.
	Trino, TrinoArguments string
}

// NameTable quotes a table's identifier or, with none, a guess from its
// folders. It fails for a name that cannot be written safely.
func NameTable(t *source.Table, identifier []string) (names TableNames, ok bool) {
	d := &draft{table: t, identifier: identifier}
	parts := d.catalogName()
	if len(parts) == 1 {
		parts = []string{"default", parts[0]}
	}
	schema, name := strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]
	names = TableNames{
		SparkArgument:  sparkText(strings.Join(mapped(parts, func(part string) string { return spark().name(d, part) }), ".")),
		Trino:          standardName(d, schema) + "." + standardName(d, name),
		TrinoArguments: standardText(schema) + ", " + standardText(name),
	}
	return names, d.refusal == ""
}

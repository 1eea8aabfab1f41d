package api

// Severity says how much a finding matters.
type Severity string

// The severities, gravest first.
const (
	SeverityError   Severity = "error"   // the table does not read, or not rightly
	SeverityWarning Severity = "warning" // it reads, but slowly or not in every engine
	SeverityInfo    Severity = "info"
)

// Finding is one record of OpCheck. Fields that do not apply are empty, and
// null in the record.
type Finding struct {
	Code     string   `json:"code"` // stable: callers may branch on it
	Severity Severity `json:"severity"`
	Path     string   `json:"path"` // as the table records it
	Message  string   `json:"message"`
	Evidence string   `json:"evidence"`
	Fix      string   `json:"fix"`
	// SparkSQL and TrinoSQL carry out the fix.
	SparkSQL string `json:"spark_sql"`
	TrinoSQL string `json:"trino_sql"`
	// SnapshotID is the snapshot in which it was found.
	SnapshotID string `json:"snapshot_id"`
	// Link is the fragment of the page's view that shows it.
	Link string `json:"link"`
}

// CheckArgs are the optional arguments of OpCheck.
type CheckArgs struct {
	// Identifier is the table's name in its catalog, in parts. Without it,
	// statements name the table after its folder and the one above.
	Identifier []string `json:"identifier,omitempty"`
}

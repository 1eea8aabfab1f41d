package api

// The questions about rows that only the page asks.
const (
	// OpDiffTotals takes the request of OpDiff, and answers with DiffTotals.
	OpDiffTotals Op = "diff-totals"
	// OpOrigin takes a selector, Field (a dotted name) and the row: OriginArgs,
	// or else the first that matches Where. It answers with Origin.
	OpOrigin Op = "origin"
	// OpCopyAs takes the request of OpRows, and answers with a []Snippet.
	OpCopyAs Op = "copy-as"
)

// The values of ChangeTypeColumn.
const (
	ChangeInsert = "INSERT"
	ChangeDelete = "DELETE"
	ChangeBefore = "UPDATE_BEFORE"
	ChangeAfter  = "UPDATE_AFTER"
	ChangeUpdate = "UPDATE" // only with ChangeArgs.Lines
)

// The columns that diff and blame put after the row's own, in this order.
const (
	ChangeTypeColumn = "_change_type"
	// CommitIDColumn is blame's. It is null for a row that was already there
	// where expired history begins.
	CommitIDColumn = "_commit_snapshot_id"

	// With ChangeArgs.Details.
	CommitTimeColumn      = "_commit_timestamp"
	CommitOperationColumn = "_commit_operation"
	CommitEngineColumn    = "_commit_engine"
	CommitJobColumn       = "_commit_job"

	// With ChangeArgs.Lines. ChangedColumn lists the indexes of the columns that
	// an UPDATE changes: "2,5". One column for each of the row's follows it,
	// named OldPrefix + name, with the old value of a changed cell and else null.
	ChangedColumn = "_changed"
	OldPrefix     = "_old."
)

// ChangeArgs are the optional arguments of OpDiff and OpBlame.
type ChangeArgs struct {
	// Lines gives a changed row as one UPDATE record, with the new values.
	Lines bool `json:"lines,omitempty"`
	// Details adds the time, operation, engine and job of each commit to a blame.
	Details bool `json:"details,omitempty"`
	// Totals gives a diff's counts as records, in place of its rows.
	Totals bool `json:"totals,omitempty"`
	// AutoKey takes the schema's identifier fields as the key, where none is given.
	AutoKey bool `json:"autoKey,omitempty"`
}

// DiffTotals sums up a diff.
type DiffTotals struct {
	From     string `json:"from"` // a snapshot id, or "" for the empty table
	To       string `json:"to"`
	SchemaID int    `json:"schemaId"`
	// Key is the key that was used, and Identifier the one that the schema offers.
	Key        []string `json:"key,omitempty"`
	Identifier []string `json:"identifier,omitempty"`

	Inserted int64 `json:"inserted"`
	Deleted  int64 `json:"deleted"`
	Updated  int64 `json:"updated"`
	// Columns are those that updates changed, the most often changed first.
	Columns []ColumnChanges `json:"columns,omitempty"`
	// NotCompared names the fields that only From's schema has.
	NotCompared []string `json:"notCompared,omitempty"`
	// Files counts the data files that differ between the sides, or whose deletes do.
	Files int `json:"files"`
}

// ColumnChanges counts the updates that changed a column.
type ColumnChanges struct {
	Name    string `json:"name"`
	FieldID int    `json:"fieldId"`
	Rows    int64  `json:"rows"`
}

// OriginArgs name a row by its _file and _pos.
type OriginArgs struct {
	File string `json:"file,omitempty"`
	Pos  int64  `json:"pos,omitempty"`
}

// The values of Origin.How.
const (
	ValueStored         = "stored"
	ValuePromoted       = "promoted"
	ValueFromPartition  = "partition"
	ValueByNameMapping  = "name_mapping"
	ValueByPosition     = "position"
	ValueInitialDefault = "initial_default"
	ValueAbsent         = "absent" // null, since the file lacks the column
	ValueMetadata       = "metadata"
)

// Origin says where one cell's value came from.
type Origin struct {
	Column  string  `json:"column"`
	FieldID int     `json:"fieldId"`
	Type    string  `json:"type"`
	Value   *string `json:"value"` // as text, or nil for null

	How string `json:"how"` // ValueStored or one of its kin
	Why string `json:"why"` // the same in full sentences
	// StoredName and StoredType are the column's in the file, if the file supplies it.
	StoredName string `json:"storedName,omitempty"`
	StoredType string `json:"storedType,omitempty"`

	File      string `json:"file"`     // as recorded
	Relative  string `json:"relative"` // to the table's folder
	Format    string `json:"format"`
	Pos       int64  `json:"pos"`
	Partition string `json:"partition,omitempty"` // "day=2024-03-14"

	// Commit added the file. A rewrite adds files too, so the value may be older: blame tells.
	Commit FileCommit `json:"commit"`
}

// FileCommit says who made a snapshot, and when. Of an expired one only the id is known.
type FileCommit struct {
	ID          string `json:"id"`
	Expired     bool   `json:"expired,omitempty"`
	TimestampMs int64  `json:"timestampMs,omitempty"`
	Operation   string `json:"operation,omitempty"`
	Engine      string `json:"engine,omitempty"`
	Job         string `json:"job,omitempty"`
}

// CopyAsArgs are the optional arguments of OpCopyAs.
type CopyAsArgs struct {
	// Identifier is the table's name in its catalog, in parts, if it has one.
	Identifier []string `json:"identifier,omitempty"`
}

// Snippet is a view of rows as another tool would ask for it.
type Snippet struct {
	Tool string `json:"tool"` // Spark, Trino, DuckDB or PyIceberg
	// Code is empty if the tool cannot give the same rows, and Note then says why.
	Code string `json:"code,omitempty"`
	Note string `json:"note,omitempty"`
}

package api

// The page's questions about history.
const (
	// OpTimeline takes [TimelineArgs] and gives a [Timeline]. It reads no file.
	OpTimeline Op = "timeline"
	// OpSpecChanges takes the same arguments and gives a [SpecChange] for each
	// commit of that window that began to write under another partition spec.
	// Only manifest lists tell, so it reads them, if the table has several specs.
	OpSpecChanges Op = "spec_changes"
	// OpCommit takes a selector and gives [CommitDetails]. It reads no file.
	OpCommit Op = "commit"
)

// TimelineArgs asks for a window of the timeline, which runs newest first.
type TimelineArgs struct {
	Offset int `json:"offset"`
	Count  int `json:"count"`
	// Filter keeps the commits whose id, refs or summary hold the text.
	Filter string `json:"filter,omitempty"`
	// Find is a snapshot id whose row is wanted.
	Find string `json:"find,omitempty"`
}

// Timeline is a window of commits.
type Timeline struct {
	Total  int           `json:"total"` // rows that pass the filter
	Lanes  int           `json:"lanes"` // the width of the whole graph
	Offset int           `json:"offset"`
	Rows   []TimelineRow `json:"rows"`
	Found  int           `json:"found"` // the row of TimelineArgs.Find, or -1
}

// TimelineRow is a commit and the lines to draw beside it. Under a filter
// there are no lines. Lane 0 is the current snapshot's ancestry.
type TimelineRow struct {
	Commit
	Lane int `json:"lane"` // of the commit's dot
	// Through are the lanes that pass the row from top to bottom.
	Through []int `json:"through,omitempty"`
	// Into are the lanes that come from the top and end at the dot.
	Into []int `json:"into,omitempty"`
	// Down tells that a line leaves the dot downwards, in its lane.
	Down bool `json:"down,omitempty"`
}

// Commit is a snapshot as lists show it. Counts come from its summary, and are
// nil where that has none.
type Commit struct {
	ID             string `json:"id"`
	ShortID        string `json:"shortId"` // enough digits to tell it from the rest
	ParentID       string `json:"parentId,omitempty"`
	ParentExpired  bool   `json:"parentExpired,omitempty"`
	SequenceNumber int64  `json:"sequenceNumber"`
	TimestampMs    int64  `json:"timestampMs"`
	Operation      string `json:"operation"`
	Engine         string `json:"engine,omitempty"`
	Job            string `json:"job,omitempty"`     // the id of the query or application
	JobName        string `json:"jobName,omitempty"` // its name, where recorded
	Refs           []Ref  `json:"refs,omitempty"`

	Current  bool `json:"current,omitempty"`
	Ancestor bool `json:"ancestor,omitempty"` // the current snapshot, or an ancestor of it
	// RolledBack tells that it was once current and is no longer an ancestor.
	RolledBack bool `json:"rolledBack,omitempty"`
	// Restores are the times at which the table was set back to it.
	Restores []Restore `json:"restores,omitempty"`

	SchemaID *int `json:"schemaId"`
	// PreviousSchemaID is the parent's schema, if that is another.
	PreviousSchemaID *int `json:"previousSchemaId,omitempty"`

	AddedRecords       *int64 `json:"addedRecords,omitempty"`
	DeletedRecords     *int64 `json:"deletedRecords,omitempty"` // in data files that were removed
	AddedDeletes       *int64 `json:"addedDeletes,omitempty"`   // positions and equality keys in new delete files
	AddedFiles         *int64 `json:"addedFiles,omitempty"`
	DeletedFiles       *int64 `json:"deletedFiles,omitempty"`
	AddedDeleteFiles   *int64 `json:"addedDeleteFiles,omitempty"`
	RemovedDeleteFiles *int64 `json:"removedDeleteFiles,omitempty"`
	TotalRecords       *int64 `json:"totalRecords,omitempty"` // before deletes
}

// Restore records that the table was set back, or forward again, to a commit.
type Restore struct {
	TimestampMs int64  `json:"timestampMs"`
	From        string `json:"from"` // the snapshot that was current until then
}

// CommitDetails is all that the metadata file says of a snapshot.
type CommitDetails struct {
	Commit
	ManifestList string     `json:"manifestList"` // from the table's folder
	Children     []string   `json:"children"`
	Summary      []Property `json:"summary"`
	Totals       Totals     `json:"totals"`
	// SchemaChanges lead from the parent's schema to this one's.
	SchemaChanges []Change `json:"schemaChanges"`
}

// SpecChange marks the first commit written under another partition spec.
type SpecChange struct {
	SnapshotID string `json:"snapshotId"`
	From       Layout `json:"from"`
	To         Layout `json:"to"`
}

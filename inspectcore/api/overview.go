package api

// OpOverview takes a selector and gives an [Overview]. It reads no file.
const OpOverview Op = "overview"

// Overview describes a table at one snapshot.
type Overview struct {
	Name             string   `json:"name"`
	Location         string   `json:"location"` // where it lies
	RecordedLocation string   `json:"recordedLocation"`
	Moved            bool     `json:"moved"`
	MetadataFile     string   `json:"metadataFile"`
	UUID             string   `json:"uuid"`
	FormatVersion    int      `json:"formatVersion"`
	LastUpdatedMs    int64    `json:"lastUpdatedMs"`
	Notes            []string `json:"notes"`

	Snapshots         int    `json:"snapshots"`
	CurrentSnapshotID string `json:"currentSnapshotId"`
	CurrentSchemaID   int    `json:"currentSchemaId"`

	// Commit is the selected snapshot, or nil in a table without one.
	Commit *Commit `json:"commit"`
	// Older and Newer are the snapshots one step away, or "".
	Older  string `json:"older"`
	Newer  string `json:"newer"`
	Totals Totals `json:"totals"`

	// SchemaID and Fields are the schema that the selector reads under.
	SchemaID   int        `json:"schemaId"`
	Fields     []Field    `json:"fields"`
	Spec       Layout     `json:"spec"`      // the default one
	SortOrder  Layout     `json:"sortOrder"` // the default one
	Refs       []Ref      `json:"refs"`      // main, then branches, then tags
	Properties []Property `json:"properties"`
}

// Totals are what a snapshot's summary records; each is nil if it does not.
// Records counts rows before delete files are applied.
type Totals struct {
	Records         *int64 `json:"records"`
	DataFiles       *int64 `json:"dataFiles"`
	DeleteFiles     *int64 `json:"deleteFiles"`
	PositionDeletes *int64 `json:"positionDeletes"`
	EqualityDeletes *int64 `json:"equalityDeletes"`
	Bytes           *int64 `json:"bytes"`
}

// Ref is a branch or a tag.
type Ref struct {
	Name       string `json:"name"`
	Type       string `json:"type"` // "branch" or "tag"
	SnapshotID string `json:"snapshotId"`
}

// Property is a table property or an entry of a snapshot's summary.
type Property struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

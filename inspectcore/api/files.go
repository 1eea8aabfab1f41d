package api

// The page's questions about a snapshot's files. Each takes a selector. Paths
// in answers are from the table's folder, where they lie beneath it.
const (
	// OpFileTree gives a [FileTree]. It reads the manifest list.
	OpFileTree Op = "file_tree"
	// OpFileList takes [FileListArgs] and Where, and answers with one record
	// for each file, with the columns ListedPath and its kin.
	OpFileList Op = "file_list"

	// These take [FileArgs].
	OpFileRecord Op = "file_record" // gives a FileRecord
	OpFileRaw    Op = "file_raw"    // gives a []RawRecord
	OpFileFooter Op = "file_footer" // gives a Footer
	OpFileBlobs  Op = "file_blobs"  // gives Blobs
	// OpFileRows answers with a data file's live rows and their _pos, or with
	// the positions or keys that a delete file holds.
	OpFileRows Op = "file_rows"
	// OpDeletedRows answers with the rows of a data file that deletes remove.
	OpDeletedRows Op = "deleted_rows"
)

// NodeKind says what a node of the tree is.
type NodeKind string

// The kinds of node. The last four are entries of a manifest.
const (
	NodeMetadata            NodeKind = "metadata file"
	NodeSnapshot            NodeKind = "snapshot"
	NodeManifestList        NodeKind = "manifest list"
	NodeManifest            NodeKind = "manifest"
	NodeStatistics          NodeKind = "statistics"
	NodePartitionStatistics NodeKind = "partition statistics"
	NodeData                NodeKind = "data"
	NodePositionDeletes     NodeKind = "position deletes"
	NodeEqualityDeletes     NodeKind = "equality deletes"
	NodeDeletionVector      NodeKind = "deletion vector"
)

// SnapshotNode stands in place of a path for the snapshot, which has no file.
const SnapshotNode = ":snapshot"

// FileTree is the tree of a snapshot's files, down to its manifests.
type FileTree struct {
	MetadataFile string `json:"metadataFile"`
	Snapshot     string `json:"snapshot"`     // "" in a table without one
	ManifestList string `json:"manifestList"` // "" where the snapshot names its manifests itself
	// Error tells why the manifests are unknown. The rest of the tree stands.
	Error      *Error           `json:"error,omitempty"`
	Manifests  []ManifestNode   `json:"manifests"`
	Statistics []StatisticsNode `json:"statistics"` // this snapshot's first
}

// ManifestNode is a manifest as its list describes it. A count is -1 if it is not recorded.
type ManifestNode struct {
	Path       string `json:"path"`
	Deletes    bool   `json:"deletes,omitempty"`
	Bytes      int64  `json:"bytes"`
	Files      int64  `json:"files"` // live ones
	Rows       int64  `json:"rows"`
	Partitions string `json:"partitions,omitempty"` // "day=2024-03-01 to 2024-03-14"
	AddedBy    string `json:"addedBy,omitempty"`
}

// StatisticsNode is a file of table or partition statistics.
type StatisticsNode struct {
	Path     string   `json:"path"`
	Kind     NodeKind `json:"kind"`
	Bytes    int64    `json:"bytes"`
	Snapshot string   `json:"snapshot"` // the one that it describes
}

// FileArgs name a node. Without its Manifest, a data or delete file is searched for.
type FileArgs struct {
	Path     string `json:"path"` // as recorded, or from the table's folder
	Manifest string `json:"manifest,omitempty"`
	// Entry is the place in the manifest, from 1. It tells apart entries with
	// one path, such as the deletion vectors of one Puffin file.
	Entry int `json:"entry,omitempty"`
	// Offset does the same for a deletion vector whose place is not known.
	Offset string `json:"offset,omitempty"`
}

// FileListArgs choose files. The zero value is every live data file.
type FileListArgs struct {
	// Manifest gives all entries of that manifest, the deleted ones too.
	Manifest string `json:"manifest,omitempty"`
	// Related gives the delete files that apply to a data file, or the data
	// files that a delete file applies to.
	Related *FileArgs `json:"related,omitempty"`
	// Verdict gives the data and delete files with that [PruningRule.Name] under the request's Where.
	Verdict string `json:"verdict,omitempty"`
	// Added gives the data and delete files that the snapshot's own commit added.
	Added bool `json:"added,omitempty"`

	// These narrow any of the above.
	Partition string `json:"partition,omitempty"`
	MinBytes  int64  `json:"minBytes,omitempty"`
	MaxBytes  int64  `json:"maxBytes,omitempty"` // exclusive; 0 is no bound
}

// The columns of OpFileList, in order.
const (
	ListedPath = iota
	ListedKind
	ListedPartition
	ListedBytes
	ListedRows
	ListedAddedBy // of a deleted entry, null
	ListedStatus  // "added", "existing" or "deleted"
	ListedManifest
	ListedEntry  // only in the list of one manifest
	ListedOffset // of a deletion vector in its Puffin file
)

// Unpartitioned names the one partition of a spec without fields.
const Unpartitioned = "unpartitioned"

// FileRecord is what the level above a node records of it, decoded.
type FileRecord struct {
	Kind NodeKind `json:"kind"`
	Path string   `json:"path"` // as recorded
	// Manifest and Entry place a data or delete file, as in FileArgs.
	Manifest string `json:"manifest,omitempty"`
	Entry    int    `json:"entry,omitempty"`
	// Deleted tells that the entry records the file's removal.
	Deleted bool          `json:"deleted,omitempty"`
	Facts   []Property    `json:"facts"`
	Columns []ColumnStats `json:"columns,omitempty"`
}

// ColumnStats is what an entry records of one column. What it does not record is nil.
type ColumnStats struct {
	FieldID int     `json:"fieldId"`
	Name    string  `json:"name"`
	Bytes   *int64  `json:"bytes"`
	Values  *int64  `json:"values"`
	Nulls   *int64  `json:"nulls"`
	NaNs    *int64  `json:"nans"`
	Lower   *string `json:"lower"`
	Upper   *string `json:"upper"`
}

// RawRecord is a record as its file has it, in JSON, with bytes in hex.
type RawRecord struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	Cut   bool   `json:"cut,omitempty"` // Text is only its start
}

// Blobs is the footer of a Puffin file.
type Blobs struct {
	Properties []Property `json:"properties"`
	Blobs      []Blob     `json:"blobs"`
}

// Blob is one blob of a Puffin file.
type Blob struct {
	Type       string     `json:"type"`
	Columns    []string   `json:"columns"`
	Snapshot   string     `json:"snapshot"`
	Offset     int64      `json:"offset"`
	Bytes      int64      `json:"bytes"`
	Codec      string     `json:"codec"`
	Properties []Property `json:"properties"` // such as ndv or cardinality
}

package api

// The page's questions for its search box.
const (
	// OpSearch takes [SearchArgs] and gives [Found]: snapshots, refs and fields.
	// It reads no file.
	OpSearch Op = "search"
	// OpSearchFiles takes the same and gives the files whose paths the text
	// names or is part of. It reads manifests, newest first.
	OpSearchFiles Op = "search-files"
	// OpFileHistory takes a path as Name, and optional [FileHistoryArgs], and
	// gives its [FileHistory].
	OpFileHistory Op = "file-history"
)

// MaxSearchBytes bounds the text of a search, far above any stack trace.
const MaxSearchBytes = 4 << 20

// SearchArgs is what was typed or pasted.
type SearchArgs struct {
	Text string `json:"text"`
	// AllSnapshots looks for part of a path through all of a long history. A
	// whole file name is always looked for there.
	AllSnapshots bool `json:"allSnapshots,omitempty"`
}

// Found is the result of a search, best first.
type Found struct {
	Hits []Hit `json:"hits"`
	// Notes say what the text names and the table lacks, and what was not searched.
	Notes []string `json:"notes,omitempty"`
	// Absent are the paths in the text that no snapshot has.
	Absent []string `json:"absent,omitempty"`
	// Unsearched counts the snapshots left out for want of AllSnapshots.
	Unsearched int `json:"unsearched,omitempty"`
}

// Hit is one thing that a search found.
type Hit struct {
	Kind   string `json:"kind"` // "snapshot", "branch", "tag", "field" or "file"
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Link   string `json:"link"` // a fragment without a table
}

// FileHistoryArgs speed up OpFileHistory.
type FileHistoryArgs struct {
	// Manifest is one that is known to list the file.
	Manifest string `json:"manifest,omitempty"`
}

// FileHistory says where a file stands in a table's history.
type FileHistory struct {
	Path     string   `json:"path"`     // as recorded
	Relative string   `json:"relative"` // to the table's folder
	Kind     NodeKind `json:"kind"`
	// Live tells that the current snapshot needs it.
	Live bool `json:"live"`
	// Snapshot is the newest that needs it, the current one's ancestors first.
	// It is empty if all that did have expired.
	Snapshot string `json:"snapshot,omitempty"`
	// Manifest lists it in that snapshot.
	Manifest string `json:"manifest,omitempty"`
	// Added and Removed are nil where there is no such commit, or it is not known.
	Added   *FileCommit `json:"added"`
	Removed *FileCommit `json:"removed"`
}

package api

// The page's questions about how a table's files are laid out. Each takes a
// selector, and none reads a data file: sizes and counts are those recorded.
const (
	// OpFileSizes gives [FileSizes].
	OpFileSizes Op = "file_sizes"
	// OpPartitionSkew gives [PartitionSkew].
	OpPartitionSkew Op = "partition_skew"
	// OpPartitionHeat takes Limit, the number of commits, and gives [PartitionHeat].
	OpPartitionHeat Op = "partition_heat"
	// OpGrowth takes Limit, the number of commits, and gives [Growth]. It reads no file.
	OpGrowth Op = "growth"
	// OpPruning takes Where, and gives [Pruning].
	OpPruning Op = "pruning"
)

// HeatCommits is how many commits a heat map covers unless Limit says otherwise.
const HeatCommits = 36

// Amount totals some files.
type Amount struct {
	Files int64 `json:"files"`
	Bytes int64 `json:"bytes"`
	Rows  int64 `json:"rows"` // before deletes
}

// Add counts other in.
func (a *Amount) Add(other Amount) {
	a.Files, a.Bytes, a.Rows = a.Files+other.Files, a.Bytes+other.Bytes, a.Rows+other.Rows
}

// FileSizes is a histogram of the sizes of a snapshot's data files.
type FileSizes struct {
	Target    int64  `json:"target"`    // write.target-file-size-bytes
	TargetSet bool   `json:"targetSet"` // or else it is the default
	Median    int64  `json:"median"`
	All       Amount `json:"all"`
	// Small are the files under three quarters of the target, which a compaction would rewrite.
	Small Amount `json:"small"`
	// Buckets double in size, without gaps, and one begins at the target.
	Buckets []SizeBucket `json:"buckets"`
}

// SizeBucket is the files of at least MinBytes and under MaxBytes.
type SizeBucket struct {
	MinBytes int64 `json:"minBytes"`
	MaxBytes int64 `json:"maxBytes"`
	Amount
}

// PartitionSkew compares the partitions of a snapshot's data files.
type PartitionSkew struct {
	All         Amount      `json:"all"`
	Count       int         `json:"count"`
	MedianBytes int64       `json:"medianBytes"`
	Largest     []Partition `json:"largest"` // by bytes; fewer than Count if there are very many
}

// Partition is the files of one partition.
type Partition struct {
	Name string `json:"name"` // "day=2024-03-14/region=eu"
	Amount
}

// PartitionHeat tells which commits wrote data or delete files to which partitions.
type PartitionHeat struct {
	Commits    []CommitPoint `json:"commits"`   // oldest first
	Ancestors  int           `json:"ancestors"` // how many there are, shown or not
	Count      int           `json:"count"`     // of the partitions that these commits wrote to
	Partitions []HeatRow     `json:"partitions"`
}

// HeatRow is what one partition was given, by the place of each commit that wrote to it.
type HeatRow struct {
	Name  string         `json:"name"`
	Added map[int]Amount `json:"added"`
}

// CommitPoint is a commit, and the table after it as its summary says.
type CommitPoint struct {
	CommitStamp
	Operation string `json:"operation"`
	Totals    Totals `json:"totals"`
}

// Growth follows a table's totals along a snapshot's ancestry.
type Growth struct {
	Commits   []CommitPoint `json:"commits"`   // oldest first
	Ancestors int           `json:"ancestors"` // how many there are, shown or not
}

// VerdictRead is the verdict on what a filter cannot rule out.
const VerdictRead = "read"

// Pruning tells what an engine must read for a filter, and what spares it the rest.
type Pruning struct {
	All Pruned `json:"all"`
	// Rules are VerdictRead, then each rule that drops anything, in the order they are tried.
	Rules   []PruningRule   `json:"rules"`
	Columns []ColumnPruning `json:"columns"`
}

// Pruned totals the manifests and files that share a verdict.
type Pruned struct {
	Manifests int64  `json:"manifests"`
	Data      Amount `json:"data"`
	Deletes   Amount `json:"deletes"`
}

// PruningRule is one verdict.
type PruningRule struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
	Pruned
}

// ColumnPruning tells how much one of a filter's columns helps.
type ColumnPruning struct {
	Name    string `json:"name"`
	FieldID int    `json:"fieldId"`
	// Dropped counts the data files that its tests alone rule out.
	Dropped int64 `json:"dropped"`
	// Reasons say why not more, in sentences.
	Reasons []string `json:"reasons"`
}

package check

// The codes of errors. They are stable.
const (
	MissingFile     = "missing_file"
	EmptyFile       = "empty_file"
	TruncatedFile   = "truncated_file"
	WrongFormat     = "wrong_format"    // it is something else, such as an HTML error page
	CorruptFile     = "corrupt_file"    // it begins as it should, but does not decode
	UnreadableFile  = "unreadable_file" // it may be sound, but could not be read
	UnknownSnapshot = "unknown_snapshot"
	UnknownSchema   = "unknown_schema"
	UnknownSpec     = "unknown_spec"
	UnknownField    = "unknown_field"
	DuplicateFile   = "duplicate_file"
	DuplicateVector = "duplicate_deletion_vector"
)

// The codes of warnings. They are stable.
const (
	WrongSize           = "wrong_size"
	WrongRowCount       = "wrong_row_count"
	WrongManifestCounts = "wrong_manifest_counts"
	WrongSummary        = "wrong_summary"
	StaleVersionHint    = "stale_version_hint"
	DanglingDeletes     = "dangling_deletes"
	SmallFiles          = "small_files"
	HeavyDeletes        = "heavy_deletes"
	TooManyManifests    = "too_many_manifests"
	TooManySnapshots    = "too_many_snapshots"
	PartitionSkew       = "partition_skew"
	MissingStatistics   = "missing_statistics"
	BadStatisticsFile   = "bad_statistics_file"
	NotChecked          = "not_checked"
)

// LastReadableSnapshot is the code of the information that follows a snapshot's
// errors: how far back the table must go to read again.
const LastReadableSnapshot = "last_readable_snapshot"

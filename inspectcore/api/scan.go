package api

// MetadataTable names a table that [OpScan] reads.
type MetadataTable struct {
	Name string
	// Travels tells that it takes a selector. The others are about all snapshots at once.
	Travels bool
}

// ScanArgs are the page's further arguments of [OpScan].
type ScanArgs struct {
	// Held tells that every row will be kept in memory. Where nothing is selected
	// and the columns of [StatisticsColumns] would not fit, they are left out.
	Held bool `json:"held"`
}

// StatisticsColumns names the columns of a file that have a value for each
// column of the data.
func StatisticsColumns() []string {
	return []string{"column_sizes", "value_counts", "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds", "readable_metrics"}
}

// MetadataTables lists the metadata tables.
func MetadataTables() []MetadataTable {
	return []MetadataTable{
		{"files", true}, {"data_files", true}, {"delete_files", true}, {"partitions", true},
		{"entries", true}, {"manifests", true}, {"position_deletes", true},
		{"snapshots", false}, {"history", false}, {"refs", false}, {"metadata_log_entries", false},
		{"all_files", false}, {"all_data_files", false}, {"all_delete_files", false},
		{"all_entries", false}, {"all_manifests", false},
	}
}

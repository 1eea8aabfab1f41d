package api

// MetadataTable names a table that [OpScan] reads.
type MetadataTable struct {
	Name string
	// Travels tells that it takes a selector. The others are about all snapshots at once.
	Travels bool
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

package api

// Footer describes a Parquet file as its footer does.
type Footer struct {
	CreatedBy   string `json:"createdBy"`
	Codec       string `json:"codec,omitempty"` // where one serves the whole file
	Bytes       int64  `json:"bytes"`
	FooterBytes int64  `json:"footerBytes"`
	Rows        int64  `json:"rows"`
	// Columns are the leaves of the file's schema.
	Columns []FooterColumn `json:"columns"`
	// RowGroupCount can exceed len(RowGroups), which holds only the first ones
	// of a very large footer.
	RowGroupCount int        `json:"rowGroupCount"`
	RowGroups     []RowGroup `json:"rowGroups"`
}

// FooterColumn is a leaf column, with its totals over all row groups.
type FooterColumn struct {
	Name    string `json:"name"`    // dotted, as the file has it
	FieldID int    `json:"fieldId"` // -1 if the file records none
	Stored  string `json:"stored"`  // in Parquet's words: "INT32 (DATE)"
	Type    string `json:"type"`    // the nearest Iceberg type

	Bytes             int64 `json:"bytes"`
	UncompressedBytes int64 `json:"uncompressedBytes"`
}

// RowGroup is a run of rows that can be read alone.
type RowGroup struct {
	Offset   int64 `json:"offset"`
	Bytes    int64 `json:"bytes"`
	FirstRow int64 `json:"firstRow"`
	Rows     int64 `json:"rows"`
	// Chunks has one entry for each of Footer.Columns.
	Chunks []ColumnChunk `json:"chunks"`
}

// ColumnChunk is one column of one row group. A figure that is not recorded is -1.
type ColumnChunk struct {
	Codec             string   `json:"codec"`
	Encodings         []string `json:"encodings"`
	Bytes             int64    `json:"bytes"`
	UncompressedBytes int64    `json:"uncompressedBytes"`
	Values            int64    `json:"values"` // nulls included
	PageIndex         bool     `json:"pageIndex"`
	// Nulls, Lower and Upper are nil where they are not recorded or cannot be trusted.
	Nulls *int64  `json:"nulls"`
	Lower *string `json:"lower"`
	Upper *string `json:"upper"`
}

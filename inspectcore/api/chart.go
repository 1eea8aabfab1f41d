package api

// OpFieldChart takes Field (an id or a name), a selector and Limit, the number
// of commits, and gives a [FieldChart]. It reads manifests and no data file.
const OpFieldChart Op = "field_chart"

// ChartCommits is how many commits a chart covers unless Limit says otherwise.
const ChartCommits = 200

// FieldChart follows one field's statistics over the commits that led to a
// snapshot, with those that were rolled back on the way. Statistics describe
// files, so they count rows that delete files have since removed.
type FieldChart struct {
	FieldID int          `json:"fieldId"`
	Points  []ChartPoint `json:"points"`  // oldest first
	Commits int          `json:"commits"` // how many there are, charted or not
	// Ranked tells that bounds are placed by their order alone, as text is.
	Ranked bool `json:"ranked,omitempty"`
}

// ChartPoint is a field at one commit.
type ChartPoint struct {
	CommitStamp
	Operation  string `json:"operation"`
	RolledBack bool   `json:"rolledBack,omitempty"`
	// Absent tells that the commit's schema does not have the field.
	Absent bool `json:"absent,omitempty"`
	// Live covers the table's data files, and Added those that this commit added.
	Live  FieldStats `json:"live"`
	Added FieldStats `json:"added"`
}

// FieldStats sums what manifests record about a field in some data files.
type FieldStats struct {
	Files int64 `json:"files"`
	// FilesBefore were written before the field existed. Their rows count as
	// null, or as the field's initial default.
	FilesBefore int64 `json:"filesBefore"`
	// Uncounted files record no null count, and Unbounded ones no bounds.
	Uncounted int64 `json:"uncounted"`
	Unbounded int64 `json:"unbounded"`

	Values int64 `json:"values"` // nulls included
	Nulls  int64 `json:"nulls"`
	// Bytes is nil if no file records the column's size.
	Bytes *int64 `json:"bytes"`
	Lower *Bound `json:"lower"`
	Upper *Bound `json:"upper"`
}

// NullShare returns the share of nulls, from 0 to 1, if any value was counted.
func (s FieldStats) NullShare() (share float64, known bool) {
	if s.Values <= 0 {
		return 0, false
	}
	return min(float64(s.Nulls)/float64(s.Values), 1), true
}

// Bound is a lower or upper bound. Writers shorten those of long values.
type Bound struct {
	Text string `json:"text"`
	// Place runs from 0, at the chart's least bound, to 1 at its greatest.
	Place float64 `json:"place"`
}

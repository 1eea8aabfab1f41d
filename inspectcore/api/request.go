package api

import "encoding/json"

// Op names a question about a table.
type Op string

// The questions whose answer is a stream of records. The command line and the
// JS API use these names.
const (
	OpDescribe Op = "describe"
	OpLog      Op = "log"
	OpRows     Op = "rows"
	OpScan     Op = "scan"
	OpSchema   Op = "schema"
	OpLineage  Op = "lineage"
	OpDiff     Op = "diff"
	OpBlame    Op = "blame"
	OpWhy      Op = "why"
	OpCheck    Op = "check"
)

// Selector chooses a snapshot, as typed. At most one of Snapshot, Ref and AsOf
// is set; none means the current snapshot under the current schema.
type Selector struct {
	Snapshot string `json:"snapshot,omitempty"`
	Ref      string `json:"ref,omitempty"`
	AsOf     string `json:"asOf,omitempty"`
	Schema   string `json:"schema,omitempty"` // read under this schema id instead
}

// Travels reports whether the selector names a snapshot.
func (s Selector) Travels() bool { return s.Snapshot != "" || s.Ref != "" || s.AsOf != "" }

// Validate refuses two selectors together.
func (s Selector) Validate() error {
	if s.Snapshot != "" && s.Ref+s.AsOf != "" || s.Ref != "" && s.AsOf != "" {
		return Errorf(Invalid, "snapshot, ref and as-of each choose a snapshot, and more than one was given").Try("Keep one of them.")
	}
	return nil
}

// Request is one question. Each Op reads the fields that apply to it.
type Request struct {
	Op Op `json:"op"`
	Selector

	Name         string            `json:"name,omitempty"`  // a metadata table
	Field        string            `json:"field,omitempty"` // a field id or dotted name
	From         string            `json:"from,omitempty"`  // a schema id, or a snapshot id or ref
	To           string            `json:"to,omitempty"`
	Key          []string          `json:"key,omitempty"`
	Select       []string          `json:"select,omitzero"` // nil is every column; empty is none
	IgnoreCase   bool              `json:"ignoreCase,omitempty"`
	Cast         map[string]string `json:"cast,omitempty"` // column to Iceberg type name
	Where        string            `json:"where,omitempty"`
	OrderBy      string            `json:"orderBy,omitempty"` // "a desc, b"
	Limit        *int64            `json:"limit,omitempty"`
	Shard        string            `json:"shard,omitempty"` // "I/N"
	Count        bool              `json:"count,omitempty"` // answer with one record: count
	AllSnapshots bool              `json:"allSnapshots,omitempty"`

	// Args holds the arguments of an Op that only the page asks, as the JSON
	// of the struct declared beside that Op.
	Args json.RawMessage `json:"args,omitempty"`
}

// WithArgs returns the request with Args set to the JSON of args.
func (r Request) WithArgs(args any) Request {
	r.Args, _ = json.Marshal(args) // args are this package's plain structs
	return r
}

// DecodeArgs fills args from Args, and leaves it alone where there are none.
func (r Request) DecodeArgs(args any) error {
	if len(r.Args) == 0 {
		return nil
	}
	if err := json.Unmarshal(r.Args, args); err != nil {
		return Errorf(Invalid, "the arguments of %s are malformed: %w", r.Op, err)
	}
	return nil
}

// Progress is how far one stage of the work has come: "manifests 12 of 40".
type Progress struct {
	Stage string `json:"stage"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"` // 0 where unknown
}

// Traffic counts what was read from the store.
type Traffic struct {
	Requests int64 `json:"requests"`
	Bytes    int64 `json:"bytes"`
}

package api

import (
	"cmp"
	"strings"
)

// The page's questions about schemas. Only OpEqualityUse reads files.
const (
	// OpVersions gives [Versions].
	OpVersions Op = "versions"
	// OpSchemaDiff takes two schema ids, From and To, and gives a [SchemaDiff].
	// To defaults to the selector's schema and From to To.
	OpSchemaDiff Op = "schema_diff"
	// OpSpecDiff takes two partition spec ids, From and To, and gives a [LayoutDiff].
	OpSpecDiff Op = "spec_diff"
	// OpSortOrderDiff takes two sort order ids, From and To, and gives a [LayoutDiff].
	OpSortOrderDiff Op = "sort_order_diff"
	// OpField takes Field and gives a [FieldHistory] for each field that has
	// had that id or name, oldest first. With no Field it gives every field,
	// in schema order: the map of fields by versions.
	OpField Op = "field"
	// OpEqualityUse takes a selector and gives an [EqualityUse] for each field
	// that the snapshot's equality deletes compare.
	OpEqualityUse Op = "equality_use"
)

// Field is a field at any depth, as one schema has it.
type Field struct {
	ID       int    `json:"id"`
	ParentID int    `json:"parentId"` // -1 at the top
	Depth    int    `json:"depth"`
	Name     string `json:"name"` // dotted, in full: items.element.sku
	Bare     string `json:"bare"` // its own name: sku
	// Type is "struct", "list" or "map" for a field that has fields of its own.
	Type   string `json:"type"`
	Nested bool   `json:"nested,omitempty"`
	// Repeated tells that it lies inside a list or a map.
	Repeated       bool    `json:"repeated,omitempty"`
	Required       bool    `json:"required,omitempty"`
	Identifier     bool    `json:"identifier,omitempty"`
	Doc            string  `json:"doc,omitempty"`
	InitialDefault *string `json:"initialDefault,omitempty"`
	WriteDefault   *string `json:"writeDefault,omitempty"`
}

// ChangeKind says how a field changed.
type ChangeKind string

// The kinds of change.
const (
	Added             ChangeKind = "added"
	Renamed           ChangeKind = "renamed"
	Retyped           ChangeKind = "retyped"
	Dropped           ChangeKind = "dropped"
	MadeOptional      ChangeKind = "made_optional"
	MadeRequired      ChangeKind = "made_required"
	Moved             ChangeKind = "moved"
	DocChanged        ChangeKind = "doc"
	DefaultChanged    ChangeKind = "default"
	IdentifierChanged ChangeKind = "identifier"
)

// Change is one change of one field.
type Change struct {
	FieldID int        `json:"fieldId"`
	Name    string     `json:"name"` // dotted, after the change; for a drop, before it
	Kind    ChangeKind `json:"change"`
	From    *string    `json:"from"`
	To      *string    `json:"to"`
	// SchemaID is the first schema that shows it, and PreviousSchemaID the one
	// before, which is nil for the table's first schema.
	SchemaID         int  `json:"schemaId"`
	PreviousSchemaID *int `json:"previousSchemaId"`
	// Step is the place of that schema in Versions.Schemas.
	Step int `json:"step"`
	// SnapshotID is the first snapshot written with that very schema, or "".
	SnapshotID string `json:"snapshotId,omitempty"`
	// FirstCommit is the first one written with that schema or a later one.
	FirstCommit *CommitStamp `json:"firstCommit,omitempty"`
}

// Text says in a few words what changed: "renamed amount → total".
func (c Change) Text() string {
	side := func(text *string) string {
		if text == nil {
			return "none"
		}
		return *text
	}
	switch c.Kind {
	case Added:
		return "added as " + side(c.To)
	case Dropped, MadeOptional, MadeRequired:
		return strings.ReplaceAll(string(c.Kind), "_", " ")
	}
	return string(c.Kind) + " " + side(c.From) + " → " + side(c.To)
}

// CommitStamp points at a commit.
type CommitStamp struct {
	ID          string `json:"id"`
	TimestampMs int64  `json:"timestampMs"`
}

// Versions lists every schema, partition spec and sort order, oldest first.
type Versions struct {
	// Schemas can name one id twice: a table that returns to an earlier shape
	// returns to its id.
	Schemas    []SchemaVersion `json:"schemas"`
	Specs      []Layout        `json:"specs"`
	SortOrders []Layout        `json:"sortOrders"`
}

// SchemaVersion is one step of the schema's history.
type SchemaVersion struct {
	ID          int          `json:"id"`
	Current     bool         `json:"current,omitempty"`
	Fields      int          `json:"fields"`
	Summary     string       `json:"summary"`               // what changed since the step before
	FirstCommit *CommitStamp `json:"firstCommit,omitempty"` // the first written with this very schema
}

// SchemaDiff compares two schemas by field id.
type SchemaDiff struct {
	From int `json:"from"`
	To   int `json:"to"`
	// Fields are all of To's in order, with the dropped ones where they stood.
	Fields []FieldDiff `json:"fields"`
}

// FieldDiff is one field on both sides. Before is nil if it was added, and
// After if it was dropped.
type FieldDiff struct {
	Before  *Field   `json:"before"`
	After   *Field   `json:"after"`
	Changes []Change `json:"changes,omitempty"`
}

// Field returns the field as it is now or, if it was dropped, as it was.
func (d FieldDiff) Field() Field { return *cmp.Or(d.After, d.Before) }

// FieldHistory follows one field id from its creation.
type FieldHistory struct {
	Field   Field    `json:"field"` // as it is now, or was when dropped
	Dropped bool     `json:"dropped,omitempty"`
	Names   []string `json:"names"` // each dotted name it has had, oldest first
	Changes []Change `json:"changes"`
	Uses    []Use    `json:"uses,omitempty"`
	// Namesakes are the other fields that have had one of its names. Their
	// data is not this field's.
	Namesakes []int `json:"namesakes,omitempty"`
}

// Use is a place where the table's metadata refers to a field.
type Use struct {
	Kind    string `json:"kind"` // "partition spec", "sort order" or "identifier"
	ID      int    `json:"id"`   // of the spec, the order or the schema
	Text    string `json:"text"` // "day(ordered_at)"
	Current bool   `json:"current,omitempty"`
}

// EqualityUse counts the live equality delete files that compare a field.
type EqualityUse struct {
	FieldID int `json:"fieldId"`
	Files   int `json:"files"`
}

// Layout is a partition spec or a sort order.
type Layout struct {
	ID      int    `json:"id"`
	Current bool   `json:"current,omitempty"`
	Text    string `json:"text"` // "day(ordered_at), region", "unpartitioned" or "unsorted"
	Terms   []Term `json:"terms"`
}

// Term is a partition field or a sort key.
type Term struct {
	SourceID  int    `json:"sourceId"`
	Source    string `json:"source"` // the column's newest dotted name
	Transform string `json:"transform"`
	Text      string `json:"text"` // "bucket(16, id)", "id desc nulls last"

	FieldID int    `json:"fieldId,omitempty"` // partition fields only
	Name    string `json:"name,omitempty"`

	Direction string `json:"direction,omitempty"` // sort keys only
	NullOrder string `json:"nullOrder,omitempty"`
}

// LayoutDiff compares two partition specs or two sort orders.
type LayoutDiff struct {
	From  Layout     `json:"from"`
	To    Layout     `json:"to"`
	Terms []TermDiff `json:"terms"`
}

// TermDiff is one term on both sides. Before is nil if it was added, and After
// if it was removed.
type TermDiff struct {
	Before  *Term `json:"before"`
	After   *Term `json:"after"`
	Changed bool  `json:"changed,omitempty"` // in name, transform, direction or place
}

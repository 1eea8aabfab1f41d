// Package evolution follows a table's fields, by id, through its schemas, and
// compares schemas, partition specs and sort orders. It needs only the
// metadata file.
package evolution

import (
	"encoding/json"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const noParent = -1

// node is a field with its short name, which leaves out a list's "element" and
// a map's "value" before a member: items.sku.
type node struct {
	api.Field
	short string
}

// Fields returns a schema's fields at every depth, each before its own.
func Fields(schema *iceberg.Schema) []api.Field {
	nodes := flatten(schema)
	fields := make([]api.Field, len(nodes))
	for i, n := range nodes {
		fields[i] = n.Field
	}
	return fields
}

func flatten(schema *iceberg.Schema) []node {
	var nodes []node
	var walk func(fields []iceberg.NestedField, parent api.Field, prefix, shortPrefix string)
	walk = func(fields []iceberg.NestedField, parent api.Field, prefix, shortPrefix string) {
		collection := parent.Type == "list" || parent.Type == "map"
		for _, f := range fields {
			_, nested := f.Type.(iceberg.NestedType)
			n := node{short: shortPrefix + f.Name, Field: api.Field{
				ID: f.ID, ParentID: parent.ID, Depth: parent.Depth + 1, Name: prefix + f.Name, Bare: f.Name,
				Type: f.Type.Type(), Nested: nested, Repeated: parent.Repeated || collection,
				Required: f.Required, Identifier: slices.Contains(schema.IdentifierFieldIDs, f.ID), Doc: f.Doc,
				InitialDefault: defaultText(values.Default, f.Type, f.InitialDefault), WriteDefault: defaultText(values.WriteDefault, f.Type, f.WriteDefault),
			}}
			nodes = append(nodes, n)
			if collection && n.Type == "struct" && f.Name != "key" {
				walk(values.Children(f.Type), n.Field, n.Name+".", shortPrefix)
			} else if nested {
				walk(values.Children(f.Type), n.Field, n.Name+".", n.short+".")
			}
		}
	}
	walk(schema.Fields(), api.Field{ID: noParent, Depth: -1}, "", "")
	return nodes
}

func defaultText(read func(iceberg.Type, any) (any, error), t iceberg.Type, raw any) *string {
	if raw == nil {
		return nil
	}
	if v, err := read(t, raw); err == nil {
		return new(values.Text(t, v))
	}
	text, _ := json.Marshal(raw) // shown as written; reading rows reports the fault
	return new(string(text))
}

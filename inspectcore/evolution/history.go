package evolution

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// History is what has happened to every field of a table.
type History struct {
	meta   *metadata.Metadata
	steps  []step
	fields map[int]*fieldHistory
	order  []int            // every field id, in schema order, the dropped where they stood
	names  map[string][]int // who has held each name, full or short
}

// step is a period during which one schema was current.
type step struct {
	schema  *iceberg.Schema
	first   *metadata.Snapshot // written during the step
	onwards *metadata.Snapshot // written during it or a later one
	fields  int
	changes []api.Change
}

type fieldHistory struct {
	api.FieldHistory
	identifies []int // schema ids
}

// New follows the fields through all the table's schemas.
func New(meta *metadata.Metadata) *History {
	h := &History{meta: meta, steps: steps(meta), fields: map[int]*fieldHistory{}, names: map[string][]int{}}
	var before []node
	for i := range h.steps {
		after := flatten(h.steps[i].schema)
		diffs := compare(before, after)
		ids := make([]int, len(diffs))
		for d, diff := range diffs {
			ids[d] = diff.Field().ID
			h.record(i, diff)
		}
		for _, n := range after {
			for _, name := range []string{n.Name, n.short} {
				if !slices.Contains(h.names[name], n.ID) {
					h.names[name] = append(h.names[name], n.ID)
				}
			}
		}
		h.order = interleave(h.order, ids, func(int) bool { return true })
		h.steps[i].fields, before = len(after), after
	}
	return h
}

// steps puts the schemas in the order in which they were current. That is the
// order of their ids, except that a table which returns to an earlier shape, as
// by dropping the column it just added, returns to that schema's id.
func steps(meta *metadata.Metadata) []step {
	var list []step
	unused := meta.Schemas
	reach := func(schema *iceberg.Schema) {
		for ; len(unused) > 0 && unused[0].ID <= schema.ID; unused = unused[1:] {
			list = append(list, step{schema: unused[0]})
		}
	}
	for _, s := range meta.History() {
		if s.SchemaID == nil || meta.Schema(*s.SchemaID) == nil {
			continue
		}
		schema := meta.Schema(*s.SchemaID)
		if reach(schema); list[len(list)-1].schema.ID != schema.ID && canFollow(list[len(list)-1].schema, schema) {
			list = append(list, step{schema: schema})
		}
		for i := len(list) - 1; i >= 0; i-- {
			if list[i].schema.ID == schema.ID {
				if list[i].first == nil {
					list[i].first = s
				}
				break
			}
		}
	}
	if reach(meta.Schemas[len(meta.Schemas)-1]); list[len(list)-1].schema.ID != meta.CurrentSchemaID {
		list = append(list, step{schema: meta.CurrentSchema()})
	}
	var onwards *metadata.Snapshot
	for i := len(list) - 1; i >= 0; i-- {
		if list[i].first != nil {
			onwards = list[i].first
		}
		list[i].onwards = onwards
	}
	return list
}

// canFollow tells a true return to an earlier schema from a late commit that
// was merely written with it: no dropped field and no narrower type comes back.
func canFollow(latest, earlier *iceberg.Schema) bool {
	fields := index(flatten(latest))
	return !slices.ContainsFunc(flatten(earlier), func(n node) bool { return fields[n.ID] == nil || fields[n.ID].Type != n.Type })
}

func (h *History) record(at int, diff api.FieldDiff) {
	field := diff.Field()
	f := h.fields[field.ID]
	if f == nil {
		f = &fieldHistory{}
		h.fields[field.ID] = f
	}
	f.Field, f.Dropped = field, diff.After == nil
	if !slices.Contains(f.Names, field.Name) {
		f.Names = append(f.Names, field.Name)
	}
	if field.Identifier && !f.Dropped {
		f.identifies = append(f.identifies, h.steps[at].schema.ID)
	}
	for _, c := range diff.Changes {
		c = h.stamp(c, at)
		f.Changes, h.steps[at].changes = append(f.Changes, c), append(h.steps[at].changes, c)
	}
}

// stamp dates a change to a step.
func (h *History) stamp(c api.Change, at int) api.Change {
	s := h.steps[at]
	c.Step, c.SchemaID, c.FirstCommit = at, s.schema.ID, commitStamp(s.onwards)
	if at > 0 {
		c.PreviousSchemaID = new(h.steps[at-1].schema.ID)
	}
	if s.first != nil {
		c.SnapshotID = api.ID(s.first.ID)
	}
	return c
}

func commitStamp(s *metadata.Snapshot) *api.CommitStamp {
	if s == nil {
		return nil
	}
	return &api.CommitStamp{ID: api.ID(s.ID), TimestampMs: s.TimestampMs}
}

// Diff gives the net changes from one schema to another. Each is dated to the
// step between the two that made it, or else to the schema to.
func (h *History) Diff(from, to *iceberg.Schema) api.SchemaDiff {
	start := slices.IndexFunc(h.steps, func(s step) bool { return s.schema.ID == from.ID })
	end := slices.IndexFunc(h.steps, func(s step) bool { return s.schema.ID == to.ID })
	if later := slices.IndexFunc(h.steps[start:], func(s step) bool { return s.schema.ID == to.ID }); later >= 0 {
		end = start + later
	}
	diffs := compare(flatten(from), flatten(to))
	for _, diff := range diffs {
		for i, net := range diff.Changes {
			at := end
			for _, c := range h.fields[net.FieldID].Changes {
				if c.Kind == net.Kind && start < c.Step && c.Step <= end {
					at = c.Step
				}
			}
			diff.Changes[i] = h.stamp(net, at)
		}
	}
	return api.SchemaDiff{From: from.ID, To: to.ID, Fields: diffs}
}

// Changes returns a diff's changes as one list.
func Changes(diff api.SchemaDiff) []api.Change {
	var list []api.Change
	for _, field := range diff.Fields {
		list = append(list, field.Changes...)
	}
	return list
}

// Versions lists every schema, partition spec and sort order.
func (h *History) Versions() (versions api.Versions) {
	for i, s := range h.steps {
		version := api.SchemaVersion{ID: s.schema.ID, Current: i == len(h.steps)-1, Fields: s.fields, FirstCommit: commitStamp(s.first)}
		if version.Summary = summarize(s.changes); i == 0 {
			version.Summary = "first schema, with " + api.Plural(s.fields, "field")
		}
		versions.Schemas = append(versions.Schemas, version)
	}
	for _, spec := range h.meta.Specs {
		versions.Specs = append(versions.Specs, h.Spec(spec))
	}
	for _, order := range h.meta.SortOrders {
		versions.SortOrders = append(versions.SortOrders, h.SortOrder(order))
	}
	return versions
}

func summarize(changes []api.Change) string {
	const shown = 3
	var parts []string
	for _, c := range changes[:min(len(changes), shown)] {
		switch c.Kind {
		case api.Renamed:
			parts = append(parts, c.Text())
		case api.Retyped:
			parts = append(parts, fmt.Sprintf("%s %s → %s", c.Name, *c.From, *c.To))
		case api.Added, api.Dropped, api.Moved:
			parts = append(parts, string(c.Kind)+" "+c.Name)
		case api.MadeOptional, api.MadeRequired:
			parts = append(parts, c.Name+" "+c.Text())
		default:
			parts = append(parts, fmt.Sprintf("%s of %s", c.Kind, c.Name))
		}
	}
	if len(changes) > shown {
		parts = append(parts, api.Count(len(changes)-shown)+" more")
	}
	if len(parts) == 0 {
		return "no field changed"
	}
	return strings.Join(parts, ", ")
}

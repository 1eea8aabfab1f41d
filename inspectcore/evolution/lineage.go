package evolution

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
)

// Find returns the history of the field with that id, or of each field that has
// had that dotted name, oldest first. A name may be full or short, and in
// another letter case if no field has had it as typed.
func (h *History) Find(idOrName string) ([]api.FieldHistory, error) {
	ids := h.lookUp(strings.TrimSpace(idOrName))
	if len(ids) == 0 {
		unknown := api.Errorf(api.BadArgument, "no field of the table has ever had the id or name %q", idOrName)
		if near := expr.Nearest(idOrName, slices.Sorted(maps.Keys(h.names))); near != "" {
			return nil, unknown.Try("Did you mean %q?", near)
		}
		return nil, unknown.Try("The table's schema lists its fields; a nested one is named with dots, as point.x.")
	}
	return h.histories(ids), nil
}

// All returns the history of every field, in schema order.
func (h *History) All() []api.FieldHistory { return h.histories(h.order) }

func (h *History) lookUp(text string) []int {
	if id, err := strconv.Atoi(text); err == nil && h.fields[id] != nil {
		return []int{id}
	}
	if ids := h.names[text]; ids != nil {
		return ids
	}
	var ids []int
	for name, holders := range h.names {
		if strings.EqualFold(name, strings.NewReplacer(`"`, "", "`", "").Replace(text)) {
			ids = append(ids, holders...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (h *History) histories(ids []int) []api.FieldHistory {
	uses := h.layoutUses()
	histories := make([]api.FieldHistory, len(ids))
	for i, id := range ids {
		f := h.fields[id]
		history := f.FieldHistory
		history.Uses = uses[id]
		if n := len(f.identifies); n > 0 {
			last := f.identifies[n-1]
			history.Uses = append(history.Uses, api.Use{Kind: "identifier", ID: last, Text: f.Field.Name, Current: last == h.meta.CurrentSchemaID})
		}
		for _, name := range f.Names {
			for _, other := range h.names[name] {
				if other != id && !slices.Contains(history.Namesakes, other) {
					history.Namesakes = append(history.Namesakes, other)
				}
			}
		}
		histories[i] = history
	}
	return histories
}

func (h *History) layoutUses() map[int][]api.Use {
	uses := map[int][]api.Use{}
	add := func(kind string, layout api.Layout) {
		for _, term := range layout.Terms {
			if term.Transform != voidTransform {
				uses[term.SourceID] = append(uses[term.SourceID], api.Use{Kind: kind, ID: layout.ID, Text: term.Text, Current: layout.Current})
			}
		}
	}
	for _, spec := range h.meta.Specs {
		add("partition spec", h.Spec(spec))
	}
	for _, order := range h.meta.SortOrders {
		add("sort order", h.SortOrder(order))
	}
	return uses
}

// Lineage merges the changes of several fields, oldest first.
func Lineage(histories []api.FieldHistory) []api.Change {
	var changes []api.Change
	for _, history := range histories {
		changes = append(changes, history.Changes...)
	}
	slices.SortStableFunc(changes, func(a, b api.Change) int { return cmp.Compare(a.Step, b.Step) })
	return changes
}

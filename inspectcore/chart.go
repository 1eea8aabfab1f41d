package inspectcore

import (
	"context"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/chart"
)

// FieldChart follows a field's null share, bounds and size over the newest
// commits up to the selected snapshot, from manifest statistics alone. A name
// that several fields have held means the newest of them.
func (t *Table) FieldChart(ctx context.Context, idOrName string, at api.Selector, commits int) (api.FieldChart, error) {
	fields, err := t.Evolution().Find(idOrName)
	if err != nil {
		return api.FieldChart{}, err
	}
	head, err := t.SelectSnapshot(at)
	if err != nil {
		return api.FieldChart{}, err
	}
	return chart.Field(ctx, t.Table, fields[len(fields)-1].Field, head, commits)
}

package inspectcore

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
)

// CheckQuery says what to check. The zero value is the current snapshot.
type CheckQuery = check.Query

// Check yields what is wrong with the table: errors as they are found, then
// warnings. It goes on after a finding, and fails only if it cannot look. For a
// table that does not open, see [check.Unopened].
func (t *Table) Check(ctx context.Context, query CheckQuery) iter.Seq2[api.Finding, error] {
	return func(yield func(api.Finding, error) bool) {
		batches, err := check.Start(ctx, t.Table, query)
		if err != nil {
			yield(api.Finding{}, err)
			return
		}
		for findings, err := range batches {
			for _, finding := range findings {
				if !yield(finding, nil) {
					return
				}
			}
			if err != nil {
				yield(api.Finding{}, err)
			}
		}
	}
}

func (t *Table) checkRecords(ctx context.Context, r api.Request) (array.RecordReader, error) {
	query := CheckQuery{Selector: r.Selector, AllSnapshots: r.AllSnapshots}
	if err := r.DecodeArgs(&query.CheckArgs); err != nil {
		return nil, err
	}
	batches, err := check.Start(ctx, t.Table, query)
	if err != nil {
		return nil, err
	}
	return check.Records(batches), nil
}

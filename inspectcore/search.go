package inspectcore

import (
	"context"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/search"
)

func (t *Table) answerSearch(ctx context.Context, r api.Request) (Answer, error) {
	if r.Op == api.OpFileHistory {
		var args api.FileHistoryArgs
		if err := r.DecodeArgs(&args); err != nil {
			return Answer{}, err
		}
		return document(search.FileHistory(ctx, t.Table, r.Name, args))
	}
	var args api.SearchArgs
	if err := r.DecodeArgs(&args); err != nil {
		return Answer{}, err
	}
	if r.Op == api.OpSearchFiles {
		return document(search.Files(ctx, t.Table, args))
	}
	return document(search.Metadata(t.Meta, t.Evolution(), args.Text))
}

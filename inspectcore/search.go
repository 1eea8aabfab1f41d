package inspectcore

import (
	"context"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/search"
)

// FileHistory tells which commits added and removed a file of any kind.
func (t *Table) FileHistory(ctx context.Context, path string) (api.FileHistory, error) {
	return search.FileHistory(ctx, t.Table, path, api.FileHistoryArgs{})
}

func (t *Table) searchOps() handlers {
	return handlers{
		api.OpSearch: withArgs(func(_ context.Context, _ api.Request, args api.SearchArgs) (Answer, error) {
			return document(search.Metadata(t.Meta, t.Evolution(), args.Text))
		}),
		api.OpSearchFiles: withArgs(func(ctx context.Context, _ api.Request, args api.SearchArgs) (Answer, error) {
			return document(search.Files(ctx, t.Table, args))
		}),
		api.OpFileHistory: withArgs(func(ctx context.Context, r api.Request, args api.FileHistoryArgs) (Answer, error) {
			return document(search.FileHistory(ctx, t.Table, r.Name, args))
		}),
	}
}

// withArgs adapts a handler that takes its request's decoded arguments.
func withArgs[T any](handle func(context.Context, api.Request, T) (Answer, error)) func(context.Context, api.Request) (Answer, error) {
	return func(ctx context.Context, r api.Request) (Answer, error) {
		var args T
		if err := r.DecodeArgs(&args); err != nil {
			return Answer{}, err
		}
		return handle(ctx, r, args)
	}
}

package inspectcore

import (
	"context"
	"math"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/layout"
)

// Files returns the files of the selected snapshot: their tree, what each
// holds, how they are laid out, and what a filter prunes. It reads none yet.
func (t *Table) Files(selector api.Selector) (*layout.Files, error) {
	selected, err := t.Meta.Select(selector)
	if err != nil {
		return nil, err
	}
	return layout.New(t.Table, selected), nil
}

func (t *Table) answerFiles(ctx context.Context, r api.Request) (Answer, error) {
	files, err := t.Files(r.Selector)
	if err != nil {
		return Answer{}, err
	}
	switch r.Op {
	case api.OpFileTree:
		return document(files.Tree(ctx))
	case api.OpFileSizes:
		return document(files.Sizes(ctx))
	case api.OpPartitionSkew:
		return document(files.Skew(ctx))
	case api.OpPartitionHeat:
		return document(files.Heat(ctx, commitLimit(r, api.HeatCommits)))
	case api.OpGrowth:
		return document(files.Growth(commitLimit(r, api.ChartCommits)), nil)
	case api.OpPruning:
		return document(files.Pruning(ctx, r.Where))
	case api.OpFileList:
		var args api.FileListArgs
		if err := r.DecodeArgs(&args); err != nil {
			return Answer{}, err
		}
		return records(files.List(ctx, args, r.Where), nil)
	}
	return answerNode(ctx, files, r)
}

func answerNode(ctx context.Context, files *layout.Files, r api.Request) (Answer, error) {
	var args api.FileArgs
	if err := r.DecodeArgs(&args); err != nil {
		return Answer{}, err
	}
	node, err := files.Node(ctx, args)
	if err != nil {
		return Answer{}, err
	}
	switch r.Op {
	case api.OpFileRaw:
		return document(node.Raw(ctx))
	case api.OpFileFooter:
		return document(node.Footer(ctx))
	case api.OpFileBlobs:
		return document(node.Blobs(ctx))
	case api.OpFileRows:
		return records(node.Rows(ctx))
	case api.OpDeletedRows:
		return records(node.DeletedRows(ctx))
	}
	return document(node.Record(), nil)
}

// commitLimit is how many commits a chart is asked to cover.
func commitLimit(r api.Request, usual int) int {
	if r.Limit == nil {
		return usual
	}
	return int(min(max(*r.Limit, 0), math.MaxInt32))
}

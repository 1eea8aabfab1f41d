package layout

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

// unneeded is the verdict on a delete file that no rule drops, but that applies to no data file that is read.
const unneeded rows.Rule = "no data file needs it"

func verdictName(rule rows.Rule) string { return cmp.Or(string(rule), api.VerdictRead) }

func verdicts() []api.PruningRule {
	return []api.PruningRule{
		{Name: api.VerdictRead, Meaning: "Nothing rules these out."},
		{Name: string(rows.NeverTrue), Meaning: "No row of any table could match."},
		{Name: string(rows.NoLiveFiles), Meaning: "The manifest lists only files that were removed."},
		{Name: string(rows.PartitionSummary), Meaning: "No partition in the manifest can match, so it is never opened."},
		{Name: string(rows.PartitionValue), Meaning: "The file's partition cannot match."},
		{Name: string(rows.ColumnStatistics), Meaning: "The file's bounds or null counts show that none of its rows can match."},
		{Name: string(unneeded), Meaning: "The delete file applies to no data file that is read."},
	}
}

func (f *Files) compile(where string) (*expr.Predicate, error) {
	return expr.Compile(where, rows.Readable(f.table.Meta, f.Schema), true)
}

// judge plans a read as the reader does, and tells hear what becomes of each
// manifest and each live file. Unlike a read it opens the manifests that are
// ruled out too, to learn which files they spare.
func (f *Files) judge(ctx context.Context, filter *expr.Predicate, hear func(rows.Drop) error) error {
	manifests, err := f.manifests(ctx)
	if err != nil {
		return err
	}
	var (
		skipped  []manifest.File
		stopped  error
		verdicts = map[string]rows.Rule{} // by manifest path
		judged   = map[fileKey]bool{}     // of the delete files
	)
	tell := func(drop rows.Drop) {
		if drop.File != nil && drop.Manifest.Deletes {
			if judged[keyOf(drop.File)] {
				return
			}
			judged[keyOf(drop.File)] = true
		}
		if stopped == nil {
			stopped = hear(drop)
		}
	}
	options := rows.PlanOptions{Filter: filter, Dropped: func(drop rows.Drop) {
		if drop.File != nil {
			tell(drop)
		} else if verdicts[drop.Manifest.Path] = drop.Rule; !drop.Manifest.Deletes {
			skipped = append(skipped, *drop.Manifest)
		}
	}}
	for task, err := range rows.PlanManifests(ctx, f.table, manifests, options) {
		if err = cmp.Or(stopped, err); err != nil {
			return err
		}
		for _, file := range append([]*manifest.Entry{task.File}, task.Deletes...) {
			tell(rows.Drop{Manifest: file.Manifest, File: file})
		}
	}
	for i := range manifests {
		if tell(rows.Drop{Rule: verdicts[manifests[i].Path], Manifest: &manifests[i]}); manifests[i].Deletes {
			skipped = append(skipped, manifests[i])
		}
	}
	for file, err := range manifest.Entries(ctx, f.table, skipped, manifest.Options{LiveOnly: true, StatsFor: filter.FieldIDs()}) {
		if err = cmp.Or(stopped, err); err != nil {
			return err
		}
		tell(rows.Drop{Rule: cmp.Or(verdicts[file.Manifest.Path], unneeded), Manifest: file.Manifest, File: file})
	}
	return stopped
}

type fileKey struct {
	path   string
	offset int64
}

func keyOf(file *manifest.Entry) fileKey {
	if file.ContentOffset == nil {
		return fileKey{path: file.Path}
	}
	return fileKey{file.Path, *file.ContentOffset}
}

var errEnough = errors.New("the caller has had enough")

func (f *Files) withVerdict(ctx context.Context, where, verdict string) entries {
	filter, err := f.compile(where)
	if err != nil {
		return failing(err)
	}
	return func(yield func(*manifest.Entry, error) bool) {
		err := f.judge(ctx, filter, func(drop rows.Drop) error {
			if drop.File != nil && verdictName(drop.Rule) == verdict && !yield(drop.File, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// Pruning tells what must be read for a filter, which rule drops each of the
// other files, and why each of the filter's columns drops no more.
func (f *Files) Pruning(ctx context.Context, where string) (api.Pruning, error) {
	filter, err := f.compile(where)
	if err != nil {
		return api.Pruning{}, err
	}
	pruning, columns := api.Pruning{Rules: verdicts()}, f.columnTrials(filter)
	err = f.judge(ctx, filter, func(drop rows.Drop) error {
		at := slices.IndexFunc(pruning.Rules, func(r api.PruningRule) bool { return r.Name == verdictName(drop.Rule) })
		if at < 0 {
			at, pruning.Rules = len(pruning.Rules), append(pruning.Rules, api.PruningRule{Name: verdictName(drop.Rule)})
		}
		count(&pruning.All, drop)
		count(&pruning.Rules[at].Pruned, drop)
		for i := 0; drop.File != nil && !drop.Manifest.Deletes && i < len(columns); i++ {
			columns[i].try(drop.File)
		}
		return nil
	})
	if err != nil {
		return api.Pruning{}, err
	}
	pruning.Rules = slices.DeleteFunc(pruning.Rules, func(r api.PruningRule) bool { return r.Name != api.VerdictRead && r.Pruned == api.Pruned{} })
	for _, trial := range columns {
		pruning.Columns = append(pruning.Columns, trial.outcome())
	}
	return pruning, nil
}

func count(into *api.Pruned, drop rows.Drop) {
	switch {
	case drop.File == nil:
		into.Manifests++
	case drop.Manifest.Deletes:
		amount := amountOf(drop.File)
		if drop.File.ContentSize != nil { // only its own blob is read of a Puffin file
			amount.Bytes = *drop.File.ContentSize
		}
		into.Deletes.Add(amount)
	default:
		into.Data.Add(amountOf(drop.File))
	}
}

package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
)

// inventory is all that has been looked at, and what the last snapshot surveyed has live.
type inventory struct {
	manifests map[string]*manifestState // by path
	files     map[fileKey]*fileState
	verdicts  map[*metadata.Snapshot]verdict

	listed  map[*manifestState]int // how often the last list that was read names each
	live    map[*manifestState]int // the same, as far as the snapshots have been judged
	broken  map[*manifestState]bool
	claims  map[fileKey]int32 // how many live entries name each data file, or a vector for it
	doubled map[fileKey]bool  // those with more than one
}

func newInventory() inventory {
	return inventory{
		manifests: map[string]*manifestState{}, files: map[fileKey]*fileState{}, verdicts: map[*metadata.Snapshot]verdict{},
		live: map[*manifestState]int{}, broken: map[*manifestState]bool{}, claims: map[fileKey]int32{}, doubled: map[fileKey]bool{},
	}
}

// verdict says whether a snapshot reads and, if not, which commits added what is wrong with it.
type verdict struct {
	reads    bool
	culprits map[int64]bool
}

// step is a snapshot, as the change from the list before. Neighbours share
// most manifests, so a long history is judged in time that follows the changes.
type step struct {
	snapshot *metadata.Snapshot
	faulty   bool // its list does not read
	change   map[*manifestState]int
}

// survey checks all that the snapshots need and no earlier survey has checked.
func (c *checker) survey(ctx context.Context, snapshots []*metadata.Snapshot) error {
	steps, manifests, err := c.readLists(ctx, snapshots)
	if err != nil {
		return err
	}
	files, err := c.readManifests(ctx, manifests)
	if err != nil {
		return err
	}
	if err := c.readFooters(ctx, files); err != nil {
		return err
	}
	for _, step := range steps {
		c.judgeSnapshot(step)
		if err := progress.Check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// each runs look on the items, several at once, and use on the results in order.
// It flushes the findings, and announces the paths to come, every so many items.
func each[T, R any](
	ctx context.Context, c *checker, stage string, items []T, workers int,
	path func(T) string, look func(context.Context, T) R, use func(T, R) error,
) error {
	const chunkItems = 1000
	prepare := func(from int) {
		var paths []string
		for _, item := range items[min(from, len(items)):min(from+chunkItems, len(items))] {
			paths = append(paths, path(item))
		}
		c.table.Prepare(ctx, paths)
	}
	if len(items) == 0 {
		return nil
	}
	prepare(0)
	progress.Step(ctx, stage, 0, len(items))
	done := 0
	for result, err := range parallel.Ordered(ctx, items, workers, func(ctx context.Context, item T) (R, error) {
		return look(ctx, item), progress.Check(ctx)
	}) {
		if done%chunkItems == 0 {
			prepare(done + chunkItems)
		}
		if err == nil {
			err = use(items[done], result)
		}
		if done++; err == nil && (done%(4*workers) == 0 || done == len(items)) {
			err = c.flush(ctx)
		}
		if err != nil {
			return err
		}
		progress.Step(ctx, stage, done, len(items))
	}
	return nil
}

type listing struct {
	files  []manifest.File
	path   string // of the damaged file
	damage *damage
}

func (c *checker) readLists(ctx context.Context, snapshots []*metadata.Snapshot) (steps []step, fresh []*manifestState, err error) {
	look := func(ctx context.Context, s *metadata.Snapshot) listing {
		files, err := manifest.List(ctx, c.table, s)
		path := s.ManifestList
		if err != nil && path == "" { // the snapshot names its manifests itself
			path = api.AsError(err).File
		}
		return listing{files, path, diagnoseRecorded(ctx, c.table, path, "AVRO", 0, err)}
	}
	use := func(s *metadata.Snapshot, l listing) error {
		faulty, err := c.judge(l.path, l.damage)
		if faulty {
			kind := "manifest list"
			if s.ManifestList == "" {
				kind = "manifest"
			}
			c.reportAt(l.damage.finding(c.table.Meta, kind, l.path, s.ID), s, "")
		}
		if l.damage != nil {
			c.shape.partial = c.shape.partial || s == c.subject
			steps = append(steps, step{snapshot: s, faulty: faulty})
			return err
		}
		listed := make(map[*manifestState]int, len(l.files))
		for _, file := range l.files {
			m := c.manifests[file.Path]
			if m == nil {
				m = &manifestState{File: file, foundIn: s}
				c.manifests[file.Path], fresh = m, append(fresh, m)
			}
			listed[m]++
		}
		steps, c.listed = append(steps, step{snapshot: s, change: difference(c.listed, listed)}), listed
		return nil
	}
	err = each(ctx, c, "manifest lists", snapshots, fetches/2, func(s *metadata.Snapshot) string { return s.ManifestList }, look, use)
	return steps, fresh, err
}

func difference(from, to map[*manifestState]int) map[*manifestState]int {
	change := map[*manifestState]int{}
	for m, n := range to {
		if n != from[m] {
			change[m] = n - from[m]
		}
	}
	for m, n := range from {
		if to[m] == 0 {
			change[m] = -n
		}
	}
	return change
}

func (c *checker) judgeSnapshot(step step) {
	s := step.snapshot
	if step.change == nil {
		c.verdicts[s] = verdict{reads: !step.faulty}
		return
	}
	for m, n := range step.change {
		c.enlist(m, n)
	}
	v := verdict{reads: len(c.broken) == 0 && len(c.doubled) == 0, culprits: map[int64]bool{}}
	for m := range c.broken {
		v.culprits[m.culprit] = true
	}
	c.verdicts[s] = v
	c.reportDoubled(s)
	if len(c.broken) == 0 {
		c.checkSummary(s)
	}
}

// enlist changes by n how often the live list names a manifest.
func (c *checker) enlist(m *manifestState, n int) {
	if c.live[m] += n; c.live[m] == 0 {
		delete(c.live, m)
		delete(c.broken, m)
	} else if m.isBroken(c.table.Meta) {
		c.broken[m] = true
	}
	for _, file := range m.files {
		key, exclusive := file.claim()
		if !exclusive {
			continue
		}
		if c.claims[key] += int32(n); c.claims[key] > 1 {
			c.doubled[key] = true
		} else {
			delete(c.doubled, key)
		}
	}
}

func (c *checker) reportDoubled(s *metadata.Snapshot) {
	holders := map[fileKey][]string{}
	var found []*fileState
	for key := range c.doubled {
		if id := [2]string{"doubled", fmt.Sprint(key)}; !c.quiet && !c.reported[id] {
			c.reported[id], holders[key] = true, []string{}
		}
	}
	if len(holders) == 0 {
		return
	}
	for m, times := range c.live {
		for _, file := range m.files {
			key, exclusive := file.claim()
			if names, wanted := holders[key]; exclusive && wanted {
				if holders[key] = append(names, slices.Repeat([]string{c.table.Relative(m.Path)}, times)...); len(names) == 0 {
					found = append(found, file)
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b *fileState) int { return strings.Compare(a.target+a.path, b.target+b.path) })
	for _, file := range found {
		key, _ := file.claim()
		names := holders[key]
		slices.Sort(names)
		f := api.Finding{
			Code: DuplicateFile, Severity: api.SeverityError, Path: file.path,
			Message:  fmt.Sprintf("This data file is live %s, so each of its rows is read as often.", times(len(names))),
			Evidence: "It is listed in " + some(names) + ".",
			Fix:      "Roll back to before the commit that added it again, or rewrite its partition without the repeated rows. A retried commit or a second add_files is the usual cause.",
		}
		if file.isVector() {
			f.Code, f.Path = DuplicateVector, file.target
			f.Message = fmt.Sprintf("This data file has %d deletion vectors, and may have only one.", len(names))
			f.Evidence = "They are listed in " + some(names) + "."
			f.Fix = "Roll back to before the commit that added the second, and report it to whatever wrote the table."
		}
		c.reportAt(f, s, "")
	}
}

// checkSummary compares a snapshot's totals with its manifests, which all read.
func (c *checker) checkSummary(s *metadata.Snapshot) {
	var dataFiles, deleteFiles, records int64
	for m, n := range c.live {
		switch {
		case m.unread:
			return
		case m.Deletes:
			deleteFiles += int64(n * len(m.files))
		default:
			dataFiles, records = dataFiles+int64(n*len(m.files)), records+int64(n)*m.records
		}
	}
	var wrong []string
	for _, total := range []struct {
		key    string
		actual int64
	}{{"total-data-files", dataFiles}, {"total-delete-files", deleteFiles}, {"total-records", records}} {
		if recorded, ok := s.Count(total.key); ok && recorded != total.actual {
			wrong = append(wrong, fmt.Sprintf("%s is %s, and its manifests have %s", total.key, api.Count(recorded), api.Count(total.actual)))
		}
	}
	if wrong != nil {
		c.report(api.Finding{
			Code: WrongSummary, Severity: api.SeverityWarning, Path: c.table.MetadataFile, SnapshotID: idOf(s),
			Message:  fmt.Sprintf("The totals in the summary of snapshot %d are wrong.", s.ID),
			Evidence: "Its " + strings.Join(wrong, "; its ") + ".",
			Fix:      "Rows are not affected, but an engine that counts or plans by the summary is misled. Report it to whatever wrote the table.",
			Link:     c.link(api.ViewTimeline, s),
		})
	}
}

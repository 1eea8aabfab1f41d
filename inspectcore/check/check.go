// Package check finds what is wrong with a table: files that are missing or
// damaged, references to nothing, and what makes it slow.
//
// It reads manifest lists, manifests, footers and deletion vectors, each once
// however many snapshots share it. Every finding has a stable code, its
// evidence, a link to the view that shows it, and a fix.
package check

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// fetches is how many files are read at once.
const fetches = 32

// Query says what to check. The zero value is the current snapshot.
type Query struct {
	api.Selector
	// AllSnapshots checks the files of every snapshot. What makes a table slow
	// is still judged by the current one.
	AllSnapshots bool
	api.CheckArgs
}

// Batches is a check under way. A batch may be empty, so that a caller that
// stops pulling pauses the work soon. It ends after its first error.
type Batches = iter.Seq2[[]api.Finding, error]

// checker is the state of one check. Only the goroutine that iterates changes it.
type checker struct {
	table    *source.Table
	subject  *metadata.Snapshot // the selected snapshot, if there is one
	sql      statements
	yield    func([]api.Finding, error) bool
	quiet    bool          // while looking at snapshots that were not asked about
	errors   []api.Finding // not yet yielded
	warnings []api.Finding // held until the errors are out
	reported map[[2]string]bool
	counts   map[api.Severity]int

	inventory
	shape      *shape
	notGranted []string
	outages    int  // blocked reads in a row
	damaged    bool // an error was found that is more than a file out of reach
}

var errStopped = errors.New("stopped")

// Start reports a mistake in the query at once. Files are read, under ctx, as
// the batches are taken.
func Start(ctx context.Context, t *source.Table, query Query) (Batches, error) {
	if query.AllSnapshots && query.Travels() {
		return nil, api.Errorf(api.Invalid, "all snapshots and one snapshot were both asked for").Try("Keep one of them.")
	}
	chosen, err := t.Meta.Select(query.Selector)
	if err != nil && api.CodeOf(err) != api.Corrupt { // a ref to nothing, or a lost schema, is a finding
		return nil, err
	}
	return func(yield func([]api.Finding, error) bool) {
		c := &checker{
			table: t, subject: chosen.Snapshot, sql: newStatements(t, query.Identifier), yield: yield,
			reported: map[[2]string]bool{}, counts: map[api.Severity]int{}, inventory: newInventory(), shape: newShape(t.Meta),
		}
		if err := c.run(ctx, query.AllSnapshots); err != nil && !errors.Is(err, errStopped) {
			if found := append(c.errors, c.warnings...); len(found) == 0 || yield(found, nil) {
				yield(nil, err)
			}
		}
	}, nil
}

func (c *checker) run(ctx context.Context, all bool) error {
	var snapshots []*metadata.Snapshot
	if c.subject != nil {
		snapshots = append(snapshots, c.subject)
	}
	for _, s := range slices.Backward(c.table.Meta.History()) {
		if all && s != c.subject {
			snapshots = append(snapshots, s)
		}
	}
	c.checkReferences()
	if err := c.survey(ctx, snapshots); err != nil {
		return err
	}
	manifests, files := len(c.manifests), len(c.files)-len(c.notGranted)
	if err := c.findLastReadable(ctx); err != nil {
		return err
	}
	c.checkShape()
	if err := c.checkSideFiles(ctx, snapshots); err != nil {
		return err
	}
	c.reportNotGranted()
	c.errors, c.warnings = append(c.errors, c.warnings...), nil
	if err := c.flush(ctx); err != nil {
		return err
	}
	progress.Note(ctx, "Checked %s, %s and %s: %s, %s.", api.Plural(len(snapshots), "snapshot"), api.Plural(manifests, "manifest"),
		api.Plural(max(files, 0), "data or delete file"), api.Plural(c.counts[api.SeverityError], "error"), api.Plural(c.counts[api.SeverityWarning], "warning"))
	return nil
}

// flush yields the errors found since the last call.
func (c *checker) flush(ctx context.Context) error {
	found := c.errors
	if c.errors = nil; !c.yield(found, nil) {
		return errStopped
	}
	return progress.Check(ctx)
}

// report records a finding, unless the file already has one with its code.
func (c *checker) report(f api.Finding) {
	key := [2]string{f.Code, f.Path}
	if f.Path == c.table.MetadataFile {
		key[1] = f.Message
	}
	if c.quiet || c.reported[key] {
		return
	}
	c.reported[key] = true
	c.damaged = c.damaged || f.Severity == api.SeverityError && f.Code != UnreadableFile
	if c.counts[f.Severity]++; f.Severity == api.SeverityWarning {
		c.warnings = append(c.warnings, f)
	} else {
		c.errors = append(c.errors, f)
	}
}

// link leads to a view of a snapshot, or of the table if that is nil. keys are
// names and values in turn.
func (c *checker) link(view api.View, s *metadata.Snapshot, keys ...string) string {
	link := api.Link{Table: c.table.Location, View: view}.At(idOf(s))
	for pair := range slices.Chunk(keys, 2) {
		link = link.With(pair[0], pair[1])
	}
	return link.Fragment()
}

func idOf(s *metadata.Snapshot) string {
	if s == nil {
		return ""
	}
	return api.ID(s.ID)
}

func (c *checker) reportNotGranted() {
	if len(c.notGranted) == 0 {
		return
	}
	c.report(api.Finding{
		Code: NotChecked, Severity: api.SeverityWarning, Path: c.notGranted[0], SnapshotID: idOf(c.subject),
		Message:  "This check is partial: " + api.Plural(len(c.notGranted), "file") + " could not be looked at.",
		Evidence: "The link or site that the table was opened by does not include them. The path is the first.",
		Fix:      "Check the table where it lies, or ask for a link or an export made with --with-rows.",
		Link:     c.link(api.ViewFiles, c.subject),
	})
}

// reportAt reports a finding about a file that a snapshot needs, perhaps through a manifest.
func (c *checker) reportAt(f api.Finding, s *metadata.Snapshot, manifestPath string) {
	f.SnapshotID, f.Link = idOf(s), c.link(api.ViewFiles, s, "path", f.Path, "manifest", manifestPath)
	c.report(f)
}

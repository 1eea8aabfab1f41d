package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// diffView shows the row changes between two snapshots.
type diffView struct{ diff rowDiff }

func (v *diffView) render(p *page) ui.Node {
	link := withoutCell(p.link)
	request := link.Request(api.OpDiff)
	end := p.diffEnd(request)
	if end.Err != nil {
		return p.failure(end.Err, ui.LinkButton(link.Open(api.ViewDiff), "Show the newest commit's changes"))
	}
	if waiting := p.pending(end); waiting != nil {
		return waiting
	}
	to := end.Value
	if to.Commit == nil {
		return p.nothingCommitted()
	}
	request.Key = chosenKey(link, to.Fields)
	l := listing{Request: request, Details: true, Mend: ui.If(link.Where+link.Key+link.Select != "",
		ui.LinkButton(link.Without("where", "key", "select"), "Compare whole rows"))}
	return ui.Pane(drawDiffSides(p, *to.Commit), ui.Toolbar(
		keyButton(p, request.Key, to.Fields),
		ui.FilterBox("Filter, as in SQL: "+filterExample(to.Fields), link.Where, func(where string) { p.navigate(link.With("where", where)) }),
		p.downloadButton(request, "diff"),
	), v.diff.render(p, l))
}

// rowDiff is a diff's totals above its lines. Only with listing.Details does it
// read the link or open the drawer, so it can stand in a dialog too.
type rowDiff struct{ grid changeGrid }

// render takes a listing whose Request is one of api.OpDiff.
func (d *rowDiff) render(p *page, l listing) ui.Node {
	request := l.Request
	request.Op = api.OpDiffTotals
	// The lines wait for the totals: two comparisons at once would double the
	// memory, and after a rewrite there are no lines to look for.
	asked := p.ask[api.DiffTotals](request)
	if asked.Err != nil {
		return p.failure(asked.Err, l.Mend)
	}
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	totals := asked.Value
	if totals.Inserted+totals.Deleted+totals.Updated == 0 {
		return ui.Pane(ui.If(totals.NotCompared != nil, ui.Note("", ui.Text("Not compared, since only the snapshot compared from has them: "+
			api.Printable(strings.Join(totals.NotCompared, ", "))+"."))), ui.Empty(noChanges(totals, request), ui.If(request.Where != "", l.Mend)))
	}
	first := slices.Clone(totals.Key)
	for _, column := range totals.Columns {
		first = append(first, column.Name)
	}
	if l.Details {
		l.View.Where = narrowing(p.link, d.grid.records.columns())
		l.Empty = ui.Empty("No line is of this kind.", ui.LinkButton(withoutCell(p.link).Without("only", "changed"), "Show every change"))
	}
	l.Label, l.Lazy, l.Request = "Row changes", true, l.Request.WithArgs(api.ChangeArgs{Lines: true})
	return ui.Pane(drawRowTotals(p, totals, l.Details), d.grid.render(p, l, first))
}

func noChanges(totals api.DiffTotals, request api.Request) string {
	switch {
	case request.Where != "":
		return "No row that matches this filter differs."
	case totals.Files > 0:
		return "No row differs. " + api.Plural(totals.Files, "data file") + " changed, as in a compaction, but the rows are the same."
	}
	return "No row differs: both sides have the same files."
}

// narrowing is the filter on a diff's lines that the link's only and changed keys ask for.
func narrowing(link api.Link, columns []api.ResultColumn) string {
	if column := columnIndex(columns, link.Get("changed")); column >= 0 {
		return strings.NewReplacer("#", strconv.Itoa(column), "@", api.ChangedColumn).Replace("@ = '#' OR @ LIKE '#,%' OR @ LIKE '%,#' OR @ LIKE '%,#,%'")
	}
	if kind := strings.ToUpper(link.Get("only")); kind == api.ChangeInsert || kind == api.ChangeDelete || kind == api.ChangeUpdate {
		return api.ChangeTypeColumn + " = '" + kind + "'"
	}
	return ""
}

// maxColumnsCounted bounds the list of changed columns.
const maxColumnsCounted = 8

// drawRowTotals counts a diff's lines. If narrows, a click on a count shows only those.
func drawRowTotals(p *page, totals api.DiffTotals, narrows bool) ui.Node {
	count := func(key, value, class string, face ...ui.Node) ui.Node {
		if !narrows {
			return ui.Badge(class, face...)
		}
		link := withoutCell(p.link).Without("only", "changed")
		on := p.link.Get(key) == value
		if !on {
			link = link.With(key, value)
		}
		return ui.On(ui.El("button", "button count "+class, face...), "click", func(ui.Event) { p.navigate(link) }).
			Attr("type", "button").Aria("pressed", on).Attr("title", "Show only these lines")
	}
	var parts []ui.Node
	for i, kind := range []string{api.ChangeInsert, api.ChangeDelete, api.ChangeUpdate} {
		if n := []int64{totals.Inserted, totals.Deleted, totals.Updated}[i]; n > 0 {
			class, sign, word := rowMark(kind)
			parts = append(parts, count("only", strings.ToLower(kind), class, ui.Text(sign+" "+api.Count(n)+" "+word)))
		}
	}
	if len(totals.Columns) > 0 {
		parts = append(parts, ui.Span("muted", "in"))
	}
	for _, column := range totals.Columns[:min(len(totals.Columns), maxColumnsCounted)] {
		parts = append(parts, count("changed", column.Name, "", ui.Span("clip", api.Printable(column.Name)), ui.Span("muted", " ×"+api.Count(column.Rows))))
	}
	if more := len(totals.Columns) - maxColumnsCounted; more > 0 {
		parts = append(parts, ui.Span("muted", "and "+api.Plural(more, "more column")))
	}
	if narrows && totals.Key == nil && totals.Inserted > 0 && totals.Deleted > 0 {
		parts = append(parts, ui.Span("muted", "Choose a key to see updates as old → new."))
	}
	return ui.Toolbar(append(parts, ui.Spacer(), ui.Span("muted small", "from "+api.Plural(totals.Files, "data file")))...).
		Class("totals").Attr("role", "group").Aria("label", "Totals")
}

// chosenKey is the link's key or, unless the link says unkeyed, the identifier fields.
func chosenKey(link api.Link, fields []api.Field) []string {
	if link.Key != "" || link.Get("unkeyed") != "" {
		return api.SplitList(link.Key)
	}
	return identifierNames(fields)
}

func identifierNames(fields []api.Field) (names []string) {
	for _, field := range fields {
		if field.Identifier {
			names = append(names, field.Name)
		}
	}
	return names
}

// keyButton shows the columns that identify a row, and opens the choice of others.
func keyButton(p *page, key []string, fields []api.Field) ui.Node {
	link, identifier := withoutCell(p.link).Without("key", "unkeyed", "changed"), identifierNames(fields)
	picker := ui.Picker{Label: "Key", Chosen: key, Apply: func(chosen []string) { p.navigate(link.With("key", api.JoinList(chosen))) }}
	for _, field := range fields {
		if !field.Repeated && !field.Nested {
			picker.Choices = append(picker.Choices, ui.Choice{Name: field.Name, Type: field.Type, Optional: !field.Identifier})
		}
	}
	shown := ui.Div("line key", ui.Span("muted", "none"))
	if len(key) > 0 {
		shown = ui.Div("line key", ui.Span("mono clip", api.Printable(strings.Join(key, ", "))),
			ui.IconButton("close", "Use no key", func() { p.navigate(link.With("unkeyed", flag(identifier != nil))) }).Class("inline"))
	}
	return ui.Div("line", p.PickerButton(picker), shown).Attr("title", "Where a row with this key goes and one comes, the two show as one update")
}

// commitChanges is the part of the timeline's drawer that shows the selected
// commit's row changes. The timeline keeps one.
type commitChanges struct {
	diff  rowDiff
	debut ui.Debut // a held key passes commits without reading them
}

// rowsComparedUnasked bounds what browsing the timeline reads of a rewrite.
const rowsComparedUnasked = 200_000

// render draws a section of the drawer; parentID is "" for a first commit.
func (c *commitChanges) render(p *page, snapshotID, parentID string) ui.Node {
	const title = "Row changes"
	request := api.Request{Op: api.OpDiff, To: snapshotID}
	end := p.diffEnd(request)
	if waiting := p.pending(end); waiting != nil {
		return ui.Section(title, waiting)
	}
	commit, open := end.Value.Commit, ui.LinkButton(p.diffLink(parentID, snapshotID), "Compare its rows")
	if commit.ParentExpired {
		return ui.Section(title, ui.Span("muted", "Unknown, since its parent has expired."))
	}
	if rewritten := total(commit.DeletedRecords, commit.AddedDeletes); rewritten != nil && *rewritten > rowsComparedUnasked {
		return ui.Section(title, ui.Div("row", ui.Span("muted", "It rewrote or deleted "+api.Plural(*rewritten, "row")+", which takes a while to compare."), open))
	}
	if !c.debut.Over(&p.Screen, snapshotID) {
		return ui.Section(title, loading())
	}
	request.Key = identifierNames(end.Value.Fields)
	totals := request
	totals.Op = api.OpDiffTotals
	if err := api.AsError(p.ask[api.DiffTotals](totals).Err); err != nil && err.Code != api.Canceled {
		// The rest of the drawer stands without data files, as under a link to metadata alone.
		return ui.Section(title, ui.Div("row", ui.Span("muted wrap", "They cannot be shown: "+api.Printable(err.Cause)+"."), open))
	}
	return ui.Section(title, c.diff.render(p, listing{Request: request, Adjust: func(table *ui.Table) {
		table.Inline = true
		c.diff.grid.records.blameOnClick(p, table)
	}})).Class("commit-changes")
}

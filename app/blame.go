package app

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// blameView shows the commits that changed some rows, oldest first.
type blameView struct{ grid changeGrid }

func (v *blameView) render(p *page) ui.Node {
	link, example := withoutCell(p.link), blameExample(p.overview.Fields)
	filter := ui.FilterBox("Rows to follow, as in SQL: "+example, link.Where, func(where string) { p.navigate(link.With("where", where)) })
	if link.Where == "" {
		return ui.Pane(ui.Toolbar(filter), ui.Empty("Blame lists each commit that inserted, changed or deleted some rows. Name them with a filter such as "+
			example+", or pick a row.", ui.LinkButton(link.Open(api.ViewRows), "Pick a row")))
	}
	key := chosenKey(link, p.overview.Fields)
	request := link.Request(api.OpBlame)
	request.Key = key
	grid := v.grid.render(p, listing{
		Label: "Blame", Request: request.WithArgs(api.ChangeArgs{Lines: true, Details: true}), Details: true, Mend: clearFilter(link),
		Empty: ui.Empty("No commit that led to this snapshot has a row that matches.", clearFilter(link)),
	}, key)
	summary := strings.Replace(v.grid.records.summary(), "row", "change", 1)
	return ui.Pane(ui.Toolbar(filter, keyButton(p, key, p.overview.Fields), ui.Span("muted summary", summary).Attr("role", "status"),
		p.downloadButton(request.WithArgs(api.ChangeArgs{Details: true}), "blame")), grid)
}

func blameExample(fields []api.Field) string {
	return strings.Replace(filterExample(slices.Concat(slices.DeleteFunc(slices.Clone(fields), func(f api.Field) bool { return !f.Identifier }), fields)), " > ", " = ", 1)
}

func blameHeading(name string) ui.Column {
	heading := map[string]ui.Column{
		api.CommitIDColumn:        {Name: "Commit", Width: 84},
		api.CommitTimeColumn:      {Name: "Committed"},
		api.CommitOperationColumn: {Name: "Operation"},
		api.CommitJobColumn:       {Name: "Written by", Width: 220},
	}[name]
	heading.ID = name
	return heading
}

// blameCell draws a column about the commit. As in git blame, only a commit's
// first line says all; each line keeps the link, so that none is cut off from it.
func blameCell(p *page, row api.Row, layout changeRecords, column int, first bool) ui.Cell {
	text, name := cellText(row, column), layout.columns[column].Name
	switch {
	case name == api.CommitIDColumn && text == "":
		return ui.Cell{Text: "expired", Class: "muted", Title: "The row was already there where the remaining history begins"}
	case name == api.CommitIDColumn:
		return ui.Cell{Text: api.ShortID(text), Node: p.snapshotLink(text)}
	case !first:
		return ui.Cell{}
	case name == api.CommitTimeColumn:
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			return ui.Cell{Text: p.timeText(at.UnixMilli()), Title: api.Age(at.UnixMilli(), time.Now())}
		}
	case name == api.CommitJobColumn:
		writer := api.Commit{Job: text, Engine: cellText(row, columnIndex(layout.columns, api.CommitEngineColumn))}
		full := writerOf(writer)
		writer.JobName, _, _ = strings.Cut(text, " (")
		return ui.Cell{Text: writerOf(writer), Title: full, Class: "muted"}
	}
	return ui.Cell{Text: text}
}

// blameLink opens the history of a row: by the table's identifier fields or,
// lacking them, by its likeliest key, which the user can change there. It
// follows the current ancestry, unless the rows shown lie off it.
func (p *page) blameLink(columns []api.ResultColumn, values []api.Value) (api.Link, bool) {
	link, commit := p.link.Open(api.ViewBlame).At(""), p.overview.Commit
	if p.link.Shown() == api.ViewDiff {
		commit = p.diffEnd(p.link.Request(api.OpDiff)).Value.Commit
	}
	if commit != nil && !commit.Ancestor {
		link.Selector = api.Selector{Snapshot: commit.ID, Schema: strconv.Itoa(p.overview.CurrentSchemaID)}
	}
	link.Where, link.Key = rowFilter(columns, values, p.currentFields())
	return link, link.Where != ""
}

// currentFields gives the schema that blame reads under, once it is loaded.
func (p *page) currentFields() []api.Field {
	return p.ask[api.Overview](api.Request{Op: api.OpOverview}).Value.Fields
}

// rowFilter picks a row out. key is set where a column that looks like a key
// stands in for identifier fields.
func rowFilter(columns []api.ResultColumn, values []api.Value, current []api.Field) (where, key string) {
	var keys, ids, others []string
	places := make(map[int]int, len(columns))
	for at, column := range columns {
		places[column.FieldID] = at
	}
	for _, field := range current {
		at, shown := places[field.ID]
		if !shown || values[at].Match == "" {
			continue
		}
		match := values[at].Match
		if name := columns[at].Name; name != field.Name {
			match = renameInFilter(match, map[string]string{name: field.Name})
		}
		switch lower := strings.ToLower(field.Name); {
		case field.Identifier:
			keys = append(keys, match)
		case values[at].Null:
		case lower == "id" || strings.HasSuffix(lower, "_id") || strings.HasSuffix(lower, "key"):
			if ids = append(ids, match); len(ids) == 1 {
				key = api.JoinList([]string{field.Name})
			}
		default:
			others = append(others, match)
		}
	}
	if len(keys) > 0 {
		return strings.Join(keys, " AND "), ""
	}
	return slices.Concat(ids, others, []string{""})[0], key
}

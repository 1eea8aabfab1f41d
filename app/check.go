package app

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// checkView runs the health check, and shows its findings as they come.
type checkView struct {
	records  records
	followed int          // the row, from 1, that the cursor was last moved to
	finding  *[]api.Value // the one in the drawer
}

const allSnapshotsKey = "all-snapshots"

func (v *checkView) render(p *page) ui.Node {
	link := withoutCell(p.link)
	request := api.Request{Op: api.OpCheck, Selector: link.Selector, AllSnapshots: link.Get(allSnapshotsKey) != ""}
	if request.AllSnapshots {
		request.Selector = api.Selector{}
	}
	request = request.WithArgs(api.CheckArgs{Identifier: p.identifier()})
	l := listing{Label: "Findings", Request: request, View: api.Arrangement{Where: link.Where}, Adjust: func(table *ui.Table) { v.adjust(p, table) }}
	l.Empty = ui.Div("empty", ui.El("p", "add-text strong", ui.Icon("check"), ui.Text(" Nothing is wrong.")),
		ui.El("p", "", ui.Text("Every file that was checked is there and whole, and nothing was found that slows the table.")))
	if link.Where != "" {
		l.Mend, l.Empty = clearFilter(link), ui.Empty("No findings match this filter.", clearFilter(link))
	}
	grid := v.records.render(p, l)
	v.drawFinding(p)
	return ui.Pane(ui.Toolbar(
		ui.Toggle("All snapshots", request.AllSnapshots, func(on bool) { p.navigate(link.With(allSnapshotsKey, flag(on))) }).
			Attr("title", "Check the files of every snapshot"),
		ui.FilterBox("Filter, as in SQL: severity = 'error'", link.Where, func(where string) { p.navigate(link.With("where", where)) }),
		ui.ButtonWithIcon("undo", "Check again", func() {
			p.replace(link)
			p.reopen() // files that were restored must not be read from the cache
		}),
		p.downloadButton(request, "check"),
	), grid)
}

// adjust cuts the grid down to what tells findings apart. The drawer has the rest.
func (v *checkView) adjust(p *page, table *ui.Table) {
	table.Columns = []ui.Column{{Name: "Severity", Width: 92}, {Name: "Finding", Width: 420, Grow: true}, {Name: "File", Width: 360}, {Name: "Code", Width: 200}}
	if narrow() {
		table.Columns = []ui.Column{{Name: "Severity", Width: 92}, {Name: "Finding", Width: 240, Grow: true}}
	}
	table.WholeRows, table.OnCopy = true, nil
	table.Cell = func(row, column int) ui.Cell {
		name := [...]string{"severity", "message", "path", "code"}[column]
		cell := v.records.cell(row, columnIndex(v.records.columns(), name))
		switch {
		case cell.Text == "":
		case name == "severity":
			cell.Node = severityBadge(api.Severity(cell.Text))
		case name == "path":
			return p.pathCell(cell.Text)
		case name == "code":
			cell.Class = "mono muted"
		default:
			cell.Title = cell.Text
		}
		return cell
	}
	open := func(row, _ int) { p.replace(p.link.With("row", strconv.Itoa(row+1))) }
	table.OnClick, table.OnOpen = open, open
	if p.link.Get("row") != "" {
		table.OnSelect = open
	}
}

func severityBadge(severity api.Severity) ui.Node {
	switch severity {
	case api.SeverityError:
		return ui.Badge("remove", ui.Icon("close"), ui.Text("error"))
	case api.SeverityWarning:
		return ui.Badge("change", ui.Icon("warning"), ui.Text("warning"))
	}
	return ui.Badge("accent", ui.Icon("info"), ui.Text(string(severity)))
}

// drawFinding opens the finding that the link's row names.
func (v *checkView) drawFinding(p *page) {
	number, _ := strconv.Atoi(p.link.Get("row"))
	feed := v.records.feed
	if number < 1 || v.records.shown != feed || feed.done && int64(number) > feed.matched {
		v.followed, v.finding = 0, nil
		return
	}
	_, asked := feed.record(p, number-1)
	if asked == nil {
		return
	}
	if v.followed != number {
		v.followed = number
		v.records.grid.Select(number - 1)
		p.Again()
	}
	sheet := details{Key: strconv.Itoa(number), Close: func() { p.replace(withoutCell(p.link)) }}
	var f api.Finding
	if values := latest(&v.finding, asked); values == nil {
		sheet.Body = p.pending(asked)
	} else if err := json.Unmarshal([]byte(rowJSON(chosenCell{Columns: feed.columns, Values: *values})), &f); err != nil {
		sheet.Body = p.failure(err)
	} else {
		sheet.Heading, sheet.Body = findingHeading(p, &f), findingBody(p, &f)
	}
	p.showDetails(sheet)
}

func findingHeading(p *page, f *api.Finding) []ui.Node {
	to := p.within(f.Link)
	return []ui.Node{severityBadge(f.Severity), ui.El("h2", "strong mono", ui.Text(f.Code)),
		ui.If(f.Link != "", ui.LinkButton(to, "Show in "+tabLabel(to.Shown()))),
		ui.If(f.Code == "last_readable_snapshot" && f.SparkSQL != "", rollbackButton(p, f.SnapshotID))}
}

func findingBody(p *page, f *api.Finding) ui.Node {
	text := func(text string) ui.Node { return ui.El("p", "wrap", ui.Text(api.Printable(text))) }
	statement := func(engine, sql string) ui.Node {
		return ui.If(sql != "", ui.Div("statement", ui.Span("muted", engine), ui.Code(api.Printable(sql)).Class("wrap"), p.CopyButton(engine+" statement", sql)))
	}
	return ui.Div("sections",
		ui.Section("What was found", ui.Div("stack", text(f.Message), ui.Facts(
			ui.Fact("Evidence", text(f.Evidence)),
			ui.Fact("File", p.copyable("Path", f.Path)),
			ui.If(f.SnapshotID != "", ui.Fact("Snapshot", p.snapshotLink(f.SnapshotID)))))),
		ui.Section("Fix", ui.Div("stack", text(f.Fix), statement("Spark", f.SparkSQL), statement("Trino", f.TrinoSQL))))
}

// identifier is the open table's name in its catalog, in parts, if it was opened by one.
func (p *page) identifier() []string {
	if name := p.link.Table; p.site.Value.Browse && strings.Contains(name, ".") && !strings.ContainsAny(name, "/:") {
		return strings.Split(name, ".")
	}
	return nil
}

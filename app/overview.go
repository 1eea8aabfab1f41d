package app

import (
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// overviewView describes the table at the selected snapshot.
type overviewView struct{}

func (overviewView) render(p *page) ui.Node {
	o := p.overview
	schema := p.link.Open(api.ViewSchema)
	return ui.Scroll("Overview", ui.Div("sections overview",
		drawSnapshotFacts(p, o),
		ui.Section("Shape", ui.Facts(
			ui.Fact("Schema", ui.TextLink(schema, "schema "+strconv.Itoa(o.SchemaID)), ui.Text(", "+api.Plural(len(o.Fields), "field")),
				ui.If(o.SchemaID != o.CurrentSchemaID, ui.Span("muted", " (the current one is "+strconv.Itoa(o.CurrentSchemaID)+")"))),
			ui.Fact("Identifier", drawIdentifiers(p, o.Fields)),
			ui.Fact("Partition spec", ui.Link(schema.With("part", specsPart), "mono", ui.Text(api.Printable(o.Spec.Text)))),
			ui.Fact("Sort order", ui.Link(schema.With("part", sortOrdersPart), "mono", ui.Text(api.Printable(o.SortOrder.Text)))),
			ui.Fact("History", ui.TextLink(p.link.Open(api.ViewTimeline), api.Plural(o.Snapshots, "snapshot"))),
			ui.Fact("Format version", ui.Text(strconv.Itoa(o.FormatVersion))),
			ui.Fact("Last updated", p.drawTime(o.LastUpdatedMs)))),
		ui.Section("Location", ui.Facts(
			ui.Fact("Table", p.copyable("Location", o.Location)),
			ui.If(o.Moved, ui.Fact("Recorded as", ui.Span("mono", api.Printable(o.RecordedLocation)), ui.Span("muted", " (moved; not contacted)"))),
			ui.Fact("Metadata file", p.copyable("Path", o.MetadataFile)),
			ui.If(o.UUID != "", ui.Fact("UUID", p.copyable("UUID", o.UUID))))).Class("full"),
		drawRefs(p, o.Refs),
		ui.Section("Properties", drawProperties(o.Properties))))
}

func drawSnapshotFacts(p *page, o *api.Overview) ui.Node {
	if o.Commit == nil {
		return ui.Section("Snapshot", ui.Span("muted", "Nothing has been committed to this table yet."))
	}
	title := "Snapshot"
	if o.Commit.Current {
		title = "Current snapshot"
	}
	return ui.Section(title, ui.Facts(append([]ui.Node{
		ui.Fact("Id", ui.Link(p.commitLink(o.Commit.ID), "mono", ui.Text(o.Commit.ID)), ui.Text(" "), p.CopyButton("Snapshot id", o.Commit.ID)),
		ui.Fact("Committed", p.drawTime(o.Commit.TimestampMs)),
		ui.Fact("Operation", ui.Text(api.Printable(o.Commit.Operation)), ui.Span("muted", " "+writerOf(*o.Commit))),
	}, totalFacts(o.Totals)...)...))
}

// totalFacts gives what a snapshot's summary records of the whole table.
func totalFacts(totals api.Totals) []ui.Node {
	rows, size := ui.Text(recorded(totals.Records)), ui.Text(api.NotRecorded)
	if totals.Records != nil && (totals.DeleteFiles == nil || *totals.DeleteFiles > 0) {
		rows = ui.El("span", "", ui.Text("≈ "+api.Count(*totals.Records)), ui.Span("muted small", " before deletes are applied"))
	}
	if totals.Bytes != nil {
		size = drawSize(*totals.Bytes)
	}
	return []ui.Node{ui.Fact("Rows", rows), ui.Fact("Size", size),
		ui.Fact("Data files", ui.Text(recorded(totals.DataFiles))), ui.Fact("Delete files", ui.Text(recorded(totals.DeleteFiles)))}
}

func recorded(count *int64) string {
	if count == nil {
		return api.NotRecorded
	}
	return api.Count(*count)
}

func drawIdentifiers(p *page, fields []api.Field) ui.Node {
	var links []ui.Node
	for _, field := range fields {
		if field.Identifier {
			links = append(links, ui.Link(p.fieldLink(field.ID), "mono", ui.Text(api.Printable(field.Name))))
		}
	}
	if links == nil {
		return ui.Span("muted", "none")
	}
	return ui.Div("row", links...)
}

func drawRefs(p *page, refs []api.Ref) ui.Node {
	if len(refs) == 0 {
		return ui.Section("Branches and tags", ui.Span("muted", "None."))
	}
	lines := ui.Each(refs[:min(len(refs), maxRefsListed)], func(ref api.Ref) ui.Node {
		return ui.Div("fact", ui.El("dt", "", refBadge(ref)), ui.El("dd", "", p.snapshotLink(ref.SnapshotID)))
	})
	return ui.Section("Branches and tags", ui.Facts(lines...), ui.If(len(refs) > len(lines), ui.TextLink(p.allRefs(), "All "+api.Count(len(refs)))))
}

func (p *page) allRefs() api.Link { return p.link.Open(api.ViewScan).At("").With("name", "refs") }

func refBadge(ref api.Ref) ui.Node {
	kind := "accent"
	if ref.Type == "tag" {
		kind = ""
	}
	return ui.Badge(kind, ui.Icon(ref.Type), ui.Span("clip", api.Printable(ref.Name))).Attr("title", ref.Type+" "+ref.Name)
}

// longProperty is the length from which a value, such as a name mapping, folds.
const longProperty = 300

func drawProperties(properties []api.Property) ui.Node {
	if len(properties) == 0 {
		return ui.Span("muted", "None.")
	}
	return ui.Facts(ui.Each(properties, func(property api.Property) ui.Node {
		value := drawValue(api.Value{Text: property.Value}, "mono", maxValueShown)
		if len(property.Value) > longProperty {
			value = ui.El("details", "", ui.El("summary", "", ui.Text(api.Size(int64(len(property.Value)))+" of text")), ui.El("pre", "code wrap", value))
		}
		return ui.Fact(api.Printable(property.Key), value)
	})...)
}

package app

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// fieldView shows one field's lineage, or that of each field that has had a name.
type fieldView struct{ fields map[int]*fieldSheet }

// fieldSheet is what the view keeps for one field.
type fieldSheet struct {
	changes ui.Grid
	chart   fieldChart
}

// maxFieldsShown bounds the fields of one name that are drawn in full.
const maxFieldsShown = 5

func (v *fieldView) render(p *page) ui.Node {
	find := ui.FilterBox("Find a field by id, or by a current or former name", p.link.Field, func(text string) {
		p.navigate(p.link.Open(api.ViewField).With("field", text))
	})
	everyField := p.link.Open(api.ViewSchema).With("part", evolutionPart)
	toolbar := ui.Toolbar(ui.Link(p.link.Open(api.ViewSchema), "button", ui.Icon("left"), ui.Text("Schema")),
		ui.LinkButton(everyField, "Evolution"), find)
	if p.link.Field == "" {
		return ui.Pane(toolbar, ui.Empty("Name a field to follow it from its creation.", ui.LinkButton(everyField, "Show every field")))
	}
	found := p.ask[[]api.FieldHistory](api.Request{Op: api.OpField, Field: p.link.Field})
	if found.Err != nil {
		return ui.Pane(toolbar, p.failure(found.Err, ui.LinkButton(everyField, "Show every field")))
	}
	if waiting := p.pending(found); waiting != nil {
		return ui.Pane(toolbar, waiting)
	}
	newestFirst := slices.Clone(found.Value[max(len(found.Value)-maxFieldsShown, 0):])
	slices.Reverse(newestFirst)
	sheets := ui.Each(newestFirst, func(history api.FieldHistory) ui.Node { return v.sheet(history.Field.ID).draw(p, history) })
	return ui.Pane(toolbar, drawNamesakes(p, newestFirst), ui.Keyed(p.link.Field, ui.Scroll("Field", ui.Div("field-sheets", sheets...))))
}

func (v *fieldView) sheet(id int) *fieldSheet {
	if v.fields == nil {
		v.fields = map[int]*fieldSheet{}
	}
	if v.fields[id] == nil {
		v.fields[id] = &fieldSheet{}
	}
	return v.fields[id]
}

// drawNamesakes warns that fields which share a name share no data.
func drawNamesakes(p *page, shown []api.FieldHistory) ui.Node {
	var ids []int
	for _, history := range shown {
		ids = append(append(ids, history.Field.ID), history.Namesakes...)
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) < 2 {
		return nil
	}
	text := []ui.Node{ui.Text("This name has belonged to " + api.Plural(len(ids), "different field") + ": ")}
	for i, id := range ids {
		text = append(text, ui.If(i > 0, ui.Text(", ")), ui.TextLink(p.fieldLink(id), "field "+strconv.Itoa(id)))
	}
	return ui.Note("change", append(text, ui.Text(". Columns match by id, so old data does not come back when a name is used again."))...)
}

func (s *fieldSheet) draw(p *page, history api.FieldHistory) ui.Node {
	field := history.Field
	var values ui.Node
	if _, inView := fieldWithID(p.overview.Fields, field.ID); inView && !field.Repeated {
		values = ui.Link(fieldValuesLink(p, field.ID), "button", ui.Icon("table"), ui.Text("Show its values"))
	}
	return ui.El("article", "sections halves field-sheet",
		ui.Div("row full", ui.El("h2", "title wrap", ui.Text(api.Printable(field.Name))), ui.Span("mono", field.Type),
			ui.Badge("", ui.Text("field "+strconv.Itoa(field.ID))), ui.If(history.Dropped, ui.Badge("remove", ui.Text("dropped"))), ui.Spacer(), values),
		ui.Section("Definition", drawDefinition(p, history)),
		ui.Section("Used in", drawUses(p, history)),
		ui.Section("Changes", s.drawChanges(p, history)).Class("full"),
		ui.Section("Over commits", s.chart.render(p, history)).Class("full"))
}

// fieldValuesLink shows a field's values beside the fields that identify a row.
func fieldValuesLink(p *page, id int) api.Link {
	var names []string
	for _, field := range p.overview.Fields {
		if field.Identifier || field.ID == id {
			names = append(names, field.Name)
		}
	}
	return p.link.Open(api.ViewRows).With("select", api.JoinList(names))
}

func drawDefinition(p *page, history api.FieldHistory) ui.Node {
	field := history.Field
	former := slices.DeleteFunc(slices.Clone(history.Names), func(name string) bool { return name == field.Name })
	nulls := "optional"
	if field.Required {
		nulls = "required"
	}
	return ui.Facts(
		ui.Fact("Nulls", ui.Text(nulls)),
		ui.If(len(former) > 0, ui.Fact("Formerly", ui.Text(api.Printable(strings.Join(former, ", "))))),
		ui.If(field.ParentID >= 0, ui.Fact("Inside", ui.TextLink(p.fieldLink(field.ParentID), api.Printable(strings.TrimSuffix(field.Name, "."+field.Bare))))),
		ui.If(defaultsOf(&field) != "", ui.Fact("Default", ui.Span("mono", api.Printable(defaultsOf(&field))))),
		ui.If(field.Doc != "", ui.Fact("Doc", ui.Text(api.Printable(field.Doc)))))
}

func drawUses(p *page, history api.FieldHistory) ui.Node {
	parts := map[string]string{"partition spec": specsPart, "sort order": sortOrdersPart}
	facts := ui.Each(history.Uses, func(use api.Use) ui.Node {
		id := strconv.Itoa(use.ID)
		name := ui.Sentence(use.Kind) + " " + id
		if parts[use.Kind] == "" {
			name = "Identifier, schema " + id
		}
		return ui.Fact(name, ui.Div("row",
			ui.Link(p.link.Open(api.ViewSchema).With("part", parts[use.Kind]).With("to", id), "mono", ui.Text(api.Printable(cmp.Or(use.Text, history.Field.Name)))),
			ui.If(use.Current, ui.Badge("accent", ui.Text("current")))))
	})
	deletes := p.ask[[]api.EqualityUse](api.Request{Op: api.OpEqualityUse, Selector: p.link.Selector})
	for _, use := range deletes.Value {
		if use.FieldID == history.Field.ID {
			link := p.link.Open(api.ViewScan).With("name", "delete_files").With("where", "content = 2")
			facts = append(facts, ui.Fact("Equality deletes", ui.TextLink(link, api.Plural(use.Files, "live file"))))
		}
	}
	switch {
	case deletes.Err != nil: // the chart, which needs the same files, shows why
		facts = append(facts, ui.Fact("Equality deletes", ui.Span("muted", "unknown: the manifests could not be read")))
	case len(facts) == 0 && deletes.Ready():
		return ui.Span("muted", "No partition spec, sort order, identifier or equality delete.")
	}
	return ui.Facts(facts...)
}

// changeMark gives the tint and sign of a change to a field.
func changeMark(kind api.ChangeKind) (class, sign string) {
	return diffMark(kind != api.Added, kind != api.Dropped, true)
}

// changeLink opens the diff of the schema that made a change.
func (p *page) changeLink(change api.Change) api.Link {
	if change.PreviousSchemaID == nil {
		return p.link.Open(api.ViewSchema).With("to", strconv.Itoa(change.SchemaID))
	}
	return p.versionsLink("", *change.PreviousSchemaID, change.SchemaID)
}

func (s *fieldSheet) drawChanges(p *page, history api.FieldHistory) ui.Node {
	changes := history.Changes
	columns := []ui.Column{gutterColumn(), {Name: "Change"}, {Name: "Name"}, {Name: "Schema"}, {Name: "First commit"}, {Name: "Committed", Grow: true}}
	return s.changes.Render(&p.Screen, ui.Table{
		Label: "Changes of " + api.Printable(history.Field.Name), Columns: columns, Rows: len(changes), Inline: true, WholeRows: true,
		OnOpen: func(at, _ int) { p.navigate(p.changeLink(changes[at])) },
		Cell: func(at, column int) ui.Cell {
			change := changes[at]
			switch name := columns[column].Name; {
			case column == 0:
				class, sign := changeMark(change.Kind)
				return ui.Cell{Text: sign, Class: "mono " + class}
			case name == "Change":
				return ui.Cell{Text: api.Printable(change.Text()), Title: change.Text()}
			case name == "Name":
				return ui.Cell{Text: api.Printable(change.Name)}
			case name == "Schema":
				text := "schema " + strconv.Itoa(change.SchemaID)
				return ui.Cell{Text: text, Node: ui.TextLink(p.changeLink(change), text)}
			case change.FirstCommit == nil && name == "First commit":
				return ui.Cell{Text: "none yet", Class: "muted"}
			case change.FirstCommit == nil:
				return ui.Cell{}
			case name == "First commit":
				return ui.Cell{Text: api.ShortID(change.FirstCommit.ID), Node: p.snapshotLink(change.FirstCommit.ID)}
			}
			return ui.Cell{Text: p.timeText(change.FirstCommit.TimestampMs)}
		},
	})
}

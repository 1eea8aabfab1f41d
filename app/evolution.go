package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// evolutionMap is the schema view's map of fields by schema versions.
type evolutionMap struct{ grid ui.Grid }

// roomyVersions is how many versions fit the window with words in their cells.
const roomyVersions = 9

// render draws the map, with the schema view's parts at the head of its toolbar.
func (m *evolutionMap) render(p *page, parts ui.Node) ui.Node {
	versions := p.ask[api.Versions](api.Request{Op: api.OpVersions})
	all := p.ask[[]api.FieldHistory](api.Request{Op: api.OpField})
	if waiting := p.pending(versions, all); waiting != nil {
		return ui.Pane(ui.Toolbar(parts), waiting)
	}
	schemas, filter, changedOnly := versions.Value.Schemas, p.link.Get("filter"), p.link.Get("changed") != ""
	fields := slices.DeleteFunc(slices.Clone(all.Value), func(h api.FieldHistory) bool {
		return changedOnly && h.Changes[len(h.Changes)-1].Step == 0 ||
			!strings.Contains(strings.ToLower(strings.Join(h.Names, " ")), strings.ToLower(filter))
	})
	roomy, width := len(schemas) <= roomyVersions, 44
	if roomy {
		width = min(136, 936/max(len(schemas), 1))
	}
	key := p.tableKey(filter, changedOnly)
	columns := []ui.Column{{Name: "Field", ID: key}, {Name: "Id", Numeric: true}}
	const firstVersion = 2
	for step, schema := range schemas {
		column := ui.Column{Name: strconv.Itoa(schema.ID), ID: strconv.Itoa(step), Width: width}
		if roomy {
			column.Name = "schema " + column.Name
		}
		columns = append(columns, column)
	}
	open := func(at, column int) {
		if step := column - firstVersion; step < 0 {
			p.navigate(p.fieldLink(fields[at].Field.ID))
		} else {
			p.navigate(p.stepLink(schemas, step))
		}
	}
	toolbar := ui.Toolbar(parts,
		p.textFilter("Filter by a current or former name"),
		ui.Toggle("Changed only", changedOnly, func(on bool) { p.replace(p.link.With("changed", flag(on))) }),
		ui.If(!roomy, ui.Div("line", ui.Badge("add", ui.Text("+ added")), ui.Badge("change", ui.Text("~ changed")), ui.Badge("remove", ui.Text("− dropped")))),
		ui.Span("muted summary", api.Plural(len(fields), "field")+" × "+api.Plural(len(schemas), "schema")))
	return ui.Pane(toolbar, m.grid.Render(&p.Screen, ui.Table{
		Label: "Fields by schema version", Key: key, Columns: columns, Rows: len(fields), OnClick: open, OnOpen: open,
		RowKey: func(int) any { return p.link },
		Cell: func(at, column int) ui.Cell {
			switch history := fields[at]; column {
			case 0:
				return evolvedName(p, history, filter != "" || changedOnly)
			case 1:
				return ui.Cell{Class: "mono muted", Text: strconv.Itoa(history.Field.ID)}
			default:
				return evolvedCell(history, column-firstVersion, roomy)
			}
		},
		Empty: ui.Empty("No field matches.", ui.LinkButton(p.link.Without("filter", "changed"), "Show every field")),
	})).Class("evolution")
}

// stepLink opens what one step of the schema's history changed.
func (p *page) stepLink(schemas []api.SchemaVersion, step int) api.Link {
	change := api.Change{SchemaID: schemas[step].ID}
	if step > 0 {
		change.PreviousSchemaID = &schemas[step-1].ID
	}
	return p.changeLink(change)
}

func evolvedName(p *page, history api.FieldHistory, inFull bool) ui.Cell {
	field := history.Field
	indent, name, note := strings.Repeat("    ", field.Depth), api.Printable(field.Bare), ""
	if inFull {
		indent, name = "", api.Printable(field.Name)
	}
	link := ui.TextLink(p.fieldLink(field.ID), name).TabIndex(-1)
	if history.Dropped {
		link.Class("struck")
	}
	if len(history.Namesakes) > 0 {
		note = "name reused"
	}
	return ui.Cell{Text: indent + name + "  " + note, Title: field.Name,
		Node: ui.El("span", "", ui.Text(indent), link, ui.Text(" "), ui.If(note != "", ui.Badge("change", ui.Text(note))))}
}

// evolvedCell marks what a step did to a field, or that the field lived through it.
func evolvedCell(history api.FieldHistory, step int, roomy bool) ui.Cell {
	var cell ui.Cell
	var texts []string
	for _, change := range history.Changes {
		switch {
		case change.Step < step && change.Kind == api.Dropped:
			cell.Class = ""
		case change.Step < step:
			cell.Class = "lives"
		case change.Step == step && texts == nil:
			if cell.Class, cell.Text = changeMark(change.Kind); roomy {
				cell.Text += " " + changeInBrief(change)
			}
			fallthrough
		case change.Step == step:
			texts = append(texts, change.Text())
		}
	}
	cell.Title = strings.Join(texts, "; ")
	return cell
}

func changeInBrief(change api.Change) string {
	if change.To != nil && (change.Kind == api.Added || change.Kind == api.Retyped) {
		return api.Printable(*change.To)
	}
	return strings.TrimPrefix(string(change.Kind), "made_")
}

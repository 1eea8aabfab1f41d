package app

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// fieldList shows a schema's fields, or their differences from another's.
type fieldList struct {
	grid  ui.Grid
	shown *api.SchemaDiff
}

// A fieldLine is a field, or a folded run of unchanged ones.
type fieldLine struct {
	api.FieldDiff
	folded int
}

const (
	foldAbove = 30 // a schema of no more fields fits the window as it is
	foldFrom  = 8  // the shortest run of unchanged fields that is worth folding
)

func fieldLines(fields []api.FieldDiff, filter string, fold bool) []fieldLine {
	var lines []fieldLine
	filter = strings.ToLower(strings.TrimSpace(filter))
	for i := 0; i < len(fields); i++ {
		run := 0
		for fold && i+run < len(fields) && len(fields[i+run].Changes) == 0 {
			run++
		}
		if run >= foldFrom {
			lines = append(lines, fieldLine{FieldDiff: fields[i]}, fieldLine{folded: run - 2}, fieldLine{FieldDiff: fields[i+run-1]})
			i += run - 1
			continue
		}
		before := cmp.Or(fields[i].Before, fields[i].After)
		if field := fields[i].Field(); filter == "" || strings.Contains(strings.ToLower(field.Name+" "+before.Name+" "+field.Type), filter) {
			lines = append(lines, fieldLine{FieldDiff: fields[i]})
		}
	}
	return lines
}

// diffMark gives the tint and gutter sign of one line of a diff.
func diffMark(hadBefore, hasAfter, changed bool) (class, sign string) {
	switch {
	case !hadBefore:
		return "add", "+"
	case !hasAfter:
		return "remove", "−"
	case changed:
		return "change", "~"
	}
	return "", ""
}

// became shows a value on both sides of a diff, once if it is the same.
func became[T any](before, after *T, text func(*T) string) string {
	if before == nil || after == nil || text(before) == text(after) {
		return api.Printable(text(cmp.Or(after, before)))
	}
	return api.Printable(cmp.Or(text(before), "none") + " → " + cmp.Or(text(after), "none"))
}

func gutterColumn() ui.Column { return ui.Column{Name: "Kind of change", Quiet: true, Width: 24} }

// drawDiffTotals heads a diff with its two sides and what differs.
func drawDiffTotals(noun, from, to string, signs []string) ui.Node {
	counts := map[string]int{}
	for _, sign := range signs {
		counts[sign]++
	}
	count := func(kind, sign, what string) ui.Node {
		return ui.If(counts[sign] > 0, ui.Badge(kind, ui.Text(sign+" "+api.Count(counts[sign])+" "+what)))
	}
	return ui.Toolbar(ui.El("h2", "strong", ui.Text(noun+" "+from+" → "+to)),
		count("add", "+", "added"), count("remove", "−", "dropped"), count("change", "~", "changed"),
		ui.If(counts[""] == len(signs), ui.Span("muted", "No differences.")))
}

func (l *fieldList) render(p *page, from, to string) ui.Node {
	asked := p.ask[api.SchemaDiff](api.Request{Op: api.OpSchemaDiff, From: from, To: to})
	diff := latest(&l.shown, asked)
	if diff == nil {
		return ui.Pane(p.pending(asked))
	}
	comparing, filter := diff.From != diff.To, p.link.Get("filter")
	lines := fieldLines(diff.Fields, filter, comparing && len(diff.Fields) > foldAbove && filter == "" && p.link.Get("unfold") == "")
	mark := func(d api.FieldDiff) (string, string) {
		return diffMark(d.Before != nil, d.After != nil, len(d.Changes) > 0)
	}
	columns := []ui.Column{{Name: "Field"}, {Name: "Id", Numeric: true}, {Name: "Type"}, {Name: "Nulls"}, {Name: "Default"}, {Name: "Doc", Width: 160, Grow: true}}
	var totals ui.Node
	if comparing {
		columns = append([]ui.Column{gutterColumn(), columns[0], {Name: "Change"}}, columns[1:]...)
		var signs []string
		for _, field := range diff.Fields {
			_, sign := mark(field)
			signs = append(signs, sign)
		}
		totals = drawDiffTotals("Schema", strconv.Itoa(diff.From), strconv.Itoa(diff.To), signs)
	}
	key := p.tableKey(diff.From, diff.To, filter, len(lines))
	for i := range columns {
		columns[i].ID = columns[i].Name + key // each diff fits its own widths
	}
	open := func(at, _ int) {
		if lines[at].folded > 0 {
			p.replace(p.link.With("unfold", "1"))
		} else {
			p.navigate(p.fieldLink(lines[at].Field().ID))
		}
	}
	return ui.Pane(totals, l.grid.Render(&p.Screen, ui.Table{
		Label: "Fields", Key: key, Columns: columns, Rows: len(lines), WholeRows: true, OnOpen: open,
		RowKey: func(int) any { return [2]any{diff, p.link} },
		Cell: func(at, column int) ui.Cell {
			if line := lines[at]; line.folded == 0 {
				_, sign := mark(line.FieldDiff)
				return fieldCell(p, line.FieldDiff, columns[column].Name, sign, filter != "")
			} else if text := api.Plural(line.folded, "unchanged field"); columns[column].Name == "Field" {
				return ui.Cell{Text: text, Node: ui.TextLink(p.link.With("unfold", "1"), text).TabIndex(-1)}
			}
			return ui.Cell{}
		},
		RowClass: func(at int) string {
			if lines[at].folded > 0 {
				return "folded"
			}
			class, _ := mark(lines[at].FieldDiff)
			return class
		},
		Empty: ui.Empty("No field matches this filter.", ui.LinkButton(p.link.Without("filter"), "Clear filter")),
	}))
}

func fieldCell(p *page, d api.FieldDiff, column, sign string, fullNames bool) ui.Cell {
	field := d.Field()
	both := func(text func(*api.Field) string) string { return became(d.Before, d.After, text) }
	switch column {
	case "Field":
		indent, name := strings.Repeat("    ", field.Depth), both(func(f *api.Field) string { return f.Bare })
		if fullNames {
			indent, name = "", api.Printable(field.Name)
		}
		fitted := indent + name
		if field.Identifier {
			fitted += " identifier "
		}
		return ui.Cell{Text: fitted, Title: field.Name, Node: ui.El("span", "", ui.Text(indent),
			ui.TextLink(p.fieldLink(field.ID), name).TabIndex(-1), ui.Text(" "), ui.If(field.Identifier, ui.Badge("", ui.Text("identifier"))))}
	case "Change":
		var kinds []string
		for _, change := range d.Changes {
			kinds = append(kinds, strings.ReplaceAll(string(change.Kind), "_", " "))
		}
		return ui.Cell{Text: strings.Join(kinds, ", ")}
	case "Id":
		return ui.Cell{Class: "mono", Text: strconv.Itoa(field.ID)}
	case "Type":
		return ui.Cell{Class: "mono", Text: both(func(f *api.Field) string { return f.Type })}
	case "Nulls":
		return ui.Cell{Text: both(func(f *api.Field) string { return either(f.Required, "required", "optional") })}
	case "Default":
		return ui.Cell{Class: "mono", Text: both(defaultsOf)}
	case "Doc":
		doc := both(func(f *api.Field) string { return f.Doc })
		return ui.Cell{Text: doc, Title: doc}
	}
	return ui.Cell{Class: "mono", Text: sign}
}

func defaultsOf(field *api.Field) string {
	var parts []string
	if field.InitialDefault != nil {
		parts = append(parts, "initial "+*field.InitialDefault)
	}
	if field.WriteDefault != nil {
		parts = append(parts, "write "+*field.WriteDefault)
	}
	return strings.Join(parts, ", ")
}

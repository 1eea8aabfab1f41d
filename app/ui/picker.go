package ui

import (
	"fmt"
	"slices"
	"strings"
)

// Choice is one column that a picker offers.
type Choice struct {
	Name     string
	Type     string
	Optional bool // left out unless it is asked for, as metadata columns are
}

// Picker describes a column picker.
type Picker struct {
	Label   string   // "Columns"
	Choices []Choice // in schema order
	Chosen  []string // nil is the default: every choice that is not Optional
	// Apply gets the names in the order they were ticked, or nil for the default.
	Apply func(chosen []string)
}

// PickerButton makes the button that opens a column picker.
func (s *Screen) PickerButton(picker Picker) Elem {
	count := ""
	if picker.Chosen != nil {
		count = fmt.Sprint(len(picker.Chosen))
	}
	return s.PopoverButton(picker.Label, func() func() Node {
		open := &openPicker{Picker: picker, screen: s, ticked: slices.Clone(picker.Chosen)}
		if picker.Chosen == nil {
			open.ticked = picker.defaults()
		}
		return open.draw
	}, Icon("columns"), Text(picker.Label), If(count != "", Badge("accent", Text(count))))
}

func (p Picker) defaults() []string {
	var names []string
	for _, choice := range p.Choices {
		if !choice.Optional {
			names = append(names, choice.Name)
		}
	}
	return names
}

type openPicker struct {
	Picker
	screen *Screen
	ticked []string
	search string
	list   LongList
}

func (p *openPicker) apply() {
	if len(p.ticked) == 0 {
		return
	}
	p.screen.Close()
	if slices.Equal(p.ticked, p.defaults()) {
		p.ticked = nil
	}
	p.Apply(p.ticked)
}

// offered lists the choices that match the search, and first any chosen name
// that is not a choice, so that it can be taken out.
func (p *openPicker) offered() []Choice {
	var choices []Choice
	for _, name := range p.Chosen {
		if !slices.ContainsFunc(p.Choices, func(c Choice) bool { return c.Name == name }) {
			choices = append(choices, Choice{Name: name})
		}
	}
	search := strings.ToLower(strings.TrimSpace(p.search))
	choices = slices.DeleteFunc(append(choices, p.Choices...), func(c Choice) bool {
		return !strings.Contains(strings.ToLower(c.Name), search)
	})
	if len(choices) == 0 && strings.Contains(search, ".") {
		return []Choice{{Name: strings.TrimSpace(p.search), Type: "part of a struct"}}
	}
	return choices
}

func (p *openPicker) tick(name string, on bool) {
	p.ticked = slices.DeleteFunc(p.ticked, func(other string) bool { return other == name })
	if on {
		p.ticked = append(p.ticked, name)
	}
}

func (p *openPicker) draw() Node {
	offered := p.offered()
	list := p.list.Draw("picker-list", max(len(offered), 1), RowHeight, func(i int) Node {
		if len(offered) == 0 {
			return Div("menu-heading", Text("No column has such a name."))
		}
		choice := offered[i]
		return Checkbox(slices.Contains(p.ticked, choice.Name), func(on bool) { p.tick(choice.Name, on) },
			Span("clip grow", choice.Name).Attr("title", choice.Name), Span("clip mono muted picker-type", choice.Type))
	})
	var apply func()
	if len(p.ticked) > 0 {
		apply = p.apply
	}
	panel := Div("picker",
		Div("picker-bar", Input("Find a column", "Find a column", p.search, func(text string) { p.search, p.list = text, LongList{} }).Class("grow").Attr("autofocus", true),
			Button("All", func() { p.tickAll(offered) }), Button("None", func() { p.ticked = nil })),
		list,
		Div("picker-bar", Span("muted grow", fmt.Sprintf("%d chosen", len(p.ticked))), Button("Apply", apply).Class("primary")))
	return Watch(panel, "keydown", func(e Event) bool {
		if _, inField := Closest(e, "input"); !inField || Key(e) != "Enter" {
			return false
		}
		e.PreventDefault()
		p.apply()
		return true
	})
}

// tickAll ticks what a search found, or with no search restores the default.
func (p *openPicker) tickAll(offered []Choice) {
	if p.search == "" {
		p.ticked = p.defaults()
		return
	}
	for _, choice := range offered {
		p.tick(choice.Name, true)
	}
}

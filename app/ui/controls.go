package ui

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// Button makes a button. Add the class "primary" or "danger" where it is one.
// A nil click disables it.
func Button(label string, click func()) Elem { return pressable("button", click, Text(label)) }

// ButtonWithIcon makes a button whose label gives way on a narrow screen.
func ButtonWithIcon(icon, label string, click func()) Elem {
	return pressable("button", click, Icon(icon), Span("wide-only", label))
}

// IconButton makes a button that shows only an icon; label is its name.
func IconButton(icon, label string, click func()) Elem {
	return pressable("button icon-button", click, Icon(icon)).Aria("label", label).Attr("title", label)
}

// Toggle makes a button that stays down while on.
func Toggle(label string, on bool, set func(bool)) Elem {
	return Button(label, func() { set(!on) }).Aria("pressed", on)
}

// pressable stays focusable when disabled, so that stepping to the end of a
// list does not drop the keyboard.
func pressable(class string, click func(), children ...Node) Elem {
	button := El("button", class, children...).Attr("type", "button")
	if click == nil {
		return button.Aria("disabled", true)
	}
	return On(button, "click", func(Event) { click() })
}

// CopyButton makes a small button that copies text; what names it.
func (s *Screen) CopyButton(what, text string) Elem {
	return IconButton("copy", "Copy "+strings.ToLower(what), func() { s.Copy(what, text) }).Class("inline")
}

func textField(label, placeholder, value string) Elem {
	return holding(El("input", "field"), value).Attr("type", "text").Aria("label", label).
		Attr("placeholder", placeholder).Attr("spellcheck", false).Attr("autocomplete", "off").Attr("autocapitalize", "off")
}

// Input makes a text field that reports every change.
func Input(label, placeholder, value string, change func(string)) Elem {
	return On(textField(label, placeholder, value), "input", func(e Event) {
		typed := e.Get("target").Get("value").String()
		changed(e.Get("target"), "shownValue", typed) // so that the caret is left alone
		change(typed)
	})
}

// Entry makes a text field that reports its text on Enter. Esc puts value back
// and leaves it.
func Entry(label, placeholder, value string, enter func(string)) Elem {
	return Watch(textField(label, placeholder, value), "keydown", func(e Event) bool {
		field := e.Get("target")
		switch key := Key(e); {
		case key == "Enter" && !e.Get("isComposing").Truthy():
			e.PreventDefault()
			enter(strings.TrimSpace(field.Get("value").String()))
			return true
		case key == "Escape":
			field.Set("value", value)
			leave(field)
		}
		return false
	})
}

// FilterBox makes the view's filter, which the "/" key reaches. Enter applies it.
func FilterBox(placeholder, value string, apply func(string)) Elem {
	return filterBox(Entry("Filter", placeholder, value, apply), value, apply)
}

// LiveFilterBox is a FilterBox that applies every change.
func LiveFilterBox(placeholder, value string, apply func(string)) Elem {
	return filterBox(Watch(Input("Filter", placeholder, value, apply), "keydown", func(e Event) bool {
		if key := Key(e); (key == "Enter" || key == "Escape" || key == "ArrowDown") && !e.Get("isComposing").Truthy() {
			e.PreventDefault()
			leave(e.Get("target"))
		}
		return false
	}), value, apply)
}

func filterBox(field Elem, value string, apply func(string)) Elem {
	return Div("filter-box", Icon("filter"), field.Class("mono").DataSet("filter", true),
		If(value != "", IconButton("close", "Clear filter", func() { apply("") }).Class("inline")))
}

// leave moves the keyboard from a field to the view's grid.
func leave(field app.Value) {
	if !Focus("main [role=grid]") {
		field.Call("blur")
	}
}

// Checkbox makes a labelled checkbox.
func Checkbox(checked bool, set func(bool), label ...Node) Elem {
	box := holding(El("input", "").Attr("type", "checkbox"), strconv.FormatBool(checked))
	// A frame may put the box back before its change is heard, so go by what was drawn.
	On(box, "click", func(Event) { set(!checked) })
	return El("label", "checkbox", append([]Node{box}, label...)...)
}

// Option is one choice of a Select.
type Option struct{ Value, Label string }

// Select makes a drop-down list.
func Select(label, value string, options []Option, choose func(string)) Elem {
	// Options are known by position, since go-app drops an empty value.
	nodes, chosen := make([]Node, len(options)), ""
	for i, option := range options {
		nodes[i] = El("option", "", Text(option.Label)).Attr("value", i)
		if option.Value == value {
			chosen = strconv.Itoa(i)
		}
	}
	return On(holding(El("select", "field", nodes...), chosen).Aria("label", label), "change", func(e Event) {
		choose(options[e.Get("target").Get("selectedIndex").Int()].Value)
	})
}

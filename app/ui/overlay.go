package ui

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// overlay is a menu, popover or dialog. Each is a modal <dialog>, so the
// browser holds focus inside it, closes it on Esc and gives focus back.
type overlay struct {
	id     string
	label  string
	class  string
	anchor app.Value // nil for a centred dialog
	draw   func() Node
}

// Dialog opens a titled dialog; draw is called on every frame while it is
// open. An element with the autofocus attribute gets the keyboard.
func (s *Screen) Dialog(title string, draw func() Node) {
	s.open(&overlay{label: title, class: "dialog", draw: func() Node {
		return Div("dialog-frame",
			Div("dialog-title", El("h2", "title", Text(title)), IconButton("close", "Close", s.Close)),
			Div("dialog-body", draw()))
	}})
}

// Overlay opens a dialog without a title bar, styled by class.
func (s *Screen) Overlay(label, class string, draw func() Node) {
	s.open(&overlay{label: label, class: "dialog " + class, draw: draw})
}

// PopoverButton makes a button that opens a panel beneath itself. open is
// called on each click, and returns what draws the panel.
func (s *Screen) PopoverButton(label string, open func() (draw func() Node), face ...Node) Elem {
	if len(face) == 0 {
		face = []Node{Text(label)}
	}
	button := El("button", "button", append(face, Icon("down"))...).Attr("type", "button").Aria("haspopup", "dialog")
	return On(button, "click", func(e Event) {
		anchor, _ := Closest(e, "button")
		s.open(&overlay{label: label, class: "popover", anchor: anchor, draw: open()})
	})
}

// MenuItem is one line of a menu. One with no Do is a heading.
type MenuItem struct {
	Label   string
	Hint    string // muted, on the right
	Checked bool
	Do      func()
}

// MenuButton makes a button that opens a menu. It shows label unless it is
// given a face.
func (s *Screen) MenuButton(label string, items func() []MenuItem, face ...Node) Elem {
	return s.PopoverButton(label, func() func() Node {
		return func() Node { return s.Menu(label, items()) }
	}, face...)
}

// Menu draws items inside a popover. Choosing one closes it.
func (s *Screen) Menu(label string, items []MenuItem) Node {
	return Div("menu", Each(items, func(item MenuItem) Node {
		if item.Do == nil {
			return Div("menu-heading", Text(item.Label)).Attr("role", "presentation")
		}
		line := El("button", "menu-item", El("span", "menu-mark", If(item.Checked, Icon("check"))),
			Span("clip grow", item.Label), Span("muted small", item.Hint)).Attr("type", "button").Attr("role", "menuitem")
		if item.Checked {
			line.Aria("current", true)
		}
		return On(line, "click", func(Event) {
			s.Close()
			item.Do()
		})
	})...).Attr("role", "menu").Aria("label", label)
}

// Close closes the open menu or dialog.
func (s *Screen) Close() {
	if s.overlay == nil {
		return
	}
	if element := app.Window().GetElementByID(s.overlay.id); element.Truthy() {
		element.Call("close")
	}
	s.overlay = nil
}

// Covered reports whether a menu or dialog is open.
func (s *Screen) Covered() bool { return s.overlay != nil }

func (s *Screen) open(o *overlay) {
	s.Close()
	o.id = s.NewID()
	s.overlay = o
}

func (s *Screen) drawOverlay() Node {
	o := s.overlay
	if o == nil {
		return nil
	}
	dialog := El("dialog", o.class, o.draw()).ID(o.id).Aria("label", o.label)
	On(dialog, "close", func(Event) {
		if s.overlay == o {
			s.overlay = nil
		}
	})
	On(dialog, "mousedown", func(e Event) {
		if onBackdrop := attribute(e.Get("target"), "id") == o.id; onBackdrop {
			e.PreventDefault()
			s.Close()
		}
	})
	Watch(dialog, "keydown", func(e Event) bool { moveInList(e); return false })
	if o.anchor != nil {
		Style(dialog, "%s", placeBeneath(o.anchor))
	}
	s.After(func() {
		if element := app.Window().GetElementByID(o.id); element.Truthy() && changed(element, "opened", o.id) {
			element.Call("showModal")
		}
	})
	return Keyed(o.id, dialog)
}

// placeBeneath aligns a popover with the side of its button that is nearer the
// window's edge, and opens it upwards from the foot of the window.
func placeBeneath(anchor app.Value) string {
	box := anchor.Call("getBoundingClientRect")
	width, height := app.Window().Size()
	left, right, top, bottom := box.Get("left").Int(), box.Get("right").Int(), box.Get("top").Int(), box.Get("bottom").Int()
	side, gap := "left", max(left, 4)
	if left+right > width {
		side, gap = "right", max(width-right, 4)
	}
	if width < 600 {
		gap = 4
	}
	edge, offset := "top", bottom+4
	if top > height*2/3 {
		edge, offset = "bottom", height-top+4
	}
	return fmt.Sprintf("%s:%dpx;max-width:%dpx;%s:%dpx;max-height:%dpx", side, gap, width-gap-4, edge, offset, height-offset-8)
}

// moveInList lets the up and down arrows walk a menu or a list of checkboxes.
func moveInList(e Event) {
	step := map[string]int{"ArrowDown": 1, "ArrowUp": -1}[Key(e)]
	if _, ownKeys := Closest(e, "select, textarea, [role=grid], [role=combobox]"); step == 0 || ownKeys {
		return
	}
	dialog, _ := Closest(e, "dialog")
	stops := dialog.Call("querySelectorAll", "[role=menuitem], input")
	count := stops.Length()
	if count == 0 {
		return
	}
	e.PreventDefault()
	next := 0
	for i := range count {
		if stops.Index(i).Equal(e.Get("target")) {
			next = (i + step + count) % count
		}
	}
	stops.Index(next).Call("focus")
}

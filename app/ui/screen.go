package ui

import (
	"strconv"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// Screen is what all parts of one page share: redrawing, the open menu or
// dialog, and passing messages. Its methods belong to the drawing goroutine,
// except Post.
type Screen struct {
	frames
	ctx     app.Context
	lastID  int
	overlay *overlay
	toast   string
	toasts  int
	ruler   *ruler
}

// Attach connects the screen to the mounted root component.
func (s *Screen) Attach(ctx app.Context) {
	s.ctx = ctx
	s.After(func() { s.measure() }) // while the engine starts, and not within the first grid
}

// Post runs f, which may be nil, on the drawing goroutine and then redraws. It
// is how other goroutines and browser callbacks change what is shown.
func (s *Screen) Post(f func()) {
	s.ctx.Dispatch(func(app.Context) {
		if f != nil {
			f()
		}
	})
}

// Later posts f after a delay.
func (s *Screen) Later(delay time.Duration, f func()) {
	time.AfterFunc(delay, func() { s.Post(f) })
}

// applyProperties sets what attributes cannot: styles, and what fields hold.
func applyProperties() {
	forEach("[data-style], [style]", func(element app.Value) {
		if css := attribute(element, "data-style"); changed(element, "shownStyle", css) {
			element.Get("style").Set("cssText", css)
		}
	})
	forEach("[data-value]", func(element app.Value) {
		wrapped := attribute(element, "data-value")
		value := wrapped[1 : len(wrapped)-1]
		switch {
		case attribute(element, "type") == "checkbox":
			element.Set("checked", value == "true")
		case changed(element, "shownValue", value), element.Get("tagName").String() == "SELECT":
			element.Set("value", value)
		}
	})
}

// holding makes a field show value whenever that changes. The brackets keep
// go-app from trimming it or dropping it when empty.
func holding(field Elem, value string) Elem { return field.DataSet("value", "["+value+"]") }

// changed remembers a value on an element and reports whether it is new.
func changed(element app.Value, property, value string) bool {
	if old := element.Get(property); old.Type() == app.TypeString && old.String() == value {
		return false
	}
	element.Set(property, value)
	return true
}

func attribute(element app.Value, name string) string {
	if value := element.Call("getAttribute", name); value.Truthy() {
		return value.String()
	}
	return ""
}

// Document is the page's DOM document.
func Document() app.Value { return app.Window().Get("document") }

func forEach(selector string, f func(app.Value)) {
	found := Document().Call("querySelectorAll", selector)
	for i := range found.Length() {
		f(found.Index(i))
	}
}

// Focus moves the keyboard to the first element that matches the CSS
// selector, and reports whether there is one.
func Focus(selector string) bool {
	element := Document().Call("querySelector", selector)
	if element.Truthy() {
		element.Call("focus", map[string]any{"preventScroll": true})
	}
	return element.Truthy()
}

// Reveal scrolls sideways to the first element that matches, within its parent.
func Reveal(selector string) {
	if element := Document().Call("querySelector", selector); element.Truthy() {
		parent := element.Get("parentElement")
		parent.Set("scrollLeft", element.Get("offsetLeft").Int()-(parent.Get("clientWidth").Int()-element.Get("offsetWidth").Int())/2)
	}
}

// ScrollToTop scrolls every element that matches back to its start.
func ScrollToTop(selector string) {
	forEach(selector, func(element app.Value) { element.Call("scrollTo", 0, 0) })
}

// Listen handles an event of the window or another object that the page does
// not draw, at once and without redrawing. The result stops it.
func Listen(target app.Value, event string, handle func(Event)) (stop func()) {
	listener := app.FuncOf(func(_ app.Value, args []app.Value) any {
		handle(Event{Value: args[0]})
		return nil
	})
	target.Call("addEventListener", event, listener)
	return func() {
		target.Call("removeEventListener", event, listener)
		listener.Release()
	}
}

// Drag follows the pointer from a pointerdown event until it is released.
func (s *Screen) Drag(start Event, moved func(dx, dy int)) {
	start.PreventDefault()
	handle, x, y := start.Get("target"), start.Get("clientX").Int(), start.Get("clientY").Int()
	handle.Call("setPointerCapture", start.Get("pointerId"))
	stopMoves := Listen(handle, "pointermove", func(e Event) {
		dx, dy := e.Get("clientX").Int()-x, e.Get("clientY").Int()-y
		s.Post(func() { moved(dx, dy) })
	})
	var stopEnd func()
	stopEnd = Listen(handle, "lostpointercapture", func(Event) {
		stopMoves()
		stopEnd()
	})
}

// NewID returns an element id that no other part has.
func (s *Screen) NewID() string {
	s.lastID++
	return "part" + strconv.Itoa(s.lastID)
}

// Toast shows a short message for a moment, and reads it to screen readers.
func (s *Screen) Toast(message string) {
	s.toasts++
	s.toast = message
	mine := s.toasts
	s.Later(3*time.Second, func() {
		if s.toasts == mine {
			s.toast = ""
		}
	})
}

// Copy puts text on the clipboard and says so; what names it ("Link"). Where
// the browser refuses, as on plain HTTP, it shows the text to copy by hand.
func (s *Screen) Copy(what, text string) {
	byHand := func() {
		s.Dialog(what, func() Node {
			box := holding(El("textarea", "mono copy-box"), text).Attr("readonly", true).Attr("autofocus", true).Aria("label", what)
			return Div("stack", Span("muted", "The browser did not allow copying. Press Ctrl+C or ⌘C."),
				On(box, "focus", func(e Event) { e.Get("target").Call("select") }))
		})
	}
	clipboard := app.Window().Get("navigator").Get("clipboard")
	if !clipboard.Truthy() {
		byHand()
		return
	}
	var settled app.Func
	settled = app.FuncOf(func(_ app.Value, args []app.Value) any {
		settled.Release()
		if refused := len(args) > 0 && args[0].Truthy(); refused {
			s.Post(byHand)
		} else {
			s.Post(func() { s.Toast(what + " copied") })
		}
		return nil
	})
	clipboard.Call("writeText", text).Call("then", settled, settled)
}

// Overlays draws the open menu or dialog and the toast.
func (s *Screen) Overlays() Node {
	return Div("", s.drawOverlay(), Div("toasts", If(s.toast != "", Span("toast", s.toast))).Attr("role", "status"))
}

// PassKey gives the keyboard, and a key, to the first element that matches.
func PassKey(selector, key string) {
	if Focus(selector) {
		press := app.Window().Get("KeyboardEvent").New("keydown", map[string]any{"key": key})
		Document().Get("activeElement").Call("dispatchEvent", press)
	}
}

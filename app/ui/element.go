// Package ui holds the page's reusable parts: elements, controls, menus and
// dialogs, and the one virtual grid. It knows nothing of tables or the engine.
//
// The page is drawn in immediate mode: after every event the whole tree is
// built again from plain Go state, and go-app applies the difference. The
// builders here close go-app's traps: handlers are never stale, a nil child
// keeps its place, and sizes are set through the CSSOM, which the content
// security policy allows. Text only ever becomes text nodes.
package ui

import (
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/bergscope/bergscope/inspectcore/api"
)

type (
	// Node is anything that can be drawn. Nil draws nothing.
	Node = app.UI
	// Elem is an element that can take further attributes.
	Elem = app.HTMLElem
	// Event is a DOM event.
	Event = app.Event
)

// El makes an element. A nil child holds its place, because the diff goes by
// position: later siblings keep their focus and scrolling when it appears.
func El(tag, class string, children ...Node) Elem {
	element := app.Elem(tag)
	if class != "" {
		element.Class(class)
	}
	if len(children) == 0 {
		return element
	}
	body := make([]Node, len(children))
	for i, child := range children {
		if child == nil {
			child = app.Text("")
		}
		body[i] = child
	}
	return element.Body(body...)
}

// Div makes a block.
func Div(class string, children ...Node) Elem { return El("div", class, children...) }

// Span makes a run of text.
func Span(class, text string) Elem { return El("span", class, Text(text)) }

// Text makes a text node. Characters that could hide or reorder text are
// spelled out, as by api.Printable, but line breaks and tabs stay.
func Text(text string) Node {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return app.Text(text)
	}
	var shown strings.Builder
	for text != "" {
		end := strings.IndexAny(text, "\n\t")
		if end < 0 {
			shown.WriteString(api.Printable(text))
			break
		}
		shown.WriteString(api.Printable(text[:end]) + text[end:end+1])
		text = text[end+1:]
	}
	return app.Text(shown.String())
}

// If returns node where the condition holds, and otherwise nothing.
func If(condition bool, node Node) Node {
	if condition {
		return node
	}
	return nil
}

// Each draws every item.
func Each[T any](items []T, draw func(T) Node) []Node {
	nodes := make([]Node, len(items))
	for i, item := range items {
		nodes[i] = draw(item)
	}
	return nodes
}

// SVG makes an SVG element from attribute names and values in turn. Give it
// children with Body.
func SVG(tag string, attributes ...any) Elem {
	element := app.Elem(tag).XMLNS("http://www.w3.org/2000/svg")
	for i := 0; i+1 < len(attributes); i += 2 {
		element.Attr(fmt.Sprint(attributes[i]), attributes[i+1])
	}
	return element
}

// Style gives an element measured CSS, such as a width. Screen applies it.
// Never put table content in it.
func Style(element Elem, format string, args ...any) Elem {
	return element.DataSet("style", fmt.Sprintf(format, args...))
}

// On handles an event and then redraws the page.
func On(element Elem, event string, handle func(Event)) Elem {
	return Watch(element, event, func(e Event) bool { handle(e); return true })
}

// Watch handles a frequent event, and redraws only if handle returns true.
func Watch(element Elem, event string, handle func(Event) bool) Elem {
	// go-app keeps a mounted handler that has the same code and scope. The
	// mounted closure keeps its own address taken, so this scope is new.
	held := &handle
	return element.On(event, func(ctx app.Context, e Event) {
		if !(*held)(e) {
			ctx.PreventUpdate()
		}
	}, app.EventScope(held))
}

// Link makes a link to a view of the page.
func Link(to api.Link, class string, children ...Node) Elem {
	return El("a", class, children...).Attr("href", to.Fragment())
}

// TextLink makes a link that is only text.
func TextLink(to api.Link, text string) Elem { return Link(to, "", Text(text)) }

// LinkButton makes a link that looks like a button.
func LinkButton(to api.Link, label string) Elem { return Link(to, "button", Text(label)) }

// Keyed draws child in elements of its own: when key changes they are made
// anew, and inherit no focus, scrolling or typed text.
func Keyed(key string, child Node) Node {
	return &keyed{Key: key, Child: func() Node { return child }}
}

type keyed struct {
	app.Compo
	Key   string
	Child func() Node // go-app holds functions unequal, so it always looks inside
}

func (k *keyed) CompoID() string { return k.Key }
func (k *keyed) Render() Node    { return k.Child() }

// Closest returns the nearest element at or above an event's target that
// matches the CSS selector.
func Closest(e Event, selector string) (app.Value, bool) {
	target := e.Get("target")
	if !target.Get("closest").Truthy() {
		return target, false
	}
	found := target.Call("closest", selector)
	return found, found.Truthy()
}

// Key returns the key of a keyboard event, or "".
func Key(e Event) string {
	if key := e.Get("key"); key.Truthy() {
		return key.String()
	}
	return ""
}

// Modified reports whether Ctrl or Cmd is held.
func Modified(e Event) bool { return e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() }

// Typing reports whether the event happened in a field that takes keys.
func Typing(e Event) bool {
	_, inField := Closest(e, "input:not([type=checkbox]), textarea, select")
	return inField
}

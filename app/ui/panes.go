package ui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Pane stacks a view's toolbar, notes and grid so that the grid takes the rest.
func Pane(children ...Node) Elem { return Div("pane", children...) }

// Scroll is the part of a pane that holds a document and scrolls.
func Scroll(label string, children ...Node) Elem {
	return Div("scroll", children...).TabIndex(0).Attr("role", "group").Aria("label", label)
}

// Toolbar is the row of controls over a view. It wraps on a narrow screen.
func Toolbar(children ...Node) Elem { return Div("toolbar", children...) }

// Spacer pushes what follows it in a toolbar to the right.
func Spacer() Node { return Div("grow") }

// Section is a titled part of a document or the drawer.
func Section(title string, children ...Node) Elem {
	return El("section", "section", append([]Node{El("h3", "section-title", Text(title))}, children...)...)
}

// Facts lists names and values; make each with Fact.
func Facts(facts ...Node) Elem { return El("dl", "facts", facts...) }

// Fact is one line of Facts.
func Fact(name string, value ...Node) Node {
	return Div("fact", El("dt", "", Text(name)), El("dd", "", value...))
}

// Badge is a small label. Its kind is "", "accent", "add", "remove" or "change".
func Badge(kind string, children ...Node) Elem { return El("span", "badge "+kind, children...) }

// Path shows a path on one line, and loses its middle where it does not fit.
func Path(path string) Elem {
	const tail = 20
	letters := []rune(path)
	cut := max(len(letters)-tail, 0)
	return El("span", "path", Span("", string(letters[:cut])), Span("", string(letters[cut:])))
}

// Code shows preformatted text.
func Code(text string) Elem { return El("pre", "code", Text(text)) }

// Empty says why there is nothing to show, and offers what to do about it.
func Empty(reason string, actions ...Node) Elem {
	return Div("empty", El("p", "", Text(reason)), Div("row", actions...))
}

// Note is a remark above a view. Its kind is "" or, for a warning, "change".
func Note(kind string, children ...Node) Elem {
	icon := "info"
	if kind != "" {
		icon = "warning"
	}
	return Div("note "+kind, Icon(icon), Div("grow", children...))
}

// Notes shows the engine's remarks on an answer.
func Notes(notes []string) Node {
	return Div("notes", Each(notes, func(note string) Node { return Note("", Text(note)) })...)
}

// Error shows a failure in the pane that failed. retry may be nil.
func (s *Screen) Error(err error, retry func(), actions ...Node) Node {
	e := api.AsError(err)
	if e.Code == api.Canceled {
		return Empty("Canceled.", If(retry != nil, Button("Run again", retry)))
	}
	detail := Code(e.Detail).TabIndex(0)
	if !strings.Contains(e.Detail, "\n") { // several lines may be aligned, as with a caret
		detail.Class("wrap")
	}
	class, icon := "error", "warning"
	if e.Code == api.NotGranted { // a limit that the sender chose, and no fault
		class, icon = "error withheld", "info"
	}
	return Div(class,
		Div("error-cause", Icon(icon), Span("", Sentence(e.Cause))),
		If(e.File != "", Div("mono wrap", Text(e.File))),
		If(e.Detail != "", detail),
		If(e.Next != "", El("p", "wrap", Text(e.Next))),
		Div("row", append(actions, If(retry != nil, Button("Retry", retry)),
			Button("Copy details", func() { s.Copy("Details", string(e.Code)+": "+e.Error()) }))...),
	).Attr("role", "alert")
}

// Sentence gives a message a capital, unless it begins with a name or a path.
func Sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

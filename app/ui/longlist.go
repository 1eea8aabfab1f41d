package ui

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// LongList is a scrolling list that draws a windowful of lines at first, and
// more as its end comes near. Its zero value is ready.
type LongList struct{ windows int }

// Draw shows count lines, each at least lineHeight pixels high.
func (l *LongList) Draw(class string, count, lineHeight int, line func(int) Node) Elem {
	_, height := app.Window().Size()
	lines := make([]Node, min(count, (l.windows+1)*(height/lineHeight+1)))
	for i := range lines {
		lines[i] = line(i)
	}
	return Watch(Div("long-list "+class, lines...), "scroll", func(e Event) bool {
		list := e.Get("target")
		below := list.Get("scrollHeight").Int() - list.Get("scrollTop").Int() - list.Get("clientHeight").Int()
		if len(lines) == count || below > height/2 {
			return false
		}
		l.windows++
		return true
	})
}

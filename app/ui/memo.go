package ui

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// Memo spares a large part of the page from being built and compared on frames
// in which it is the same. Keep one for each such part; its zero value is ready.
type Memo struct {
	key  any
	draw *func() Node
}

// Draw calls draw only if key, which must be comparable, has changed. The key
// must hold all that draw depends on, and draw must not ask the engine.
func (m *Memo) Draw(key any, draw func() Node) Node {
	if m.draw == nil || m.key != key {
		first := draw()
		next := func() Node {
			node := first
			if first = nil; node == nil { // a node can be mounted only once
				return draw()
			}
			return node
		}
		m.key, m.draw = key, &next
	}
	return &memoized{Draw: m.draw}
}

type memoized struct {
	app.Compo
	Draw *func() Node // go-app looks inside only when this is another pointer
}

func (m *memoized) Render() Node { return (*m.Draw)() }

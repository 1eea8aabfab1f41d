package app

import (
	goapp "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/bergscope/bergscope/app/ui"
)

// details is what the drawer shows.
type details struct {
	Key     string    // when it changes, the body starts at its top
	Heading []ui.Node // a title, then any buttons
	Body    ui.Node
	Close   func() // the button and Esc call it
}

// showDetails opens the drawer for this frame. Call it from a view's render.
func (p *page) showDetails(d details) { p.drawer.content = &d }

// drawer is the resizable pane beneath the view.
type drawer struct {
	content *details
	key     string // of the content that was drawn last
	height  int    // 0 until the user drags it
}

const (
	minDrawerHeight = 96
	drawerKeyStep   = 48
)

func (d *drawer) close() {
	d.content.Close()
	ui.Focus(".view [role=grid]")
}

func (d *drawer) draw(p *page) ui.Node {
	if d.content == nil {
		return nil
	}
	if d.key != d.content.Key {
		d.key = d.content.Key
		p.After(func() { ui.ScrollToTop(".drawer > .scroll") })
	}
	_, window := goapp.Window().Size()
	most := max(window-200, minDrawerHeight)
	height := min(window*2/5, most)
	if d.height != 0 {
		height = min(d.height, most)
	}
	resize := func(by int) { d.height = max(height+by, minDrawerHeight) }

	grip := ui.Div("drawer-grip").TabIndex(0).Attr("role", "separator").Aria("label", "Resize details").
		Aria("orientation", "horizontal").Aria("valuenow", height).Aria("valuemin", minDrawerHeight).Aria("valuemax", most)
	ui.On(grip, "pointerdown", func(e ui.Event) { p.Drag(e, func(_, dy int) { resize(-dy) }) })
	ui.On(grip, "keydown", func(e ui.Event) {
		if by := map[string]int{"ArrowUp": drawerKeyStep, "ArrowDown": -drawerKeyStep}[ui.Key(e)]; by != 0 {
			e.PreventDefault()
			resize(by)
		}
	})
	return ui.Style(ui.El("section", "drawer", grip,
		ui.Div("drawer-bar", ui.Div("row grow", d.content.Heading...), ui.IconButton("close", "Close details", d.close)),
		ui.Scroll("Details", d.content.Body),
	).Aria("label", "Details"), "height:%dpx", height)
}

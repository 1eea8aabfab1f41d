package harness

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// URL returns the address bar.
func (tab *Tab) URL() string {
	tab.t.Helper()
	return Eval[string](tab, `() => location.href`)
}

const textsScript = `selector => [...document.querySelectorAll(selector)].map(e => e.innerText ?? e.textContent)`

// Texts returns the text of each element that a CSS selector matches.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, textsScript, selector)
}

// Text returns [Tab.Texts] as lines, or "" if nothing matches.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return strings.Join(tab.Texts(selector), "\n")
}

// Alert returns the errors on show.
func (tab *Tab) Alert() string {
	tab.t.Helper()
	return tab.Text(`[role=alert]`)
}

// Expect fails the test unless the matching elements hold each of the texts.
func (tab *Tab) Expect(selector string, texts ...string) *Tab {
	tab.t.Helper()
	shown := tab.Text(selector)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			tab.t.Errorf("%s lacks %q at %.300s. It says:\n%.2000s\nErrors on show: %s", selector, text, tab.URL(), shown, tab.Alert())
		}
	}
	return tab
}

// WaitText waits until a matching element holds the text.
func (tab *Tab) WaitText(selector, text string) *Tab {
	tab.t.Helper()
	return tab.Wait(`(selector, text) => [...document.querySelectorAll(selector)].some(e => e.textContent.includes(text))`, selector, text)
}

// GridScript returns the cells of the first grid in <main>, as far as they are drawn.
const GridScript = `() => [...document.querySelector("main [role=grid]")?.querySelectorAll("[role=row]") ?? []]
	.map(row => [...row.querySelectorAll("[role=gridcell]")].map(cell => cell.textContent)).filter(cells => cells.length)`

// Grid returns the rows that are drawn of the view's first grid, without its header.
func (tab *Tab) Grid() [][]string {
	tab.t.Helper()
	return Eval[[][]string](tab, GridScript)
}

const locateScript = `(selector, text) => {
	const element = [...document.querySelectorAll(selector)].find(e =>
		e.getClientRects().length && (e.textContent + " " + (e.ariaLabel ?? "")).includes(text));
	if (!element) return null;
	element.scrollIntoView({block: "nearest", inline: "nearest"});
	const box = element.getBoundingClientRect();
	return {x: (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2, y: box.top + box.height / 2};
}`

// Click clicks, with the mouse, the first visible match of selector whose text
// or label holds text, which may be empty. It waits for there to be one.
func (tab *Tab) Click(selector, text string) *Tab {
	tab.t.Helper()
	tab.Wait(locateScript, selector, text)
	tab.must(tab.Page.Mouse.MoveTo(Eval[proto.Point](tab, locateScript, selector, text)))
	tab.must(tab.Page.Mouse.Click(proto.InputMouseButtonLeft, 1))
	return tab
}

// Press presses a key, while holding down the keys before it.
func (tab *Tab) Press(keys ...input.Key) *Tab {
	tab.t.Helper()
	last := len(keys) - 1
	tab.must(tab.Page.KeyActions().Press(keys[:last]...).Type(keys[last]).Do())
	return tab
}

// Type enters text where the focus is, as a paste does.
func (tab *Tab) Type(text string) *Tab {
	tab.t.Helper()
	tab.must(tab.Page.InsertText(text))
	return tab
}

// Drop drops a folder or file of this machine on the page.
func (tab *Tab) Drop(path string) *Tab {
	tab.t.Helper()
	data := &proto.InputDragData{Items: []*proto.InputDragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, step := range []proto.InputDispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		tab.must(proto.InputDispatchDragEvent{Type: step, X: 200, Y: 200, Data: data}.Call(tab.Page))
	}
	return tab
}

// Pick answers, with a folder of this machine, the chooser that open makes the page show.
func (tab *Tab) Pick(path string, open func()) *Tab {
	tab.t.Helper()
	choose, err := tab.Page.Timeout(patience).HandleFileDialog()
	tab.must(err)
	open()
	tab.must(choose([]string{path}))
	return tab
}

// Download returns the name and content of the file that start makes the page save.
func (tab *Tab) Download(start func()) (name string, content []byte) {
	tab.t.Helper()
	dir := tab.t.TempDir()
	wait := tab.context.Timeout(patience).WaitDownload(dir)
	start()
	download := wait()
	if download == nil {
		tab.t.Fatalf("nothing was downloaded. Errors on show: %s", tab.Alert())
		return "", nil
	}
	content, err := os.ReadFile(filepath.Join(dir, download.GUID))
	tab.must(err)
	return download.SuggestedFilename, content
}

// Frame returns the page inside the <bergscope-table> that selector matches.
func (tab *Tab) Frame(selector string) *Tab {
	tab.t.Helper()
	tab.Wait(`selector => document.querySelector(selector).shadowRoot`, selector)
	element, err := tab.Page.Element(selector)
	tab.must(err)
	root, err := element.ShadowRoot()
	tab.must(err)
	frame, err := root.Element("iframe")
	tab.must(err)
	inner := *tab
	inner.Page, err = frame.Frame()
	tab.must(err)
	return inner.Wait(`() => document.querySelector("main")`)
}

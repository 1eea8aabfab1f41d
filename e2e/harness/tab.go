package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

// patience bounds each wait. It is long because machines under test are busy.
const patience = 90 * time.Second

// TabOptions shape a tab. The zero value is a light 1440 by 900 window.
type TabOptions struct {
	Width, Height int
	Dark          bool
	Line          Line
	// Direct leaves out the proxy that records requests and slows the line.
	Direct bool
}

// Tab is a page with cookies, storage and a cache of its own. Its methods fail
// the test when they cannot do their job, and so does an uncaught exception, a
// Go panic or a breach of the content security policy.
type Tab struct {
	Page *rod.Page

	t       testing.TB
	context *rod.Browser
	proxy   *proxy
}

// Open returns a new tab that shows url and has finished its work.
func Open(t testing.TB, url string) *Tab {
	t.Helper()
	return NewTab(t, TabOptions{}).Go(url).Idle()
}

// NewTab returns a blank tab in the shared browser.
func NewTab(t testing.TB, options TabOptions) *Tab {
	t.Helper()
	browser := *Browser(t).Browser
	tab := &Tab{t: t, context: &browser}
	var create proto.TargetCreateBrowserContext
	if !options.Direct {
		tab.proxy, create.ProxyServer = startProxy(t, options.Line)
		create.ProxyBypassList = "<-loopback>"
	}
	created, err := create.Call(&browser)
	tab.must(err)
	browser.BrowserContextID = created.BrowserContextID
	t.Cleanup(func() { _ = browser.Close() }) // closes this context only
	tab.Page, err = browser.Page(proto.TargetCreateTarget{})
	tab.must(err)

	if options.Width == 0 {
		options.Width, options.Height = 1440, 900
	}
	tab.Resize(options.Width, options.Height)
	tab.SetDark(options.Dark)
	tab.watchForFaults()
	return tab
}

// For returns the tab with its failures going to a subtest.
func (tab *Tab) For(t testing.TB) *Tab {
	lent := *tab
	lent.t = t
	return &lent
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

func (tab *Tab) watchForFaults() {
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(tab.Page.Context(ctx).EachEvent(
		func(e *proto.RuntimeExceptionThrown) {
			if thrown := e.ExceptionDetails.Exception; thrown != nil {
				tab.t.Errorf("uncaught in the page: %s", thrown.Description)
			}
		},
		func(e *proto.LogEntryAdded) {
			if strings.Contains(e.Entry.Text, "Content Security Policy") && !strings.Contains(e.Entry.Text, "connect") {
				tab.t.Errorf("in the page: %s", e.Entry.Text)
			}
		},
		func(e *proto.RuntimeConsoleAPICalled) {
			if len(e.Args) == 0 {
				return
			}
			text := e.Args[0].Value.String()
			tab.t.Log("console:", text)
			if strings.HasPrefix(text, "panic:") {
				tab.t.Fail()
			}
		},
	))
	tab.t.Cleanup(func() {
		stop()
		watching.Wait()
	})
}

// Resize sets the window's size in CSS pixels.
func (tab *Tab) Resize(width, height int) {
	tab.t.Helper()
	tab.must(tab.Page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}))
}

// SetDark sets the system's theme.
func (tab *Tab) SetDark(dark bool) {
	tab.t.Helper()
	scheme := &proto.EmulationMediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	tab.must(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{scheme}}.Call(tab.Page))
}

// Go shows a URL. One that is only a "#fragment" stays on the page, which
// saves starting it again.
func (tab *Tab) Go(url string) *Tab {
	tab.t.Helper()
	if strings.HasPrefix(url, "#") {
		tab.Do(`hash => { location.hash = hash }`, url)
		return tab
	}
	page := tab.Page.Timeout(patience)
	tab.must(page.Navigate(url))
	tab.must(page.WaitLoad())
	return tab
}

// Reload loads the page afresh.
func (tab *Tab) Reload() *Tab {
	tab.t.Helper()
	tab.Do(`() => { window.beforeReload = true; setTimeout(() => location.reload()) }`)
	return tab.Wait(`() => !window.beforeReload && document.readyState === "complete"`)
}

// Eval calls a JavaScript function, which may be async, and returns its result.
func Eval[T any](tab *Tab, function string, args ...any) T {
	tab.t.Helper()
	result, err := tab.Page.Timeout(patience).Eval(function, args...)
	tab.must(err)
	var value T
	tab.must(json.Unmarshal([]byte(result.Value.JSON("", "")), &value))
	return value
}

// Do calls a JavaScript function for its effect.
func (tab *Tab) Do(function string, args ...any) {
	tab.t.Helper()
	Eval[any](tab, function, args...)
}

// Wait calls a JavaScript function until it returns something true.
func (tab *Tab) Wait(function string, args ...any) *Tab {
	tab.t.Helper()
	truthy := fmt.Sprintf(`async (...args) => Boolean(await (%s)(...args))`, function)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		result, err := tab.Page.Timeout(patience).Eval(truthy, args...) // fails during a navigation
		if err == nil && result.Value.Bool() {
			return tab
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("waited in vain for %s %v (%v). The page says:\n%.2000s", function, args, err, tab.Text("body"))
		}
	}
}

// IdleScript is true once <main> has been complete for some frames, by when
// the last input has been acted on.
const IdleScript = `async () => {
	for (let frame = 0; frame < 4; frame++) {
		await new Promise(requestAnimationFrame);
		if (document.querySelector("main")?.getAttribute("aria-busy") !== "false") return false;
	}
	return true;
}`

// Idle waits until the view is complete.
func (tab *Tab) Idle() *Tab {
	tab.t.Helper()
	return tab.Wait(IdleScript)
}

// Requests returns every request that the tab and its workers have made.
func (tab *Tab) Requests() []Request {
	tab.t.Helper()
	if tab.proxy == nil {
		tab.t.Fatal("a Direct tab records no requests")
	}
	return tab.proxy.recorded()
}

// Screenshot saves NAME.png in the folder that BERGSCOPE_SCREENSHOTS names, if
// it names one.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	tab.must(saveScreenshot(name, func() ([]byte, error) { return tab.Page.Timeout(patience).Screenshot(false, nil) }))
}

func saveScreenshot(name string, take func() ([]byte, error)) error {
	dir := os.Getenv("BERGSCOPE_SCREENSHOTS")
	if dir == "" {
		return nil
	}
	picture, err := take()
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
}

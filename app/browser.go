package app

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	goapp "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/bergscope/bergscope/app/client"
	"github.com/bergscope/bergscope/app/ui"
)

// Run shows the page in place of the HTML shell. It does not return.
func Run(engine *client.Client) {
	// go-app panics on a fragment that is not a valid URL, and where storage is
	// forbidden. It gets neither: the fragment is put back once it has mounted.
	address := goapp.Window().Get("location").Get("href").String()
	bare, fragment, _ := strings.Cut(address, "#")
	if strings.Contains(fragment, "%") {
		writeHistory("replaceState", bare)
	}
	if !attempt(func() { storage().Call("getItem", themeKey) }) {
		goapp.Window().Get("Object").Call("defineProperty", goapp.Window(), "localStorage",
			map[string]any{"value": map[string]any{"length": 0}})
	}
	goapp.RouteWithRegexp(".*", func() goapp.Composer { return &root{page: newPage(engine), address: address} })
	goapp.RunWhenOnBrowser()
}

// root is the only component with state: every frame is drawn from page.
type root struct {
	goapp.Compo
	page    *page
	address string
	mounted bool
}

func (r *root) OnMount(ctx goapp.Context) {
	for _, handler := range []string{"onclick", "onpopstate", "onresize"} {
		goapp.Window().Set(handler, nil) // go-app's router must not see our links
	}
	if fragment() == "" {
		writeHistory("replaceState", r.address)
	}
	r.mounted = true
	r.page.Attach(ctx)
	r.page.listen()
}

func (r *root) Render() ui.Node {
	if !r.mounted {
		return ui.Div("app", ui.El("main", "").Aria("busy", true))
	}
	return r.page.render()
}

// attempt reports whether the browser allowed what f asks of it.
func attempt(f func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	f()
	return true
}

func fragment() string { return goapp.Window().Get("location").Get("hash").String() }

// pageURL is the page's address without its query and fragment.
func pageURL() string {
	address := goapp.Window().Get("location").Get("href").String()
	return address[:strings.IndexAny(address+"#", "?#")]
}

func writeHistory(method, url string) {
	// Firefox and Safari throw when history is written too often.
	attempt(func() { goapp.Window().Get("history").Call(method, nil, "", url) })
}

// embedded reports whether the page is inside a <bergscope-table> element.
func embedded() bool {
	return ui.Document().Get("documentElement").Call("hasAttribute", "data-embedded").Bool()
}

func narrow() bool { return goapp.Window().Get("innerWidth").Int() < 900 }

// setBusy goes around the diff, so that it takes effect within the very event
// that starts a navigation.
func setBusy(busy bool) {
	main, state := ui.Document().Call("querySelector", "main"), strconv.FormatBool(busy)
	if main.Call("getAttribute", "aria-busy").String() != state {
		main.Call("setAttribute", "aria-busy", state)
	}
}

// The only state that a link does not carry. web/theme.js reads the theme too.
const (
	themeKey  = "bergscope.theme"
	recentKey = "bergscope.recent"
)

// storage goes through Reflect, because only a call's exception can be recovered.
func storage() goapp.Value {
	return goapp.Window().Get("Reflect").Call("get", goapp.Window(), "localStorage")
}

// recall fills value from the browser's storage, if that has it and allows it.
func recall(key string, value any) {
	attempt(func() { _ = json.Unmarshal([]byte(storage().Call("getItem", key).String()), value) })
}

func remember(key string, value any) {
	text, _ := json.Marshal(value) // plain values
	attempt(func() { storage().Call("setItem", key, string(text)) })
}

// localZone is the browser's offset from UTC at a time, which Go's time.Local
// knows only for the present.
func localZone(ms int64) *time.Location {
	seconds := -60 * goapp.Window().Get("Date").New(float64(ms)).Call("getTimezoneOffset").Int()
	return time.FixedZone(time.Time{}.In(time.FixedZone("", seconds)).Format("-07:00"), seconds)
}

package harness

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/bergscope/bergscope/internal/testenv"
)

// Firefox is one tab of a headless Firefox, driven by WebDriver BiDi. Its methods
// fail the test when they cannot do their job, and so does an uncaught exception.
type Firefox struct {
	t       testing.TB
	socket  *websocket.Conn
	lastID  int
	context string
}

type object = map[string]any

// OpenFirefox starts firefox-esr, or the program that BERGSCOPE_FIREFOX names.
func OpenFirefox(t testing.TB) *Firefox {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("BERGSCOPE_FIREFOX"), "firefox-esr"))
	if err != nil || testing.Short() {
		testenv.Missing(t, "firefox-esr on PATH or BERGSCOPE_FIREFOX set, and no -short")
	}
	f := &Firefox{t: t}
	f.socket, _, err = websocket.Dial(t.Context(), f.start(path)+"/session", nil) //nolint:bodyclose // Dial closes it
	f.must(err)
	f.socket.SetReadLimit(-1)
	t.Cleanup(func() { _ = f.socket.CloseNow() })

	f.send("session.new", object{"capabilities": object{}}, nil)
	f.send("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	var tab struct{ Context string }
	f.send("browsingContext.create", object{"type": "tab"}, &tab)
	f.context = tab.Context
	f.send("browsingContext.setViewport", object{"context": f.context, "viewport": object{"width": 1440, "height": 900}}, nil)
	return f
}

// start returns the address that Firefox listens at.
func (f *Firefox) start(path string) string {
	profile, err := os.MkdirTemp("", "bergscope-firefox-")
	f.must(err)
	_, proxy := startProxy(f.t, Line{}) // it lets none of Firefox's own traffic leave the machine
	host, port, _ := net.SplitHostPort(proxy)
	f.must(os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, `user_pref("network.proxy.type", 1);
		user_pref("network.proxy.http", %q); user_pref("network.proxy.http_port", %s);
		user_pref("network.proxy.ssl", %[1]q); user_pref("network.proxy.ssl_port", %[2]s);
		user_pref("network.proxy.failover_direct", false); user_pref("network.proxy.allow_bypass", false);`, host, port), 0o600))

	command := exec.CommandContext(f.t.Context(), path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	command.Env = append(os.Environ(), "HOME="+profile)
	stderr, err := command.StderrPipe()
	f.must(err)
	f.must(command.Start())
	f.t.Cleanup(func() {
		_ = command.Wait()
		_ = os.RemoveAll(profile) // its other processes may still be leaving
	})
	defer time.AfterFunc(patience, func() { _ = command.Process.Kill() }).Stop()
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said = append(said, lines.Text()) {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address
		}
	}
	f.t.Fatalf("Firefox did not start: %q", said)
	return ""
}

func (f *Firefox) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// send runs a command, and deals with the events that come before its result.
func (f *Firefox) send(method string, params object, result any) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	f.lastID++
	f.must(wsjson.Write(ctx, f.socket, object{"id": f.lastID, "method": method, "params": params}))
	for {
		var message struct {
			ID      int
			Message string
			Result  json.RawMessage
			Params  struct{ Type, Text string }
		}
		f.must(wsjson.Read(ctx, f.socket, &message))
		switch {
		case message.Params.Type == "javascript" || strings.HasPrefix(message.Params.Text, "panic:"):
			f.t.Errorf("uncaught in the page: %s", message.Params.Text)
		case message.ID != f.lastID:
		case message.Result == nil:
			f.t.Fatalf("%s: %s", method, message.Message)
		default:
			f.must(json.Unmarshal(message.Result, cmp.Or[any](result, new(any))))
			return
		}
	}
}

// Go shows a URL.
func (f *Firefox) Go(url string) *Firefox {
	f.t.Helper()
	f.send("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"}, nil)
	return f
}

// Eval calls a JavaScript function, which may be async, and fills result with what it returns.
func (f *Firefox) Eval(result any, function string, args ...any) {
	f.t.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	f.must(err)
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	f.send("script.evaluate", object{
		"expression": fmt.Sprintf(`(async () => JSON.stringify(await (%s)(...%s) ?? null))()`, function, encoded),
		"target":     object{"context": f.context}, "awaitPromise": true,
	}, &reply)
	if reply.ExceptionDetails != nil {
		f.t.Fatal(reply.ExceptionDetails.Text)
	}
	f.must(json.Unmarshal([]byte(reply.Result.Value), result))
}

// Idle waits until the view is complete.
func (f *Firefox) Idle() *Firefox {
	f.t.Helper()
	f.Eval(new(any), `async () => { while (!await (`+IdleScript+`)()); }`)
	return f
}

// Text returns the text of the elements that a CSS selector matches, as lines.
func (f *Firefox) Text(selector string) string {
	f.t.Helper()
	var texts []string
	f.Eval(&texts, textsScript, selector)
	return strings.Join(texts, "\n")
}

// Click is [Tab.Click], for an element that is there already.
func (f *Firefox) Click(selector, text string) *Firefox {
	f.t.Helper()
	var at *struct{ X, Y float64 }
	if f.Eval(&at, locateScript, selector, text); at == nil {
		f.t.Fatalf("no %s holds %q", selector, text)
	}
	return f.perform("pointer", object{"type": "pointerMove", "x": int(at.X), "y": int(at.Y)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// Type presses the key of each character. A line feed is Enter.
func (f *Firefox) Type(text string) *Firefox {
	f.t.Helper()
	var actions []object
	for _, key := range strings.ReplaceAll(text, "\n", "\ue007") {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions...)
}

func (f *Firefox) perform(device string, actions ...object) *Firefox {
	f.t.Helper()
	f.send("input.performActions", object{"context": f.context, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	return f
}

// Screenshot is [Tab.Screenshot].
func (f *Firefox) Screenshot(name string) {
	f.t.Helper()
	f.must(saveScreenshot(name, func() ([]byte, error) {
		var picture struct{ Data []byte }
		f.send("browsingContext.captureScreenshot", object{"context": f.context}, &picture)
		return picture.Data, nil
	}))
}

// Package harness drives Bergscope in real Chromium, for browser tests and
// benchmarks: one shared browser, the built program, static hosts, a slow line
// and a record of every request.
//
// It uses what "make build" left in bin and web/site. A package that uses it
// calls [Main] from its TestMain.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/bergscope/bergscope/internal/testenv"
)

// Chromium is a running headless browser.
type Chromium struct {
	*rod.Browser
	launcher *launcher.Launcher
}

// Launch starts the chromium on PATH, or the one that BERGSCOPE_CHROMIUM names.
func Launch() (*Chromium, error) {
	path, err := chromiumPath()
	if err != nil {
		return nil, err
	}
	l := launcher.New().Bin(path).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Append("disable-features", "AutofillServerCommunication")
	address, err := l.Launch()
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	c := &Chromium{Browser: rod.New().ControlURL(address).NoDefaultDevice(), launcher: l}
	if err := c.Connect(); err != nil {
		l.Kill()
		return nil, err
	}
	return c, nil
}

func chromiumPath() (string, error) {
	if path := os.Getenv("BERGSCOPE_CHROMIUM"); path != "" {
		return path, nil
	}
	if path, found := launcher.LookPath(); found {
		return path, nil
	}
	return "", exec.ErrNotFound
}

// PID returns the id of the browser's first process.
func (c *Chromium) PID() int { return c.launcher.PID() }

// Stop ends the browser and removes its profile.
func (c *Chromium) Stop() {
	if c.Close() != nil {
		c.launcher.Kill()
	}
	c.launcher.Cleanup()
}

// shared is the one browser of a test binary: starting one takes seconds.
var shared struct {
	once     sync.Once
	chromium *Chromium
	err      error
}

// Browser returns the shared browser, and starts it on first use.
func Browser(t testing.TB) *Chromium {
	t.Helper()
	if testing.Short() {
		t.Skip("browser tests do not run with -short")
	}
	if _, err := chromiumPath(); err != nil {
		testenv.Missing(t, "Chromium: install it, or set BERGSCOPE_CHROMIUM")
	}
	shared.once.Do(func() { shared.chromium, shared.err = Launch() })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.chromium
}

// Main runs a package's tests, then stops the shared browser.
func Main(m *testing.M) {
	m.Run()
	if shared.chromium != nil {
		shared.chromium.Stop()
	}
}

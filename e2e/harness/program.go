package harness

import (
	"bufio"
	"bytes"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bergscope/bergscope/internal/testenv"
)

func built(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(testenv.Root(t), path)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, path+`: run "make build"`)
	}
	return path
}

// SiteDir returns the folder of the built static site.
func SiteDir(t testing.TB) string { return built(t, "web/site/public") }

// Command returns bin/bergscope with args and, after env's defaults, env. It
// has an empty home and fake credentials, and its S3 endpoint is a closed port
// on loopback until env names another.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(built(t, "bin/bergscope"), args...) //nolint:noctx // a server must outlive t.Context to stop gracefully
	command.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + os.TempDir(), "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=testkey", "AWS_SECRET_ACCESS_KEY=testsecret", "AWS_REGION=us-east-1", "AWS_ENDPOINT_URL=http://127.0.0.1:1",
	}, env...)
	return command
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs bin/bergscope to its end, whatever its exit status.
func Run(t testing.TB, env []string, args ...string) Output {
	t.Helper()
	var stdout, stderr strings.Builder
	command := Command(t, env, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Output{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// MustRun is [Run] for a command that must succeed.
func MustRun(t testing.TB, env []string, args ...string) Output {
	t.Helper()
	output := Run(t, env, args...)
	if output.Status != 0 {
		t.Fatalf("bergscope %s: exit status %d\n%s", strings.Join(args, " "), output.Status, output.Stderr)
	}
	return output
}

// Server is a running `bergscope serve`.
type Server struct {
	// URL is the one it printed, with the token.
	URL string
	// Page is the page's address, without the token or a fragment.
	Page string
	PID  int
	// Stop ends it. The end of the test does too.
	Stop func()
}

// Serve starts `bergscope serve` with args on a free port.
func Serve(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	command := Command(t, env, append([]string{"serve", "--addr", "127.0.0.1:0", "--no-open"}, args...)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	server := &Server{PID: command.Process.Pid, Stop: sync.OnceFunc(func() {
		_ = command.Process.Signal(os.Interrupt) // it may have ended already
		defer time.AfterFunc(2*time.Second, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
	})}
	t.Cleanup(server.Stop)

	line, _ := bufio.NewReader(stdout).ReadString('\n')
	server.URL = strings.TrimSpace(line)
	address, err := url.Parse(server.URL)
	if err != nil || address.Host == "" {
		server.Stop()
		t.Fatalf("serve printed %q, not a URL\n%s", line, &stderr)
	}
	server.Page = address.Scheme + "://" + address.Host + address.Path
	return server
}

// Link returns the URL, with the token, of a fragment such as "table=orders&view=rows".
func (s *Server) Link(fragment string) string {
	address, _, _ := strings.Cut(s.URL, "#")
	return address + "#" + strings.TrimPrefix(fragment, "#")
}

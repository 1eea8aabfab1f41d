// Package trinotest runs Trino on loopback, as a second engine for tests. It
// takes half a minute to start, so its tests carry the build tag "trino".
package trinotest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bergscope/bergscope/internal/testenv"
)

const startTimeout = 15 * time.Minute // on a busy machine

// Server is a running Trino with one Iceberg catalog, "disk", whose schema
// "test" is the default. disk.system.register_table adds a table written elsewhere.
type Server struct {
	url string
}

// Start runs the Trino that is installed under BERGSCOPE_TRINO until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	prefix := os.Getenv("BERGSCOPE_TRINO")
	launcher, err := exec.LookPath(filepath.Join(prefix, "opt", "trino-server", "bin", "launcher"))
	if prefix == "" || err != nil {
		testenv.Missing(t, "BERGSCOPE_TRINO set to an environment with conda-forge's trino-server")
	}
	dir := t.TempDir()
	port, err := freePort()
	if err == nil {
		err = configure(dir, prefix, port)
	}
	log, logErr := os.Create(filepath.Join(dir, "log"))
	if err := errors.Join(err, logErr); err != nil {
		t.Fatal(err)
	}
	// The launcher replaces itself with the JVM, so there is one process to stop.
	command := exec.Command(launcher, "run", "--etc-dir", filepath.Join(dir, "etc"), "--data-dir", filepath.Join(dir, "data"))
	command.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true",
		"PATH="+filepath.Join(prefix, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = command.Wait(); _ = log.Close(); close(exited) }()
	t.Cleanup(func() { _ = command.Process.Kill(); <-exited })

	s := &Server{url: fmt.Sprintf("http://127.0.0.1:%d", port)}
	for deadline := time.After(startTimeout); ; {
		// Only a query that needs a worker shows that the node has found itself.
		if _, err := s.try(t, "SELECT count(*) FROM disk.information_schema.tables"); err == nil {
			break
		}
		select {
		case <-time.After(3 * time.Second):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("Trino did not start:\n%s", output[max(0, len(output)-4000):])
	}
	s.Query(t, "CREATE SCHEMA disk.test")
	return s
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func configure(dir, prefix string, port int) error {
	plugins := filepath.Join(dir, "plugin")
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "etc", "catalog"), 0o755),
		os.Mkdir(plugins, 0o755),
		os.Symlink(filepath.Join(prefix, "opt", "trino-server", "plugin", "iceberg"), filepath.Join(plugins, "iceberg")),
	)
	for name, lines := range map[string][]string{
		"jvm.config":      {"-Xmx2G", "-XX:TieredStopAtLevel=1", "-Duser.timezone=UTC"},
		"node.properties": {"node.environment=test", "node.bind-ip=127.0.0.1", "node.internal-address=127.0.0.1"},
		"config.properties": {
			"coordinator=true", "node-scheduler.include-coordinator=true", "plugin.dir=" + plugins,
			fmt.Sprint("http-server.http.port=", port), fmt.Sprint("discovery.uri=http://127.0.0.1:", port),
		},
		"catalog/disk.properties": {
			"connector.name=iceberg", "iceberg.catalog.type=TESTING_FILE_METASTORE", "iceberg.register-table-procedure.enabled=true",
			"hive.metastore.catalog.dir=file://" + filepath.Join(dir, "warehouse"),
		},
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "etc", name), []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	return err
}

// Query runs a statement and returns its rows as decoded JSON, with numbers as
// json.Number. Each session setting is "name=value".
func (s *Server) Query(t testing.TB, sql string, session ...string) [][]any {
	t.Helper()
	rows, err := s.try(t, sql, session...)
	if err != nil {
		t.Fatalf("%s\n%v", sql, err)
	}
	return rows
}

// Failure runs a statement that must fail, and returns Trino's message.
func (s *Server) Failure(t testing.TB, sql string) string {
	t.Helper()
	_, err := s.try(t, sql)
	if err == nil {
		t.Fatalf("%s did not fail", sql)
	}
	return err.Error()
}

func (s *Server) try(t testing.TB, sql string, session ...string) (rows [][]any, err error) {
	for method, url := http.MethodPost, s.url+"/v1/statement"; url != ""; method, sql = http.MethodGet, "" {
		request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(sql))
		if err != nil {
			return nil, err
		}
		request.Header = http.Header{
			"X-Trino-User": {"test"}, "X-Trino-Catalog": {"disk"}, "X-Trino-Schema": {"test"}, "X-Trino-Time-Zone": {"UTC"},
			"X-Trino-Session": session, "X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"},
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		var page struct {
			NextURI string
			Data    [][]any
			Error   *struct{ Message string }
		}
		decoder := json.NewDecoder(response.Body)
		decoder.UseNumber()
		if err := errors.Join(decoder.Decode(&page), response.Body.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", response.Status, err)
		}
		if page.Error != nil {
			return nil, errors.New(page.Error.Message)
		}
		rows, url = append(rows, page.Data...), page.NextURI
	}
	return rows, nil
}

// Package testservices starts real object stores on free loopback ports, for
// the length of one test: SeaweedFS (S3 and a REST catalog), Azurite and
// fake-gcs-server. It fills them through each cloud's own SDK, so that a fault
// in Bergscope's drivers cannot hide itself. It also has a REST catalog and a
// Glue that check credentials, and a proxy that spoils replies.
package testservices

import (
	"bytes"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Bucket is the private bucket or container that each store starts with.
const Bucket = "lake"

// Store is a running object store.
type Store struct {
	// Endpoint is its address, and Root the URL of [Bucket], such as "s3://lake".
	Endpoint, Root string
	// Env is what a program needs to reach it, as NAME=value.
	Env []string

	put func(key string, data []byte) error
}

// Setenv gives this process the store's Env until the test ends.
func (s *Store) Setenv(t testing.TB) { Setenv(t, s.Env) }

// Setenv sets each NAME=value until the test ends.
func Setenv(t testing.TB, env []string) {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// Put writes an object, and returns its location.
func (s *Store) Put(t testing.TB, key string, data []byte) string {
	t.Helper()
	if err := s.put(key, data); err != nil {
		t.Fatalf("upload %s: %v", key, err)
	}
	return s.Root + "/" + key
}

// PutDir copies a folder to a prefix, and returns that location.
func (s *Store) PutDir(t testing.TB, prefix, dir string) string {
	t.Helper()
	files := os.DirFS(dir)
	check(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return s.put(path.Join(prefix, name), data)
	}))
	return s.Root + "/" + prefix
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// freePorts returns distinct ports that were free a moment ago.
func freePorts(t testing.TB, n int) []string {
	t.Helper()
	ports := make([]string, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// start runs a server until the test ends, and returns once ready succeeds.
func start(t testing.TB, command *exec.Cmd, ready func() error) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	check(t, command.Start())
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-exited
	})
	for deadline := time.After(2 * time.Minute); ; {
		if err = ready(); err == nil {
			return
		}
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not start: %v\n%s", command.Path, err, bytes.TrimSpace(output[max(len(output)-4000, 0):]))
	}
}

func answers(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// Folder writes files, by slash-separated name, into a new temporary folder.
func Folder(t testing.TB, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		file := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(file), 0o700))
		check(t, os.WriteFile(file, data, 0o600))
	}
	return dir
}

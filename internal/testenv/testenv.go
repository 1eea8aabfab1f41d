// Package testenv finds what tests need from outside the repository: the
// conformance corpus and other programs. Where one is absent the test says so
// and is skipped, except in CI, where it fails.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Root returns the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the repository")
	return ""
}

// Missing skips a test for want of something, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("skipped: it needs %s", what)
}

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH; make tools installs it")
	}
	return path
}

// Python returns a Python with pyiceberg, pyarrow and fastavro.
func Python(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath(os.Getenv("BERGSCOPE_PYTHON"))
	if err != nil {
		Missing(t, "BERGSCOPE_PYTHON set to a Python with pyiceberg; make tools installs one")
	}
	return path
}

// Corpus returns the folder of the conformance corpus: BERGSCOPE_CORPUS, or
// shared/corpus beside the repository.
func Corpus(t testing.TB) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("BERGSCOPE_CORPUS"), filepath.Join(Root(t), "..", "shared", "corpus"))
	if _, err := os.Stat(filepath.Join(dir, "tables")); err != nil {
		Missing(t, "the conformance corpus at "+dir+", or BERGSCOPE_CORPUS set")
	}
	return dir
}

// OpenTable opens a table's folder on disk, with every file format.
func OpenTable(t testing.TB, dir string) *source.Table {
	t.Helper()
	table, err := source.Open(t.Context(), store.FS(os.DirFS(dir), dir), dir, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// Package bergscope holds the test of the rules about which part may import which.
package bergscope

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/bergscope/bergscope/"

// imports returns what each of the packages imports, directly or in all, without its tests.
func imports(t *testing.T, wasm bool, field string, packages ...string) map[string][]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", `{{.ImportPath}} {{join .` + field + ` " "}}`}, packages...)...)
	if cmd.Stderr = os.Stderr; wasm {
		cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	}
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %v: %v", packages, err)
	}
	found := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		words := strings.Fields(line)
		found[words[0]] = words[1:]
	}
	return found
}

func under(roots ...string) func(string) bool {
	return func(path string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
	}
}

func TestImportRules(t *testing.T) {
	const iceberg, arrow = "github.com/apache/iceberg-go", "github.com/apache/arrow-go/v18"
	standard := func(path string) bool { return !strings.Contains(strings.Split(path, "/")[0], ".") }
	cloud := under("gocloud.dev", "github.com/aws", "github.com/Azure", "cloud.google.com", "google.golang.org/grpc")
	heavy := under(iceberg+"/catalog", arrow+"/arrow/compute", arrow+"/parquet/pqarrow", arrow+"/parquet/file")

	for _, rule := range []struct {
		name      string
		wasm      bool
		field     string
		packages  []string
		forbidden func(string) bool
	}{
		{"the core reaches for no storage and no host", true, "Imports", []string{"./inspectcore/..."}, func(path string) bool {
			return under("os", "net/http", "syscall")(path) || path == "net" || cloud(path) ||
				strings.HasPrefix(path, "./") && !under("./inspectcore")(path)
		}},
		{"the engine carries nothing heavy", true, "Deps", []string{"./inspectcore/...", "./wasm/..."}, func(path string) bool {
			return cloud(path) || heavy(path) || path == iceberg+"/table" || under("./server", "./tableops")(path)
		}},
		{"api needs only the standard library", false, "Deps", []string{"./inspectcore/api"}, func(path string) bool {
			return !standard(path)
		}},
		{"the page knows the core only by api", true, "Deps", []string{"./app/...", "./wasm/page"}, func(path string) bool {
			return under("./inspectcore", iceberg, arrow)(path) && path != "./inspectcore/api"
		}},
		{"tableops stands without the server", false, "Deps", []string{"./tableops/..."}, under("./server", "./app", "./web")},
	} {
		t.Run(rule.name, func(t *testing.T) {
			for name, paths := range imports(t, rule.wasm, rule.field, rule.packages...) {
				if strings.HasSuffix(name, "test") { // suites for drivers' tests to import
					continue
				}
				if i := slices.IndexFunc(paths, rule.forbidden); i >= 0 {
					t.Errorf("%s imports %s", name, paths[i])
				}
			}
		})
	}
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// trim says how to make a copy of a library that initialises less.
type trim struct {
	module string
	edits  []edit
}

// edit replaces a pattern in a file or, with no pattern, removes the file.
type edit struct{ file, pattern, replacement string }

func withoutInit(file string) edit { return edit{file, `func init\(\)`, "func _()"} }

// programTrims spare every command the parsing of Substrait's function
// definitions, which takes longer than most commands do and which only writes can need.
func programTrims() []trim {
	const file = "table/substrait/substrait.go"
	return []trim{{"github.com/apache/iceberg-go", []edit{
		{file, `"strings"`, `"strings"; "sync"`},
		{file, `\tcollection = .*\n`, ""},
		{file, `(?s)func init\(\) \{(.*?)\n\}`, `var collection = sync.OnceValue(func() *extensions.Collection {
			collection := extensions.GetDefaultCollectionWithNoError() $1
			return collection
		})`},
		{file, `Registry\(collection\)`, "Registry(collection())"},
	}}}
}

// browserTrims leave out what the browser modules never call. The linker must keep
// whatever a package's initialisers reach, and the browser must fetch, compile and run it.
func browserTrims() []trim {
	return []trim{
		{"github.com/apache/iceberg-go", []edit{
			{file: "internal/mock_fs.go"}, // testify, and through it net/http and TLS
			// The Avro library. The engine has its own manifest decoder.
			withoutInit("data_file_codec.go"),
			withoutInit("internal/avro_schemas.go"),
			{"internal/avro_schemas.go", `(?m)^(\t\w+Schema) += (mustSchema|NullableSchema)\(.*$`, "$1 *avro.Schema"},
			{"manifest.go", `(?s)= avro\.MustSchemaFor\[.*?\n\)`, "*avro.Schema"},
		}},
		// Extension types for reading Arrow streams.
		{"github.com/geoarrow/geoarrow-go", []edit{withoutInit("extension.go")}},
		// The encoder, which only Arrow's JSON methods name. They get the standard one.
		{"github.com/goccy/go-json", []edit{
			withoutInit("json.go"),
			withoutInit("internal/encoder/run/run.go"),
			{"json.go", `return MarshalWithOption\(v\)`, "return json.Marshal(v)"},
			{"encode.go", `import \(`, `import ("encoding/json"`},
			{"encode.go", `return e\.EncodeWithOption\(v\)`, "return json.NewEncoder(e.w).Encode(v)"},
		}},
		// The server side, with net/http and TLS.
		{"github.com/maxence-charriere/go-app/v10", []edit{
			{file: "pkg/app/http.go"},
			{"pkg/app/wasm.go", `\*Handler`, "any"},
			{"pkg/app/resource.go", `(?m)^.*("net/http"|http\.Handler|http\.FileServer).*\n`, ""},
		}},
	}
}

// trimmedModFile returns a go.mod that names the trimmed copies, which it keeps in cacheDir.
func trimmedModFile(ctx context.Context, cacheDir string, trims []trim) (string, error) {
	var err error
	module := files{}
	for _, name := range []string{"go.mod", "go.sum"} {
		if module[name], err = os.ReadFile(name); err != nil {
			return "", err
		}
	}
	for _, t := range trims {
		dir, err := t.copyInto(ctx, cacheDir)
		if err != nil {
			return "", fmt.Errorf("trimming %s: %w", t.module, err)
		}
		// The path is relative because the program records it.
		module["go.mod"] = fmt.Appendf(module["go.mod"], "\nreplace %s => %q\n", t.module, "./"+filepath.ToSlash(dir))
	}
	return filepath.Join(cacheDir, "go.mod"), module.write(cacheDir)
}

func (t trim) copyInto(ctx context.Context, cacheDir string) (string, error) {
	if _, err := goCommand(ctx, "mod", "download", t.module); err != nil {
		return "", err
	}
	original, err := goCommand(ctx, "list", "-m", "-f", "{{.Dir}}", t.module)
	if err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(filepath.Base(original), "@")
	dir := filepath.Join(cacheDir, name+"-"+contentHash(fmt.Append(nil, original, t.edits)))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	draft := dir + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return "", err
	}
	if err := os.CopyFS(draft, os.DirFS(original)); err != nil {
		return "", err
	}
	for _, e := range t.edits {
		if err := e.apply(filepath.Join(draft, e.file)); err != nil {
			return "", err
		}
	}
	return dir, os.Rename(draft, dir)
}

func (e edit) apply(path string) error {
	if e.pattern == "" {
		return os.Remove(path)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	edited := regexp.MustCompile(e.pattern).ReplaceAll(source, []byte(e.replacement))
	if bytes.Equal(edited, source) {
		return fmt.Errorf("nothing in %s matches %s: update web/build/trim.go for this version", e.file, e.pattern)
	}
	return os.WriteFile(path, edited, 0o644)
}

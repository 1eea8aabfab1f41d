package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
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

// edit replaces a pattern in a file. With no pattern it writes the replacement
// as the file or, with neither, removes the files that match.
type edit struct{ file, pattern, replacement string }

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
			// All that uses the Avro library. The engine has its own manifest decoder.
			{file: "manifest*.go"},
			{file: "data_file_*.go"},
			{file: "schema_conversions.go"},
			{file: "internal/avro_schemas.go"},
			{file: "table/dv/dv_writer.go"},
			{file: "manifest.go", replacement: bareDataFile},
		}},
		// Extension types for reading Arrow streams.
		{"github.com/geoarrow/geoarrow-go", []edit{{"extension.go", `func init\(\)`, "func _()"}}},
		// A faster twin of encoding/json, which only Arrow's JSON methods name. They get the standard one.
		{"github.com/goccy/go-json", []edit{{file: "*.go"}, {file: "json.go", replacement: standardJSON}}},
		// The HTTP middleware, with net/http and TLS.
		{"github.com/andybalholm/brotli", []edit{{file: "http.go"}}},
		// The server side, with net/http and TLS.
		{"github.com/maxence-charriere/go-app/v10", []edit{
			{file: "pkg/app/http.go"},
			{"pkg/app/wasm.go", `\*Handler`, "any"},
			{"pkg/app/resource.go", `(?m)^.*("net/http"|http\.Handler|http\.FileServer).*\n`, ""},
			// Its frame rate, which is no option, would add 8 ms to each step from an input to its answer.
			{"pkg/app/app.go", `Start\(120\)`, "Start(1000)"},
		}},
	}
}

// bareDataFile is what the deletion vector package needs in order to compile.
const bareDataFile = `package iceberg

import "github.com/apache/iceberg-go/internal"

const PuffinFile = "PUFFIN"

type DataFile interface { internal.DataFilePointers; FilePath() string; FileFormat() string; Count() int64 }
`

const standardJSON = `package json

import "encoding/json"

type (
	Decoder = json.Decoder; Encoder = json.Encoder; Token = json.Token; Delim = json.Delim; Number = json.Number
	Marshaler = json.Marshaler; Unmarshaler = json.Unmarshaler; RawMessage = json.RawMessage; UnmarshalTypeError = json.UnmarshalTypeError
)

var Marshal, Unmarshal, NewDecoder, NewEncoder = json.Marshal, json.Unmarshal, json.NewDecoder, json.NewEncoder
`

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
		if err := e.apply(draft); err != nil {
			return "", err
		}
	}
	return dir, os.Rename(draft, dir)
}

func (e edit) apply(dir string) error {
	path := filepath.Join(dir, e.file)
	switch {
	case e.pattern == "" && e.replacement == "":
		return e.remove(dir)
	case e.pattern == "":
		return os.WriteFile(path, []byte(e.replacement), 0o644)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	edited := regexp.MustCompile(e.pattern).ReplaceAll(source, []byte(e.replacement))
	if bytes.Equal(edited, source) {
		return e.outdated()
	}
	return os.WriteFile(path, edited, 0o644)
}

func (e edit) remove(dir string) error {
	names, err := fs.Glob(os.DirFS(dir), e.file)
	if len(names) == 0 {
		return e.outdated()
	}
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}

func (e edit) outdated() error {
	return fmt.Errorf("nothing matches %s %s: update web/build/trim.go for this version", e.file, e.pattern)
}

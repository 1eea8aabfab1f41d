package catalogs_test

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server/catalogs"
	"github.com/bergscope/bergscope/server/storage"
)

// configure gives the test a home folder that holds one file, and an AWS
// identity that reaches nothing.
func configure(t testing.TB, name, content string) (home string) {
	home = testservices.Folder(t, map[string][]byte{name: []byte(content)})
	testservices.Setenv(t, append(testservices.AWSEnv("http://127.0.0.1:1"),
		"HOME="+home, "USERPROFILE="+home, "PYICEBERG_HOME=", "GOICEBERG_HOME=", "BERGSCOPE_CATALOG_TOKEN=", "BERGSCOPE_CATALOG_CREDENTIAL="))
	return home
}

const tidyConfiguration = `catalog:
  prod:
    uri: https://catalog.example.com/api
    warehouse: 012345678901
    s3.region: eu-west-1
`

func TestConfigurationAsPeopleWriteIt(t *testing.T) {
	windows := strings.ReplaceAll(tidyConfiguration, "\n", "\r\n")
	powerShell, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+windows)))
	want := storage.Properties{"uri": "https://catalog.example.com/api", "warehouse": "012345678901", "s3.region": "eu-west-1"}
	for name, content := range map[string]string{
		"tidy":       tidyConfiguration,
		"Notepad":    "\ufeff" + strings.TrimSpace(windows),
		"PowerShell": string(powerShell),
		"commented": "---\n# mine\ndefault-catalog: prod\nmax-workers: 4\n\ncatalog:   \n    empty:\n    Prod:  # live\n" +
			"        URI: \"https://catalog.example.com/api \"\n        token:\n        warehouse: '012345678901'\n        s3:\n            region: eu-west-1\n",
		"anchors": "common: &c {s3.region: eu-west-1, uri: overridden}\ncatalog:\n  prod:\n    <<: *c\n    uri: https://catalog.example.com/api\n    warehouse: 012345678901",
	} {
		for _, file := range []string{".pyiceberg.yaml", ".iceberg-go.yaml"} {
			configure(t, file, content)
			catalog := open(t, "prod")
			maps.DeleteFunc(catalog.Properties, func(_, value string) bool { return value == "" })
			if catalog.Type != catalogs.REST || !maps.Equal(catalog.Properties, want) {
				t.Errorf("%s in %s gives a %s catalog with %v", name, file, catalog.Type, catalog.Properties)
			}
		}
	}
}

func TestConfigurationPrecedence(t *testing.T) {
	home := configure(t, ".pyiceberg.yaml", tidyConfiguration)
	t.Setenv("PYICEBERG_CATALOG__PROD__S3__ACCESS_KEY_ID", "key")
	t.Setenv("PYICEBERG_CATALOG__ONLY_HERE__URI", "https://here.example.com")
	if got := open(t, "prod").Properties; got["s3.access-key-id"] != "key" || got["s3.region"] != "eu-west-1" {
		t.Errorf("with the environment: %v", got)
	}
	if got := open(t, "only-here").Properties; got["uri"] != "https://here.example.com" {
		t.Errorf("from the environment alone: %v", got)
	}
	if err := os.WriteFile(filepath.Join(home, ".iceberg-go.yaml"), []byte("catalog: {prod: {type: glue}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := open(t, "prod"); got.Type != catalogs.Glue || got.Properties["uri"] != "" {
		t.Errorf("in both files: %v", got.Properties)
	}
}

func TestConfigurationFaults(t *testing.T) {
	const supported = "rest, hadoop and glue"
	for _, tc := range []struct {
		content string
		code    api.Code
		says    []string
	}{
		{"catalog: {prod: {uri: 'thrift://metastore:9083'}}", api.Unsupported, []string{"type hive", supported}},
		{"catalog: {prod: {uri: 'postgresql+psycopg2://me:" + secret + "@db/x'}}", api.Unsupported, []string{"type sql", supported}},
		{"catalog: {prod: {type: DynamoDB}}", api.Unsupported, []string{"type dynamodb", supported}},
		{"catalog: {prod: {py-catalog-impl: pyiceberg.catalog.hive.HiveCatalog}}", api.Unsupported, []string{"type hive", supported}},
		{"catalog: {prod: {uri: 'localhost:8181'}}", api.BadArgument, []string{"no http or https uri"}},
		{"catalog: {prod: {token: " + secret + "}}", api.BadArgument, []string{"neither a uri nor a warehouse"}},
		{"catalog: {dev: {type: glue}, test: {type: glue}}", api.NotFound, []string{"dev, test"}},
		{"", api.NotFound, []string{".pyiceberg.yaml"}},
		{"catalog:\n\tprod:\n\t\ttoken: " + secret, api.Corrupt, []string{".pyiceberg.yaml", "line 2", "tabs"}},
		{"catalog:\n  prod:\n    token:" + secret, api.Corrupt, []string{"line 3", "key: value"}},
		{"catalog:\n  prod:\n    token: *" + secret, api.Corrupt, []string{"quotes"}},
		{"catalog:\n  prod:\n    token: a\n    token: " + secret, api.Corrupt, []string{"line 4"}},
		{"catalog: {prod: &a {x: *a, y: *a}}", api.Corrupt, []string{".pyiceberg.yaml"}},
	} {
		configure(t, ".pyiceberg.yaml", tc.content)
		_, err := catalogs.Open("prod")
		testservices.WantError(t, err, tc.code, tc.says...)
	}
}

func FuzzName(f *testing.F) {
	for _, seed := range []string{"a.b", "`a.b`.c", `"a""b".c`, "``.`", "a..b", "a/b.`c``d`"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = catalogs.SplitName(text)
		parts := strings.Split(text, "b")
		if back, err := catalogs.SplitName(catalogs.JoinName(parts)); err != nil || !slices.Equal(back, parts) {
			t.Errorf("%q is written %s, which reads as %q, %v", parts, catalogs.JoinName(parts), back, err)
		}
	})
}

package catalogs

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/storage"
)

// settingsOf returns the name and properties of what --catalog names.
func settingsOf(arg string) (string, storage.Properties, error) {
	if store.IsHTTP(arg) {
		return settingsOfURL(arg)
	}
	folder := storage.Properties{"type": string(Hadoop), "warehouse": arg}
	if strings.ContainsAny(arg, `/\`) || arg == "." || arg == ".." {
		return arg, folder, nil
	}
	configured, broken := readConfiguration()
	if props, ok := configured[strings.ToLower(arg)]; ok {
		return arg, props.Merged(environmentSettings()[strings.ToLower(arg)]), nil
	}
	if info, err := os.Stat(arg); err == nil && info.IsDir() {
		return arg, folder, nil
	}
	if broken != nil {
		return "", nil, broken
	}
	if props, ok := environmentSettings()[strings.ToLower(arg)]; ok {
		return arg, props, nil
	}
	if arg == string(Glue) {
		return arg, storage.Properties{"type": arg}, nil
	}
	e := api.Errorf(api.NotFound, "no catalog is named %q in ~/.iceberg-go.yaml or ~/.pyiceberg.yaml, and there is no such folder", arg)
	if len(configured) > 0 {
		return "", nil, e.Try("They name: %s.", strings.Join(slices.Sorted(maps.Keys(configured)), ", "))
	}
	return "", nil, e.Try("Give a REST catalog's URL, a warehouse folder or a bucket's URL.")
}

// settingsOfURL takes properties from the query, and secrets from the
// environment, where other users of the machine cannot see them.
func settingsOfURL(arg string) (string, storage.Properties, error) {
	u, err := url.Parse(arg)
	if err != nil || u.Host == "" {
		return "", nil, api.Errorf(api.Invalid, "the catalog's URL is malformed").Try("Write it as https://HOST/PATH?warehouse=NAME.")
	}
	props := storage.Properties{
		"type":       string(REST),
		"token":      os.Getenv("BERGSCOPE_CATALOG_TOKEN"),
		"credential": os.Getenv("BERGSCOPE_CATALOG_CREDENTIAL"),
	}
	shown := url.Values{}
	for key, values := range u.Query() {
		if props[key] = values[0]; key == "warehouse" || key == "prefix" {
			shown.Set(key, values[0])
		}
	}
	u.RawQuery, u.Fragment = "", ""
	props["uri"] = u.String()
	u.User, u.RawQuery = nil, shown.Encode()
	return u.String(), props, nil
}

// readConfiguration returns the catalogs of both files by lower-case name, and
// the fault of a file that could not be read. iceberg-go's file comes first.
func readConfiguration() (catalogs map[string]storage.Properties, broken error) {
	home, _ := os.UserHomeDir()
	catalogs = map[string]storage.Properties{}
	for _, file := range [][2]string{
		{home, ".pyiceberg.yaml"}, {os.Getenv("PYICEBERG_HOME"), ".pyiceberg.yaml"},
		{home, ".iceberg-go.yaml"}, {os.Getenv("GOICEBERG_HOME"), ".iceberg-go.yaml"},
	} {
		path := filepath.Join(file[0], file[1])
		data, err := os.ReadFile(path)
		if file[0] == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var found map[string]storage.Properties
		if err == nil {
			found, err = parseConfiguration(data)
		}
		if err != nil {
			broken = api.Errorf(api.Corrupt, "the catalog configuration cannot be read: %w", err).In(path).
				Try("Correct the file, which must be YAML indented with plain spaces, not tabs; or give the catalog's URL.")
		}
		maps.Copy(catalogs, found)
	}
	return catalogs, broken
}

// parseConfiguration keeps values as typed, so an account id keeps its leading
// zero, and flattens nested keys with dots.
func parseConfiguration(data []byte) (map[string]storage.Properties, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil && strings.Contains(err.Error(), "unknown anchor") {
		// The library's message repeats the value, which could be a password.
		return nil, errors.New(`a value that starts with "*" must be in quotes, or name an anchor`)
	} else if err != nil || len(document.Content) == 0 {
		return nil, err
	}
	top, err := members(document.Content[0])
	if err != nil {
		return nil, err
	}
	section := top["catalog"]
	named, err := members(&section)
	if err != nil {
		return nil, err
	}
	catalogs := map[string]storage.Properties{}
	for name, node := range named {
		props := storage.Properties{}
		if err := flatten(props, "", &node); err != nil {
			return nil, err
		}
		catalogs[strings.ToLower(name)] = props
	}
	return catalogs, nil
}

// members resolves aliases and merges. Its errors repeat no value, which could
// be a secret.
func members(node *yaml.Node) (map[string]yaml.Node, error) {
	node = cmp.Or(node.Alias, node)
	if node.IsZero() || node.Tag == "!!null" {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, api.Errorf(api.Corrupt, `line %d should start indented "key: value" lines`, node.Line)
	}
	var named map[string]yaml.Node
	err := node.Decode(&named)
	return named, err
}

const (
	maxSettings      = 1000
	maxSettingLength = 200
)

func flatten(props storage.Properties, prefix string, node *yaml.Node) error {
	named, err := members(node)
	if err != nil {
		return err
	}
	for key, member := range named {
		if key = prefix + strings.ToLower(key); len(props) >= maxSettings || len(key) > maxSettingLength {
			return api.Errorf(api.TooLarge, "the settings at line %d are too many, or nested too deeply", node.Line)
		}
		switch value := cmp.Or(member.Alias, &member); {
		case value.Kind == yaml.MappingNode:
			props[key] = "" // counts towards the limit, which ends a cycle of aliases
			if err := flatten(props, key+".", value); err != nil {
				return err
			}
		case value.Tag != "!!null":
			props[key] = strings.TrimSpace(value.Value)
		}
	}
	return nil
}

// environmentSettings reads PyIceberg's PYICEBERG_CATALOG__NAME__S3__REGION form.
func environmentSettings() map[string]storage.Properties {
	catalogs := map[string]storage.Properties{}
	for _, variable := range os.Environ() {
		key, value, _ := strings.Cut(variable, "=")
		key, ok := strings.CutPrefix(strings.ToLower(key), "pyiceberg_catalog__")
		key = strings.NewReplacer("__", ".", "_", "-").Replace(key)
		if name, key, nested := strings.Cut(key, "."); ok && nested {
			catalogs[name] = catalogs[name].Merged(storage.Properties{key: value})
		}
	}
	return catalogs
}

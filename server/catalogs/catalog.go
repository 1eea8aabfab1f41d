// Package catalogs finds tables by name: in a REST catalog, in Glue, or in a
// warehouse folder (a Hadoop catalog). It reads the user's iceberg-go and
// PyIceberg configuration.
//
// It learns where a table lies and with which credentials, and never parses
// the table's metadata.
package catalogs

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/iceberg-go/catalog"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
	"github.com/bergscope/bergscope/server/storage"
)

// Type is a kind of catalog, as configuration files name it.
type Type string

// The supported types.
const (
	REST   Type = "rest"
	Hadoop Type = "hadoop"
	Glue   Type = "glue"
)

// Catalog is safe for concurrent use. It connects on first use.
type Catalog struct {
	// Name is what follows --catalog, without its secrets.
	Name string
	Type Type
	// Properties are the user's settings, secrets included.
	Properties storage.Properties
	// Warehouse is a Hadoop catalog's folder.
	Warehouse string
	Stores    *storage.Stores

	backend backend
	// send reaches a REST catalog.
	send httpfetch.Sender
	// tokenFault is why the token server last gave no answer, if it did not.
	tokenFault atomic.Pointer[api.Error]
}

type backend interface {
	children(ctx context.Context, namespace []string) (Level, error)
	locate(ctx context.Context, identifier []string) (Located, error)
}

// Level is what lies directly in a namespace, sorted.
type Level struct {
	Namespaces, Tables []string
}

// Located says where a table lies.
type Located struct {
	// Location is a metadata file, or for a Hadoop catalog a folder.
	Location string
	// Stores has the credentials that the catalog vended, if any.
	Stores *storage.Stores
	// Granted lists the folders for which it vended them.
	Granted []string
}

// Open returns the catalog that --catalog names: a REST catalog's URL, a
// warehouse folder or bucket, or a name in the user's configuration.
func Open(arg string) (*Catalog, error) {
	name, props, err := settingsOf(arg)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Name: name, Type: typeOf(props), Properties: props, Stores: storage.New(props)}
	switch c.Type {
	case REST:
		if !store.IsHTTP(props["uri"]) {
			return nil, api.Errorf(api.BadArgument, "the REST catalog %s has no http or https uri", name).Try("Add one to its configuration.")
		}
		if c.send, err = restTransport(props); err != nil {
			return nil, err
		}
		c.backend = &restCatalog{Catalog: c}
	case Glue:
		c.backend = &glueCatalog{Catalog: c}
	case Hadoop:
		if props["warehouse"] == "" {
			return nil, api.Errorf(api.BadArgument, "the catalog %s has neither a uri nor a warehouse", name).Try("Add one to its configuration.")
		}
		if c.Warehouse, err = storage.Absolute(props["warehouse"]); err != nil {
			return nil, err
		}
		c.backend = warehouse{c}
	default:
		return nil, api.Errorf(api.Unsupported, "the catalog %s is of type %s; the supported types are rest, hadoop and glue", name, c.Type).
			Try("Give the table's folder or metadata file instead of its name.")
	}
	return c, nil
}

// Folder returns the Hadoop catalog of the tables beneath a canonical location.
func Folder(stores *storage.Stores, location string) *Catalog {
	c := &Catalog{Name: location, Type: Hadoop, Warehouse: location, Stores: stores}
	c.backend = warehouse{c}
	return c
}

func typeOf(props storage.Properties) Type {
	scheme, _, _ := strings.Cut(props["uri"], ":")
	switch impl := strings.ToLower(props.First("py-catalog-impl", "catalog-impl")); {
	case props["type"] != "":
		return Type(strings.ToLower(props["type"]))
	case impl != "":
		return Type(strings.TrimSuffix(impl[strings.LastIndex(impl, ".")+1:], "catalog"))
	case store.IsHTTP(props["uri"]):
		return REST
	case scheme == "thrift":
		return "hive"
	case strings.Contains(scheme, "sql") || scheme == "jdbc":
		return "sql"
	case scheme != "":
		return REST
	}
	return Hadoop
}

// Children lists a namespace, or the top level for nil.
func (c *Catalog) Children(ctx context.Context, namespace []string) (Level, error) {
	level, err := c.backend.children(ctx, namespace)
	slices.Sort(level.Namespaces)
	slices.Sort(level.Tables)
	return Level{Namespaces: slices.Compact(level.Namespaces), Tables: slices.Compact(level.Tables)}, err
}

// Locate asks where a table is now.
func (c *Catalog) Locate(ctx context.Context, identifier []string) (Located, error) {
	for _, part := range identifier {
		if part == "" || part == "." || part == ".." {
			return Located{}, api.Errorf(api.OutsideTable, "%q cannot be part of a table's name", part).Try("Write it as namespace.table.")
		}
	}
	if len(identifier) < 2 && c.Type != Hadoop {
		return Located{}, api.Errorf(api.NotFound, "%s has no namespace", JoinName(identifier)).
			Try("Write it as namespace.table; `bergscope tables --catalog %s` lists the names.", c.Name)
	}
	return c.backend.locate(ctx, identifier)
}

// Iceberg returns iceberg-go's client of a REST catalog, to commit through. A
// Hadoop table is written at its location, and Glue is read-only.
func (c *Catalog) Iceberg(ctx context.Context) (catalog.Catalog, error) {
	if c.Type != REST {
		return nil, api.Errorf(api.Unsupported, "Bergscope does not write through a %s catalog", c.Type).
			Try("Use the catalog's Iceberg REST endpoint, or an engine such as Spark.")
	}
	return c.connectREST(ctx, nil)
}

func (c *Catalog) noSuchTable(identifier []string) *api.Error {
	return api.Errorf(api.NotFound, "the catalog %s has no table %s", c.Name, JoinName(identifier)).
		Try("`bergscope tables --catalog %s` lists its tables.", c.Name)
}

// Listers is how many namespaces it is fair to list at once.
const Listers = 8

package sources

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/catalogs"
	"github.com/bergscope/bergscope/server/storage"
)

// Set is the tables, warehouses and catalog that a server was given. It is
// safe for concurrent use.
type Set struct {
	allow  []string
	tables []*Place
	// trees are the catalog, then the warehouses.
	trees []tree

	places *memo[*Place]
	levels *memo[catalogs.Level]
	index  index
}

// tree is a source that holds tables.
type tree struct {
	// prefix starts its tables' names. The catalog, or an only source, has none.
	prefix string
	*catalogs.Catalog
}

// listingLife is how long a new table can stay unlisted.
const listingLife = 30 * time.Second

// New looks at each source, to tell tables from the folders that hold them.
func New(ctx context.Context, args []string, options Options) (*Set, error) {
	allow, err := absolutes(options.Allow)
	if err != nil {
		return nil, err
	}
	s := &Set{allow: allow, places: newMemo[*Place](), levels: newMemo[catalogs.Level]()}
	stores := storage.New(nil)
	taken := map[string]bool{}
	if options.Catalog != "" {
		catalog, err := catalogs.Open(options.Catalog)
		if err != nil {
			return nil, err
		}
		s.trees, stores = append(s.trees, tree{Catalog: catalog}), catalog.Stores
		top, err := s.level(ctx, s.trees[0], nil)
		// Someone who may not list a catalog may still open its tables by name.
		if err != nil && (api.CodeOf(err) != api.AccessDenied || !catalog.SignedIn()) {
			return nil, err
		}
		for _, name := range slices.Concat(top.Namespaces, top.Tables) {
			taken[name] = true
		}
	}
	found, err := parallel.Map(ctx, args, catalogs.Listers, func(ctx context.Context, arg string) (argument, error) {
		return classify(ctx, stores, arg)
	})
	if err != nil {
		return nil, err
	}
	for i, each := range found {
		if slices.Contains(found[:i], each) {
			continue
		}
		name := each.name()
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", each.name(), n)
		}
		taken[name] = true
		if each.shape != aWarehouse {
			s.tables = append(s.tables, at(name, each.location, each.shape == aFile, stores, allow))
			continue
		}
		if len(args) == 1 && options.Catalog == "" {
			name = ""
		}
		s.trees = append(s.trees, tree{prefix: name, Catalog: catalogs.Folder(stores, each.location)})
	}
	return s, nil
}

// Tables returns the tables that were named one by one.
func (s *Set) Tables() []api.SiteTable {
	tables := []api.SiteTable{}
	for _, place := range s.tables {
		tables = append(tables, api.SiteTable{Name: place.Name, Location: place.Target()})
	}
	return tables
}

// Browsable reports whether there is a catalog, warehouse or bucket.
func (s *Set) Browsable() bool { return len(s.trees) > 0 }

// Open opens the newest version of a table that [Set.Resolve] finds.
func (s *Set) Open(ctx context.Context, name string) (*Table, error) {
	place, err := s.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	return place.Open(ctx)
}

// Resolve finds a table by a name that the set lists, or by a location beneath
// a source. It asks the catalog afresh.
func (s *Set) Resolve(ctx context.Context, name string) (*Place, error) {
	s.places.forget(name)
	return s.Recall(ctx, name)
}

// Recall is [Set.Resolve] for a table that is being read: it reuses the
// catalog's answer while the credentials in it last.
func (s *Set) Recall(ctx context.Context, name string) (*Place, error) {
	return s.places.get(ctx, name, func(ctx context.Context) (*Place, time.Duration, error) {
		place, err := s.resolve(ctx, name)
		if err != nil {
			return nil, 0, err
		}
		return place, answerLife(place.Stores), nil
	})
}

func (s *Set) resolve(ctx context.Context, name string) (*Place, error) {
	for _, place := range s.tables {
		if place.Name == name {
			return place, nil
		}
	}
	if isLocation(name) {
		return s.resolveLocation(name)
	}
	for _, t := range slices.Backward(s.trees) {
		identifier, err := splitName(name, t.Catalog)
		if identifier, ok := t.within(identifier); ok && err == nil && len(identifier) > 0 {
			return inCatalog(ctx, name, t.Catalog, identifier, s.allow)
		}
	}
	return nil, api.Errorf(api.NotFound, "the server lists no table named %q", name).
		Try("Choose one on the start page, or add its location to the `bergscope serve` command.")
}

// within returns a full name's parts as the tree's catalog knows them.
func (t tree) within(parts []string) ([]string, bool) {
	if t.prefix == "" {
		return parts, true
	}
	if len(parts) == 0 || parts[0] != t.prefix {
		return nil, false
	}
	return parts[1:], true
}

func (s *Set) resolveLocation(name string) (*Place, error) {
	location, query := store.Literal(name)
	location, err := storage.Canonical(location)
	if err != nil {
		return nil, err
	}
	refusal := error(api.Errorf(api.OutsideTable, "this lies outside the sources that the server was given").In(location).
		Try("Add it to the `bergscope serve` command."))
	if query != "" {
		return nil, refusal // a presigned URL is the browser's to read
	}
	// The place keeps its source's scope, so it can reach nothing that the source cannot.
	beneath := func(scope *storage.Scope, stores *storage.Stores) *Place {
		place := at(location, location, source.NamesFile(location), stores, s.allow)
		place.Name, place.Storage = name, scope
		return place
	}
	for _, place := range s.tables {
		if location == place.Location && place.MetadataFile != "" {
			return place, nil
		}
		if storage.Holds(place.Location, location) && place.Storage.Check(location) == nil {
			return beneath(place.Storage, place.Stores), nil
		}
	}
	for _, t := range s.trees {
		if t.Type == catalogs.Hadoop && storage.Holds(t.Warehouse, location) {
			return beneath(t.Stores.Within(t.Warehouse).And(s.allow...), t.Stores), nil
		}
	}
	return nil, refusal
}

// Package sources turns what a user names into tables: a folder, a metadata
// file, a URL, a catalog's name for a table or a share link. It decides what
// may be read for each.
//
// [Open] and [Find] serve a user who may name anything. A [Set] serves the
// clients of `serve`, who reach only what lies beneath its sources.
package sources

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/share"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/catalogs"
	"github.com/bergscope/bergscope/server/storage"
)

// Options are the --catalog and --allow flags.
type Options struct {
	Catalog string
	Allow   []string
}

// Place is where a table lies, and the means to read it.
type Place struct {
	api.Resolved
	// Storage reaches the table's source and the allowed prefixes, and no more.
	Storage *storage.Scope
	// Stores has the table's credentials, for reaching a place that the user names.
	Stores *storage.Stores
	// Catalog is set when a REST catalog or Glue knows the current metadata
	// file, under Identifier. A Hadoop table is just its folder.
	Catalog    *catalogs.Catalog
	Identifier []string
	// Granted is set for a share link or presigned URL, and is then the only
	// way to the table's files.
	Granted store.Driver

	link    *share.Link
	renewal *renewal // nil unless the catalog gave storage settings
}

// Pin gives a request the snapshot of the share link that named the table,
// unless the request chooses its own.
func (p *Place) Pin(request api.Request) api.Request {
	if p.link == nil {
		return request
	}
	return p.link.Pin(request)
}

// Table is an opened table with its place.
type Table struct {
	*inspectcore.Table
	Place *Place
}

// Source returns the table as the core's packages take it.
func (t *Table) Source() *source.Table { return t.Table.Table }

// Open opens any form of TABLE.
func Open(ctx context.Context, table string, options Options) (*Table, error) {
	place, err := Find(ctx, table, options)
	if err != nil {
		return nil, err
	}
	return place.Open(ctx)
}

// Driver is the way to the table's files.
func (p *Place) Driver() store.Driver {
	switch {
	case p.Granted != nil:
		return p.Granted
	case p.renewal != nil:
		return renewing{p}
	}
	return p.Storage
}

// Open reads the table's metadata.
func (p *Place) Open(ctx context.Context) (*Table, error) {
	table, err := inspectcore.Open(ctx, p.Driver(), p.Target(), inspectcore.Options{Allow: p.Allow})
	if err != nil {
		return nil, err
	}
	return &Table{Table: table, Place: p}, nil
}

// Find says where any form of TABLE lies, without reading its metadata.
func Find(ctx context.Context, table string, options Options) (*Place, error) {
	if table == "" {
		return nil, api.Errorf(api.Invalid, "no table was named").Try("Give a table's folder, metadata file or URL.")
	}
	allow, err := absolutes(options.Allow)
	if err != nil {
		return nil, err
	}
	stores := storage.New(nil)
	if share.IsLink(table) {
		return shared(ctx, table, stores)
	}
	if options.Catalog != "" {
		catalog, err := catalogs.Open(options.Catalog)
		if err != nil {
			return nil, err
		}
		if !isLocation(table) {
			identifier, err := splitName(table, catalog)
			if err != nil {
				return nil, err
			}
			return inCatalog(ctx, table, catalog, identifier, allow)
		}
		stores = catalog.Stores
	}
	location, err := storage.Absolute(table)
	if err != nil {
		return nil, err
	}
	if looksLikeName(table) {
		return nil, api.Errorf(api.NotFound, "there is no such folder or file").In(location).
			Try("Check the path. If %s is a name in a catalog, add --catalog.", table)
	}
	if _, query := store.Literal(table); query != "" {
		driver, location := remote.Lone(stores.Fetcher(), table)
		return granted(location, nil, driver, stores, nil), nil
	}
	place := at(table, location, source.NamesFile(location), stores, allow)
	// The user's own command may read what lies beside a file of any name.
	if dir, _ := store.Split(location); place.MetadataFile != "" || inMetadataFolder(location) {
		place.Storage = place.Storage.And(tableFolder(dir))
	}
	place.Storage = place.Storage.And(tableFolder(location))
	return place, nil
}

func shared(ctx context.Context, text string, stores *storage.Stores) (*Place, error) {
	link, err := share.ParseLink(text)
	if err != nil {
		return nil, err
	}
	grant, err := link.Load(ctx, stores.Fetcher())
	if err != nil {
		return nil, err
	}
	return granted(grant.MetadataFile, grant.Allow, grant.Driver(stores.Fetcher()), stores, &link), nil
}

// granted returns a place whose paths come from someone else, so the user's own
// credentials and disk reach none of them.
func granted(metadataFile string, allow []string, driver store.Driver, stores *storage.Stores, link *share.Link) *Place {
	place := at(metadataFile, metadataFile, true, stores, allow)
	place.Storage, place.Granted, place.link = stores.Within(), driver, link
	return place
}

// at returns the place of a table's folder or metadata file. A file that lies
// loose, as among downloads, does not open up its folder.
func at(name, location string, isFile bool, stores *storage.Stores, allow []string) *Place {
	place := &Place{Name: name, Location: location, Allow: allow, Stores: stores}
	reach := location
	if isFile {
		dir, _ := store.Split(location)
		place.Location, place.MetadataFile = tableFolder(dir), location
		if inMetadataFolder(location) {
			reach = place.Location
		}
	}
	place.Storage = stores.Within(reach).And(allow...)
	return place
}

func inCatalog(ctx context.Context, name string, catalog *catalogs.Catalog, identifier, allow []string) (*Place, error) {
	located, err := catalog.Locate(ctx, identifier)
	if err != nil {
		return nil, err
	}
	location, err := storage.Canonical(located.Location)
	if err != nil {
		return nil, err
	}
	if catalog.Type == catalogs.Hadoop {
		// The scope is the warehouse's: rooted at the table, it would follow a link put in the table's place.
		place := at(name, location, false, located.Stores, allow)
		place.Storage = located.Stores.Within(catalog.Warehouse).And(allow...)
		return place, nil
	}
	place := at(name, location, true, located.Stores, slices.Concat(allow, located.Granted))
	place.Catalog, place.CatalogArg, place.Identifier = catalog, catalog.Name, identifier
	if located.Stores != catalog.Stores {
		place.renewal = &renewal{}
		place.renewal.use(located.Stores)
	}
	return place, nil
}

// splitName also takes a path within a warehouse.
func splitName(name string, catalog *catalogs.Catalog) ([]string, error) {
	if catalog.Type == catalogs.Hadoop && strings.Contains(name, "/") && !strings.ContainsAny(name, "`\"") {
		return strings.Split(strings.TrimRight(name, "/"), "/"), nil
	}
	return catalogs.SplitName(name)
}

// looksLikeName reports a namespace.table that is no path on disk.
func looksLikeName(table string) bool {
	if !strings.Contains(table, ".") || strings.ContainsAny(table, `/\`) || source.NamesFile(table) {
		return false
	}
	_, err := os.Lstat(table)
	return errors.Is(err, fs.ErrNotExist)
}

func isLocation(name string) bool { return storage.IsURL(name) || storage.IsLocal(name) }

func inMetadataFolder(file string) bool {
	dir, _ := store.Split(file)
	return tableFolder(dir) != dir
}

// tableFolder steps out of a folder named metadata.
func tableFolder(dir string) string {
	if parent, name := store.Split(dir); name == "metadata" && parent != "" {
		return parent
	}
	return dir
}

func absolutes(typed []string) ([]string, error) {
	var locations []string
	for _, each := range typed {
		if each == "" {
			return nil, api.Errorf(api.Invalid, "--allow needs a folder or URL")
		}
		location, err := storage.Absolute(each)
		if err != nil {
			return nil, err
		}
		locations = append(locations, location)
	}
	return locations, nil
}

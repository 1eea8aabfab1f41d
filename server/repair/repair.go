// Package repair connects the tables that package sources finds to the writes
// of package tableops, for the commands and for the page's Roll back button.
package repair

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/catalogs"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/tableops"
)

// Find opens any form of TABLE for writing, or says why it cannot be written.
// A refusal contacts nobody that it need not.
func Find(ctx context.Context, table string, options sources.Options) (*tableops.Table, *sources.Place, error) {
	if store.IsHTTP(table) {
		return nil, nil, tableops.RefuseRemote(table)
	}
	if options.Catalog != "" {
		if catalog, err := catalogs.Open(options.Catalog); err == nil && catalog.Type == catalogs.Glue {
			return nil, nil, tableops.RefuseGlue(table)
		}
	}
	place, err := sources.Find(ctx, table, options)
	if err != nil {
		return nil, nil, err
	}
	opened, err := open(ctx, place)
	return opened, place, err
}

func open(ctx context.Context, place *sources.Place) (*tableops.Table, error) {
	options := tableops.Options{Allow: place.Allow, Storage: func(ctx context.Context) (tableops.Storage, error) { return place.Renewed(ctx), nil }}
	switch {
	case place.Catalog == nil:
		return tableops.OpenFolder(ctx, place.Target(), options)
	case place.Catalog.Type == catalogs.Glue:
		return nil, tableops.RefuseGlue(place.Name)
	}
	catalog, err := place.Catalog.Iceberg(ctx)
	if err != nil {
		return nil, err
	}
	return tableops.OpenCatalog(ctx, catalog, place.Identifier, options)
}

// SnapshotID reads a snapshot id as typed.
func SnapshotID(text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0, api.Errorf(api.Invalid, "%q is not a snapshot id", text).Try("Give the whole number, as bergscope log lists it.")
	}
	return id, nil
}

// Rollback answers the page's Roll back button.
func Rollback(ctx context.Context, set *sources.Set, request api.RollbackRequest) (reply api.RollbackReply, err error) {
	id, err := SnapshotID(request.Snapshot)
	if err != nil {
		return reply, err
	}
	expected := tableops.NoSnapshot
	if request.ExpectCurrent != "" {
		if expected, err = SnapshotID(request.ExpectCurrent); err != nil {
			return reply, err
		}
	}
	place, err := set.Resolve(ctx, request.Table)
	if err != nil {
		return reply, err
	}
	table, err := open(ctx, place)
	if err != nil {
		return reply, withoutCatalogText(err)
	}
	result, err := table.Rollback(ctx, id, tableops.RollbackOptions{ExpectCurrent: &expected})
	return api.RollbackReply{Changed: result.Changed}, withoutCatalogText(err)
}

// withoutCatalogText keeps a catalog's own words, which may repeat its token, from the browser.
func withoutCatalogText(err error) error {
	if !errors.Is(err, rest.ErrRESTError) {
		return err
	}
	fault := *api.AsError(err)
	fault.Cause, _, _ = strings.Cut(fault.Cause, ": ")
	fault.Next += " bergscope rollback, in a terminal, shows the catalog's own message."
	return &fault
}

package sources

import (
	"context"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/catalogs"
	"github.com/bergscope/bergscope/server/storage"
)

type shape int

const (
	aFolder shape = iota // a table's
	aFile
	aWarehouse
)

// argument is one source that was given to serve or tables.
type argument struct {
	location string
	shape    shape
}

func (s argument) name() string {
	location := s.location
	if s.shape == aFile && inMetadataFolder(location) {
		dir, _ := store.Split(location)
		location = tableFolder(dir)
	}
	if name := location[strings.LastIndex(location, "/")+1:]; name != "" {
		return name
	}
	return "root"
}

func classify(ctx context.Context, stores *storage.Stores, arg string) (argument, error) {
	location, err := storage.Absolute(arg)
	if err != nil {
		return argument{}, err
	}
	if literal, query := store.Literal(arg); query != "" || store.IsHTTP(arg) && strings.Contains(arg, "#") || arg == "" {
		return argument{}, api.Errorf(api.Invalid, "a source must be a folder, a metadata file or a plain URL").In(literal).
			Try("A share link or presigned URL opens in the browser as it is.")
	}
	scope := stores.Within(location)
	exists := func(file string) error {
		_, err := store.Retry(ctx, func() (store.Chunk, error) { return scope.Read(ctx, file, 0, 1) })
		return err
	}
	if source.NamesFile(location) {
		return argument{location, aFile}, exists(location)
	}
	if store.IsHTTP(location) {
		_, err := at(arg, location, false, stores, nil).Open(ctx)
		if e := api.AsError(err); e != nil && e.Code == api.NotFound {
			err = e.Try("%s A REST catalog's URL goes after --catalog.", e.Next)
		}
		return argument{location, aFolder}, err
	}
	isTable, err := catalogs.IsTable(ctx, scope, location)
	if isTable || api.CodeOf(err) == api.AccessDenied && exists(store.Join(location, "metadata/version-hint.text")) == nil {
		return argument{location, aFolder}, nil
	} else if err != nil {
		return argument{}, err
	}
	entries, err := store.Retry(ctx, func() ([]store.Entry, error) { return scope.List(ctx, location) })
	root, dir := store.SplitRoot(location)
	switch {
	case len(entries) == 0 && dir != "" && exists(location) == nil:
		_, err := at(arg, location, true, stores, nil).Open(ctx) // its name does not say that it is metadata
		return argument{location, aFile}, err
	case err != nil:
		return argument{}, err
	case slices.ContainsFunc(entries, source.MarksOtherFormat), len(entries) == 0 && root != "" && dir != "":
		_, err := at(arg, location, false, stores, nil).Open(ctx) // for the reason
		return argument{location, aFolder}, err
	case slices.ContainsFunc(entries, func(e store.Entry) bool { return strings.Contains(e.Name, ".metadata.json") }) &&
		!slices.ContainsFunc(entries, func(e store.Entry) bool { return e.Dir }):
		return argument{tableFolder(location), aFolder}, nil
	}
	return argument{location, aWarehouse}, nil
}

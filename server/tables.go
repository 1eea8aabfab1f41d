package server

import (
	"net/http"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/sources"
)

func (s *Server) site(_ *http.Request, set *sources.Set) (any, error) {
	return api.Site{
		Server: true, Tables: set.Tables(), Browse: set.Browsable(),
		Page: s.options.Page, Writes: s.options.Rollback != nil,
	}, nil
}

func resolve(r *http.Request, set *sources.Set) (any, error) {
	place, err := set.Resolve(r.Context(), r.FormValue("table"))
	if err != nil {
		return nil, err
	}
	return place.Resolved, nil
}

func list(r *http.Request, set *sources.Set) (any, error) {
	place, err := set.Recall(r.Context(), r.FormValue("table"))
	if err != nil {
		return nil, err
	}
	entries, err := place.Storage.List(r.Context(), r.FormValue("dir"))
	listing := api.Listing{Files: []string{}, Dirs: []string{}}
	for _, entry := range entries {
		if entry.Dir {
			listing.Dirs = append(listing.Dirs, entry.Name)
		} else {
			listing.Files = append(listing.Files, entry.Name)
		}
	}
	return listing, err
}

func browse(r *http.Request, set *sources.Set) (any, error) {
	return set.Browse(r.Context(), r.FormValue("in"))
}

func search(r *http.Request, set *sources.Set) (any, error) {
	const longestQuery = 1000
	query := r.FormValue("q")
	if len(query) > longestQuery {
		return nil, api.Errorf(api.TooLarge, "the search is longer than %d characters", longestQuery).Try("Shorten it.")
	}
	return set.Search(r.Context(), query), nil
}

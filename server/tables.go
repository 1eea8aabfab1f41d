package server

import (
	"cmp"
	"net/http"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/sharing"
)

func (s *Server) site(*http.Request) (any, error) {
	return api.Site{
		Server: true, Tables: s.options.Sources.Tables(), Browse: s.options.Sources.Browsable(),
		Page: s.options.Page, Writes: s.options.Rollback != nil,
	}, nil
}

func (s *Server) resolve(r *http.Request) (any, error) {
	place, err := s.options.Sources.Resolve(r.Context(), r.FormValue("table"))
	if err != nil {
		return nil, err
	}
	return place.Resolved, nil
}

func (s *Server) list(r *http.Request) (any, error) {
	place, err := s.options.Sources.Recall(r.Context(), r.FormValue("table"))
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

func (s *Server) browse(r *http.Request) (any, error) {
	return s.options.Sources.Browse(r.Context(), r.FormValue("in"))
}

func (s *Server) search(r *http.Request) (any, error) {
	const longestQuery = 1000
	query := r.FormValue("q")
	if len(query) > longestQuery {
		return nil, api.Errorf(api.TooLarge, "the search is longer than %d characters", longestQuery).Try("Shorten it.")
	}
	return s.options.Sources.Search(r.Context(), query), nil
}

func (s *Server) share(r *http.Request, request api.ShareRequest) (any, error) {
	view, err := api.ParseLink(request.Fragment)
	if err != nil {
		return nil, err
	}
	table, err := s.options.Sources.Open(r.Context(), view.Table)
	if err != nil {
		return nil, err
	}
	return sharing.Make(r.Context(), table, sharing.Options{
		View: view, Page: cmp.Or(request.Page, s.options.Page), Expires: request.Expires,
		WithRows: request.WithRows, AllSnapshots: request.AllSnapshots,
	})
}

func (s *Server) rollback(r *http.Request) (any, error) {
	if s.options.Rollback == nil {
		return nil, api.Errorf(api.AccessDenied, "this server is read-only").Try("Start it with --allow-writes, or use `bergscope rollback`.")
	}
	return posted(func(r *http.Request, request api.RollbackRequest) (any, error) {
		return s.options.Rollback(r.Context(), s.options.Sources, request)
	})(r)
}

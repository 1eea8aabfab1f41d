package server

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/storage"
)

// sign gives each path a URL on its store, or failing that on this server.
func (s *Server) sign(r *http.Request, request api.SignRequest) (any, error) {
	if len(request.Paths) > api.MaxSignPaths {
		return nil, api.Errorf(api.TooLarge, "a request may name at most %d paths", api.MaxSignPaths).Try("Send them in several requests.")
	}
	place, err := s.options.Sources.Recall(r.Context(), request.Table)
	if err != nil {
		return nil, err
	}
	reply := api.SignReply{Files: make([]api.SignedFile, len(request.Paths))}
	var remote []string
	var remoteAt []int
	for i, path := range request.Paths {
		if err := place.Storage.Check(path); err != nil {
			reply.Files[i].Error = api.AsError(err)
		} else if !storage.IsLocal(path) {
			remote, remoteAt = append(remote, path), append(remoteAt, i)
		}
	}
	expires := time.Now().Add(s.options.URLLife)
	if len(remote) > 0 && request.Stream {
		reply.Streamed = api.CORSAdvice(remote[0], cmp.Or(r.Header.Get("Origin"), s.origin(r)))
	} else if len(remote) > 0 {
		signed, err := place.Storage.Sign(r.Context(), remote, s.options.URLLife)
		switch {
		case api.CodeOf(err) == api.Unsupported:
			reply.Streamed = api.AsError(err).In("")
		case err != nil:
			return nil, err
		case strings.HasPrefix(signed.URLs[0], "http:") && strings.HasPrefix(s.origin(r), "https:"):
			reply.Streamed = api.Errorf(api.Blocked, "a page on https may not fetch from a store on plain http").
				Try("Give the store an https endpoint.")
		default:
			expires = signed.Expires
			for n, i := range remoteAt {
				reply.Files[i].URL = signed.URLs[n]
			}
		}
	}
	for i, file := range reply.Files {
		if file.URL == "" && file.Error == nil {
			reply.Files[i].URL = s.fileURL(request.Table, request.Paths[i], expires)
		}
	}
	reply.ValidMs = time.Until(expires).Milliseconds()
	return reply, nil
}

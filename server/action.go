package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// action answers one request that has passed the guards. Its reply or its error
// is sent as JSON.
type action func(*http.Request) (reply any, err error)

// posted returns the action of a request whose body is a T.
func posted[T any](answer func(*http.Request, T) (any, error)) action {
	return func(r *http.Request) (any, error) {
		var request T
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			return nil, api.Errorf(api.Invalid, "the request is malformed: %w", err)
		}
		return answer(r, request)
	}
}

// handle mounts an action behind the session cookie, within the limits.
func (s *Server) handle(pattern string, act action) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if !s.signedIn(r) {
			writeJSON(w, http.StatusUnauthorized, errNotSignedIn())
			return
		}
		reply, err := s.run(w, r, act)
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, reply)
	})
}

func (s *Server) run(w http.ResponseWriter, r *http.Request, act action) (reply any, err error) {
	defer parallel.Recover(&err)
	if r.ContentLength > maxBody { // it need not wait its turn to be told
		return nil, errBodyTooLarge()
	}
	ctx, cancel := context.WithTimeout(r.Context(), actionLimit)
	defer cancel()
	leave, err := s.actions.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	if r.Method == http.MethodPost {
		if err := readBody(w, r); err != nil {
			return nil, err
		}
	}
	return act(r.WithContext(ctx))
}

func writeJSON(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	encoder := json.NewEncoder(watched(w))
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // the client has gone
}

func writeError(w http.ResponseWriter, err error) {
	e := api.AsError(err)
	if errors.Is(err, context.DeadlineExceeded) {
		e = api.Errorf(api.Unavailable, "the server gave up waiting").Try("Try again.")
	}
	if pause := store.Pause(err); pause > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(pause.Seconds()+0.5)))
	}
	writeJSON(w, statusOf(e.Code), e)
}

func statusOf(code api.Code) int {
	switch code {
	case api.Invalid, api.BadArgument, api.Canceled:
		return http.StatusBadRequest
	case api.NotFound:
		return http.StatusNotFound
	case api.OutsideTable, api.NotGranted, api.AccessDenied, api.NoCredentials, api.Expired:
		return http.StatusForbidden
	case api.Conflict:
		return http.StatusConflict
	case api.TooLarge:
		return http.StatusRequestEntityTooLarge
	case api.Unavailable:
		return http.StatusServiceUnavailable
	case api.Internal:
		return http.StatusInternalServerError
	default:
		return http.StatusUnprocessableEntity
	}
}

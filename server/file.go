package server

import (
	"crypto/hmac"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// fileURL is a presigned URL on this server, relative to the page.
func (s *Server) fileURL(table, path string, expires time.Time) string {
	until := strconv.FormatInt(expires.UnixMilli(), 10)
	query := url.Values{"table": {table}, "path": {path}, "until": {until}, "signature": {mac(s.fileKey, table, path, until)}}
	return api.FilePath + "?" + query.Encode()
}

// file streams one range of a file, holding little of it at a time.
func (s *Server) file(w http.ResponseWriter, r *http.Request) {
	if err := s.stream(w, r); err != nil {
		writeError(w, err)
	}
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	table, path, until := query.Get("table"), query.Get("path"), query.Get("until")
	if !hmac.Equal([]byte(query.Get("signature")), []byte(mac(s.fileKey, table, path, until))) {
		return api.Errorf(api.AccessDenied, "this server did not sign the URL").Try("Reload the page.")
	}
	if ms, err := strconv.ParseInt(until, 10, 64); err != nil || time.Now().UnixMilli() > ms {
		return api.Errorf(api.Expired, "the URL has expired").Try("Reload the page.")
	}
	leave, err := s.files.enter(r.Context())
	if err != nil {
		return err
	}
	defer leave()
	place, err := s.options.Sources.Recall(r.Context(), table)
	if err != nil {
		return err
	}
	offset, length, ranged := parseRange(r.Header.Get("Range"))
	object, err := place.Storage.Open(r.Context(), path, offset, length)
	if err != nil {
		return err
	}
	defer object.Close()

	header := w.Header()
	// A table's file is never a page of this origin, whatever it holds.
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", "attachment")
	header.Set("Cache-Control", "no-store")
	header.Set("Accept-Ranges", "bytes")
	rest := object.Size - offset
	if length >= 0 {
		rest = min(rest, length)
	}
	status := http.StatusOK
	switch {
	case ranged && object.Size < 0:
		status = http.StatusPartialContent
	case ranged && rest <= 0:
		header.Set("Content-Range", fmt.Sprintf("bytes */%d", object.Size))
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
		return nil
	case ranged:
		header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", offset, offset+rest-1, object.Size))
		status = http.StatusPartialContent
	}
	if object.Size >= 0 {
		header.Set("Content-Length", strconv.FormatInt(rest, 10))
	}
	w.WriteHeader(status)
	if r.Method == http.MethodHead {
		return nil
	}
	if _, err := io.Copy(watched(w), object); err != nil {
		// The status is settled, so only a reply that breaks off can tell the client.
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	return nil
}

// parseRange reads "bytes=A-B" and "bytes=A-", which are all that the engine
// sends. HTTP lets a server answer any other range with the whole file.
func parseRange(header string) (offset, length int64, ok bool) {
	span, isBytes := strings.CutPrefix(header, "bytes=")
	from, to, isSpan := strings.Cut(span, "-")
	first, err := strconv.ParseUint(from, 10, 62)
	if !isBytes || !isSpan || err != nil {
		return 0, -1, false
	}
	if to == "" {
		return int64(first), -1, true
	}
	last, err := strconv.ParseUint(to, 10, 62)
	if err != nil || last < first {
		return 0, -1, false
	}
	return int64(first), int64(last-first) + 1, true
}

package remote

import (
	"context"
	"encoding/json"
	"net/url"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Host is the site that the page came from: `bergscope serve` or a static export.
type Host struct {
	Fetch Fetcher
	Base  *url.URL // the page's folder
}

// Site asks what the host is.
func (h Host) Site(ctx context.Context) (api.Site, error) {
	return askHost[api.Site](ctx, h, api.SitePath, nil)
}

// Resolve asks the server where a table lies.
func (h Host) Resolve(ctx context.Context, table string) (api.Resolved, error) {
	return askHost[api.Resolved](ctx, h, api.ResolvePath+"?"+url.Values{"table": {table}}.Encode(), nil)
}

func askHost[T any](ctx context.Context, h Host, path string, body []byte) (T, error) {
	var document T
	response, err := h.Fetch(ctx, Request{URL: h.Base.String() + path, Body: body, Slow: true})
	if api.CodeOf(err) == api.Unavailable {
		err = api.Errorf(api.Unavailable, "the page's server does not answer").Try("Check that bergscope serve is still running.")
	}
	if err == nil {
		err = api.DecodeServerReply(response.Status, response.Body, &document)
	}
	return document, err
}

// ServedDriver reads a table by URLs that the server signs. Where the browser
// cannot read the store, it has the server carry the bytes.
type ServedDriver struct {
	*SignedDriver
	host     Host
	table    string
	streamed atomic.Pointer[api.Error]
}

// Table returns the driver of a table, given its [api.Resolved] name.
func (h Host) Table(name string) *ServedDriver {
	d := &ServedDriver{host: h, table: name}
	d.SignedDriver = Signed(h.Fetch, d.signer(false))
	d.fallback = newSignatures(d.signer(true))
	return d
}

func (d *ServedDriver) signer(stream bool) Signer {
	return func(ctx context.Context, paths []string) (api.SignReply, error) {
		body, _ := json.Marshal(api.SignRequest{Table: d.table, Paths: paths, Stream: stream}) // a plain struct
		reply, err := askHost[api.SignReply](ctx, d.host, api.SignPath, body)
		if reply.Streamed != nil && (!stream || d.blocked.Load() != nil) {
			d.streamed.Store(reply.Streamed)
		}
		for i, file := range reply.Files {
			if file.Error == nil && !store.IsHTTP(file.URL) {
				reply.Files[i].URL = d.host.Base.String() + file.URL
			}
		}
		return reply, err
	}
}

// Streamed returns why the server carries the store's bytes, or nil if it does not.
func (d *ServedDriver) Streamed() *api.Error { return d.streamed.Load() }

// List implements [store.Lister].
func (d *ServedDriver) List(ctx context.Context, dir string) ([]store.Entry, error) {
	query := url.Values{"table": {d.table}, "dir": {dir}}.Encode()
	listing, err := askHost[api.Listing](ctx, d.host, api.ListPath+"?"+query, nil)
	return Entries(listing), err
}

// Entries returns a listing as a driver gives it.
func Entries(listing api.Listing) []store.Entry {
	var entries []store.Entry
	for _, name := range listing.Dirs {
		entries = append(entries, store.Entry{Name: name, Dir: true})
	}
	for _, name := range listing.Files {
		entries = append(entries, store.Entry{Name: name})
	}
	return entries
}

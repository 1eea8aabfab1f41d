package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// Scope is a store.Driver and store.Lister that reaches only what lies at or
// beneath its prefixes. Anything else is api.OutsideTable.
type Scope struct {
	stores   *Stores
	prefixes []address
}

// Within returns a scope over the given absolute locations.
func (s *Stores) Within(prefixes ...string) *Scope {
	return (&Scope{stores: s}).And(prefixes...)
}

// And returns a scope that also reaches the given locations. A malformed one
// grants nothing, and its fault shows when it is read.
func (s *Scope) And(prefixes ...string) *Scope {
	wider := &Scope{stores: s.stores, prefixes: append([]address(nil), s.prefixes...)}
	for _, prefix := range prefixes {
		if a, err := parse(prefix); err == nil {
			wider.prefixes = append(wider.prefixes, a)
		}
	}
	return wider
}

// Check returns the reason why the scope refuses location, if it does.
func (s *Scope) Check(location string) error {
	_, err := s.admit(location)
	return err
}

func (s *Scope) admit(location string) (address, error) {
	a, err := parse(location)
	if err != nil {
		return a, err
	}
	for _, prefix := range s.prefixes {
		if prefix.holds(a) {
			return a, nil
		}
	}
	return a, api.Errorf(api.OutsideTable, "this lies outside the sources that Bergscope was given").In(location).
		Try("If it belongs to the table, add --allow %s.", location[:max(strings.LastIndex(location, "/"), 1)])
}

func (s *Scope) reach(ctx context.Context, location string) (bucket, address, error) {
	a, err := s.admit(location)
	if err != nil {
		return nil, a, err
	}
	if a.kind == onDisk {
		return disk{s.prefixes}, a, nil
	}
	b, err := s.stores.bucket(ctx, s.stores.keyOf(a, location))
	return b, a, diagnose(ctx, a, location, err)
}

// Using returns a scope of the same reach, with other credentials.
func (s *Scope) Using(stores *Stores) *Scope { return &Scope{stores: stores, prefixes: s.prefixes} }

// Open streams length bytes from offset, or all the rest if length is
// negative. A range that passes the object's end is cut short.
func (s *Scope) Open(ctx context.Context, location string, offset, length int64) (*Object, error) {
	object, err := s.open(ctx, location, offset, length)
	if err != nil || !object.whole {
		return object, err
	}
	if _, err := io.CopyN(io.Discard, object, offset); err != nil && !errors.Is(err, io.EOF) {
		_ = object.Close()
		return nil, err
	}
	if length >= 0 {
		object.ReadCloser = readCloser{io.LimitReader(object.ReadCloser, length), object.ReadCloser}
	}
	return object, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// open may give the whole object for a range.
func (s *Scope) open(ctx context.Context, location string, offset, length int64) (*Object, error) {
	if offset < 0 {
		return nil, api.Errorf(api.Invalid, "cannot read at offset %d", offset).In(location)
	}
	b, a, err := s.reach(ctx, location)
	if err != nil {
		return nil, err
	}
	explain := func(err error) error { return diagnose(ctx, a, location, err) }
	if length != 0 {
		object, err := b.open(ctx, a.key, offset, length)
		if err == nil {
			object.ReadCloser = explained{object.ReadCloser, explain}
			object.whole = object.whole && (offset > 0 || length > 0)
			return object, nil
		}
		if replyOf(err).status != http.StatusRequestedRangeNotSatisfiable {
			return nil, explain(err)
		}
	}
	// Nothing is to be read, but the caller still needs the size.
	first, err := b.open(ctx, a.key, 0, 1)
	if replyOf(err).status == http.StatusRequestedRangeNotSatisfiable {
		return &Object{ReadCloser: http.NoBody}, nil
	} else if err != nil {
		return nil, explain(err)
	}
	_ = first.Close()
	return &Object{ReadCloser: http.NoBody, Size: first.Size}, nil
}

// explained diagnoses a body's read errors.
type explained struct {
	io.ReadCloser
	explain func(error) error
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		err = e.explain(err)
	}
	return n, err
}

// Read implements store.Driver.
func (s *Scope) Read(ctx context.Context, location string, offset, length int64) (store.Chunk, error) {
	if store.IsHTTP(location) && offset >= 0 {
		// A web host's reply is in memory already.
		b, a, err := s.reach(ctx, location)
		if host, ok := b.(*webHost); ok && err == nil {
			return host.read(ctx, a.key, offset, length)
		}
	}
	object, err := s.open(ctx, location, offset, length)
	if err != nil {
		return store.Chunk{}, err
	}
	defer object.Close()
	expected := max(object.Size-offset, 0)
	if object.whole {
		expected = object.Size
	} else if length >= 0 {
		expected = min(expected, length)
	}
	data, err := httpfetch.ReadAll(object, expected)
	switch {
	case api.CodeOf(err) == api.TooLarge:
		return store.Chunk{}, store.TooLargeToRead(location)
	case err != nil:
		return store.Chunk{}, err
	case object.Size >= 0 && int64(len(data)) != expected:
		return store.Chunk{}, api.Errorf(api.Unavailable, "the store sent %d bytes instead of %d", len(data), expected).In(location).
			Try("Try again.")
	}
	return store.Chunk{Data: data, Size: object.Size, Whole: object.whole}, nil
}

// Entries yields what lies directly in dir, fetching pages as they are needed.
// A folder that does not exist is empty or api.NotFound.
func (s *Scope) Entries(ctx context.Context, dir string, pageSize int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		b, a, err := s.reach(ctx, dir)
		if err != nil {
			yield(store.Entry{}, err)
			return
		}
		prefix := a.key
		if prefix != "" && !strings.HasSuffix(prefix, "/") {
			prefix += "/"
		}
		for entry, err := range b.entries(ctx, prefix, pageSize) {
			if err != nil {
				yield(entry, diagnose(ctx, a, dir, err))
				return
			}
			// An empty name is the marker object of the folder itself.
			if entry.Name != "" && !yield(entry, nil) {
				return
			}
		}
	}
}

// largestPage is the most entries that S3 and GCS list at once.
const largestPage = 1000

// List implements store.Lister.
func (s *Scope) List(ctx context.Context, dir string) ([]store.Entry, error) {
	var entries []store.Entry
	for entry, err := range s.Entries(ctx, dir, largestPage) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Upload writes a new object. One that exists already is api.Conflict.
func (s *Scope) Upload(ctx context.Context, location string, data []byte) error {
	b, a, err := s.reach(ctx, location)
	if err != nil {
		return err
	}
	err = b.create(ctx, a.key, data)
	if status := replyOf(err).status; status == http.StatusPreconditionFailed || status == http.StatusConflict || errors.Is(err, fs.ErrExist) {
		return api.Errorf(api.Conflict, "the file exists already").In(location).Try("Choose another name.")
	}
	err = diagnose(ctx, a, location, err)
	if e, ok := errors.AsType[*api.Error](err); ok && e.Code == api.AccessDenied {
		return e.Try("Check that these credentials may write there.")
	}
	return err
}

// Delete removes an object.
func (s *Scope) Delete(ctx context.Context, location string) error {
	b, a, err := s.reach(ctx, location)
	if err != nil {
		return err
	}
	return diagnose(ctx, a, location, b.remove(ctx, a.key))
}

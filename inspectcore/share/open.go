package share

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Link is a page link with the address of its page.
type Link struct {
	api.Link
	Page *url.URL
}

// IsLink reports whether text is a whole share link, though perhaps a damaged one.
func IsLink(text string) bool {
	_, fragment, _ := strings.Cut(text, "#")
	return store.IsHTTP(text) && strings.Contains("&"+fragment, "&share=")
}

// ParseLink reads a whole share link.
func ParseLink(text string) (Link, error) {
	address, fragment, _ := strings.Cut(text, "#")
	link, err := api.ParseLink(fragment)
	if err != nil {
		return Link{}, err
	}
	page, err := url.Parse(address)
	if err != nil || link.Share == "" {
		return Link{}, damaged()
	}
	return Link{link, page}, nil
}

// Pin returns the request with the link's snapshot and schema, if it reads a
// snapshot and chooses none itself.
func (l Link) Pin(request api.Request) api.Request {
	reads := request.Op == api.OpRows || request.Op == api.OpCheck && !request.AllSnapshots ||
		request.Op == api.OpScan && HasSnapshots(request.Name)
	if reads && !request.Travels() {
		request.Snapshot = l.Snapshot
		if request.Schema == "" {
			request.Schema = l.Schema
		}
	}
	return request
}

// HasSnapshots reports whether a metadata table is read at a snapshot.
func HasSnapshots(metadataTable string) bool {
	return !slices.Contains(api.MetadataTables(), api.MetadataTable{Name: strings.ToLower(metadataTable), Travels: false})
}

// Load returns the link's grant, fetching its share file if it has one. A
// grant whose time has passed is api.Expired.
func (l Link) Load(ctx context.Context, fetch remote.Fetcher) (grant Grant, err error) {
	if isPacked(l.Share) {
		grant, err = Unpack(l.Share)
	} else {
		grant, err = l.loadFile(ctx, fetch)
	}
	if err == nil && time.Now().After(grant.Expires) {
		return Grant{}, expired(grant.Expires)
	}
	return grant, err
}

func (l Link) loadFile(ctx context.Context, fetch remote.Fetcher) (Grant, error) {
	address, err := l.Page.Parse(l.Share)
	if err != nil || !store.IsHTTP(address.String()) {
		return Grant{}, damaged()
	}
	name, _ := store.Literal(address.String())
	expires, _ := remote.Expiry(address.String())
	driver := remote.Granted{
		Fetch: fetch, Expires: expires, Expired: expired(expires),
		URL: func(string) (string, error) { return address.String(), nil },
	}
	file := store.New(driver).File(name, 0)
	file.Missing = api.Errorf(api.NotFound, "this link's share file is not there").
		Try("Ask whoever made the link to place the file at this address, or for a new link.")
	content, err := file.ReadFresh(ctx)
	if err != nil {
		return Grant{}, err
	}
	grant, err := ParseFile(content)
	return grant, api.Damaged(name, "share file", err)
}

func expired(at time.Time) *api.Error {
	cause := "this link has expired"
	if !at.IsZero() && at.Before(time.Now()) {
		cause += ": it ended at " + api.Time(at.UnixMilli())
	}
	return api.Errorf(api.Expired, "%s", cause).Try("Ask whoever sent it for a new one.")
}

// Driver reads the granted files, and says of any other what is missing.
func (g Grant) Driver(fetch remote.Fetcher) store.Driver {
	return remote.Granted{Fetch: fetch, Expires: g.Expires, Expired: expired(g.Expires), URL: func(path string) (string, error) {
		if address := g.URLs[path]; store.IsHTTP(address) {
			return address, nil
		}
		return "", g.missing(path).In(path)
	}}
}

func (g Grant) missing(path string) *api.Error {
	metadataDir, _ := store.Split(g.MetadataFile)
	_, isMetadata := store.Under(path, metadataDir)
	switch {
	case isMetadata && !strings.HasSuffix(path, ".avro"):
		return api.Errorf(api.NotGranted, "this link grants no statistics files or earlier metadata files, and this view needs one").
			Try("Open the table with bergscope serve.")
	case isMetadata:
		return api.Errorf(api.NotGranted, "this link grants the manifests of snapshot %s only, and this view needs those of another", g.Snapshot).
			Try("Go back to that snapshot, or ask for a link made with --all-snapshots.")
	case !g.WithRows:
		return api.Errorf(api.NotGranted, "this link grants the table's metadata only, and this view needs its data files").
			Try("Ask for a link made with --with-rows.")
	}
	return api.Errorf(api.NotGranted, "this link grants the data files of snapshot %s only, and this view needs those of another", g.Snapshot).
		Try("Go back to that snapshot, or ask for a link to the other.")
}

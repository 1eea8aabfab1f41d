package session

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/share"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// route is the way to a table's bytes.
type route struct {
	driver   store.Driver
	location string
	allow    []string
	access   api.Access
	summary  string

	grant   *api.Grant
	link    *share.Link                           // set where a whole link named the table
	resolve func(context.Context) (string, error) // asks the server where the table is now
	explain func(*api.Error) *api.Error           // improves a failure to open
}

func (r route) status() api.Status {
	if served, ok := r.driver.(*remote.ServedDriver); ok {
		switch why := served.Streamed(); {
		case why != nil && why.Code == api.Blocked:
			return api.Status{Access: api.AccessStreamed, Summary: "streamed by the server (CORS)", Why: why}
		case why != nil:
			return api.Status{Access: api.AccessStreamed, Summary: "streamed by the server", Why: why}
		}
	}
	return api.Status{Access: r.access, Summary: r.summary}
}

// movedOn reports whether the table has a later version than known, and where
// to open it. A table that was named by its metadata file never moves.
func (r route) movedOn(ctx context.Context, known *source.Table) (location string, moved bool, err error) {
	if location = r.location; r.resolve != nil {
		if location, err = r.resolve(ctx); err != nil {
			return "", false, err
		}
	}
	if _, inFolder := store.Under(known.MetadataFile, location); !inFolder || location == known.MetadataFile {
		return location, location != known.MetadataFile, nil
	}
	moved, err = known.Superseded(ctx)
	return location, moved, err
}

// findRoute works out what a link's table is. Only the page's own host is ever
// asked to sign, whatever the link says.
func (s *Session) findRoute(ctx context.Context, from api.Source) (route, error) {
	table := strings.TrimSpace(from.Table)
	base, err := url.Parse(from.Base)
	if err != nil || from.Base == "" {
		base = s.options.Host.Base
	}
	switch name, dropped := strings.CutPrefix(table, api.FolderPrefix); {
	case from.Share != "":
		return s.sharedRoute(ctx, share.Link{Share: from.Share, Page: s.options.Host.Base})
	case share.IsLink(table):
		link, err := share.ParseLink(table)
		if err != nil {
			return route{}, err
		}
		r, err := s.sharedRoute(ctx, link)
		r.link = &link
		return r, err
	case table == "":
		return route{}, api.Errorf(api.Invalid, "no table is named").Try("Give the URL of a table's folder or metadata file.")
	case dropped:
		driver, err := s.options.Folder(ctx, name)
		return route{driver: driver, location: "/" + name, access: api.AccessFolder, summary: "local folder"}, err
	case from.Hook:
		return s.hookedRoute(from, table, base), nil
	case store.IsHTTP(table) && strings.Contains(table, "?"):
		return s.loneRoute(table), nil
	}

	site, err := s.hostSite(ctx)
	switch {
	case err != nil && !store.IsHTTP(table):
		return route{}, err
	case site.Server:
		return s.servedRoute(ctx, from, table)
	}
	return s.staticRoute(ctx, from, table, base, site)
}

// hostSite asks once what the host is. One without the document is a static host.
func (s *Session) hostSite(ctx context.Context) (api.Site, error) {
	if site := s.site.Load(); site != nil {
		return *site, nil
	}
	site, err := s.options.Host.Site(ctx)
	if code := api.CodeOf(err); code == api.NotFound || code == api.Corrupt { // an application answers any path with its page
		site, err = api.Site{}, nil
	}
	if err == nil {
		s.site.Store(&site)
	}
	return site, err
}

func (s *Session) sharedRoute(ctx context.Context, link share.Link) (route, error) {
	grant, err := link.Load(ctx, s.options.Host.Fetch)
	return route{
		driver: grant.Driver(s.options.Host.Fetch), location: grant.MetadataFile, allow: grant.Allow, grant: &grant.Grant,
		access: api.AccessShared, summary: "share link, expires " + api.Time(grant.Expires.UnixMilli()),
	}, err
}

func (s *Session) loneRoute(presigned string) route {
	driver, location := remote.Lone(s.options.Host.Fetch, presigned)
	return route{driver: driver, location: location, access: api.AccessSigned, summary: "one presigned URL: metadata file only"}
}

func (s *Session) hookedRoute(from api.Source, table string, base *url.URL) route {
	location, _ := store.Literal(absolute(table, base))
	driver := remote.Signed(s.options.Host.Fetch, func(ctx context.Context, paths []string) (api.SignReply, error) {
		urls, err := s.options.Hook(ctx, from.Handle, paths)
		return hookReply(urls), err
	})
	return route{driver: driver, location: location, allow: from.Allow, access: api.AccessSigned, summary: "URLs signed by this site"}
}

// hookReply reads the URLs' life from the URLs themselves. A wrong guess costs
// one failed request, after which they are signed again.
func hookReply(urls []string) api.SignReply {
	const shortest, longest = 10 * time.Second, 15 * time.Minute
	valid := longest
	var reply api.SignReply
	for _, address := range urls {
		file := api.SignedFile{URL: address}
		if !store.IsHTTP(address) {
			file.Error = api.Errorf(api.AccessDenied, "the site's sign hook gave no URL for this file").Try("Check that you may read it.")
		}
		if expiry, ok := remote.Expiry(address); ok {
			valid = max(min(valid, time.Until(expiry)), shortest)
		}
		reply.Files = append(reply.Files, file)
	}
	reply.ValidMs = valid.Milliseconds()
	return reply
}

// absolute resolves a table that has no scheme against base.
func absolute(table string, base *url.URL) string {
	if root, _ := store.SplitRoot(table); root != "" {
		return table
	}
	reference, err := url.Parse(table)
	if err != nil {
		reference = &url.URL{Path: table}
	}
	return base.ResolveReference(reference).String()
}

func (s *Session) servedRoute(ctx context.Context, from api.Source, table string) (route, error) {
	resolved, err := s.options.Host.Resolve(ctx, table)
	if api.CodeOf(err) == api.OutsideTable && store.IsHTTP(table) {
		r := s.plainRoute(from, table)
		r.explain = func(failure *api.Error) *api.Error {
			if failure.Code != api.Unavailable && failure.Code != api.Blocked {
				return failure
			}
			return failure.Try("This server's page reads only the sources it was started with. Run bergscope serve with this URL.")
		}
		return r, nil
	}
	r := route{
		driver: s.options.Host.Table(resolved.Name), location: resolved.Target(), allow: resolved.Allow,
		access: api.AccessSigned, summary: "presigned URLs",
		resolve: func(ctx context.Context) (string, error) {
			now, err := s.options.Host.Resolve(ctx, table)
			return now.Target(), err
		},
	}
	if root, _ := store.SplitRoot(resolved.Location); root == "" {
		r.summary = "the server's disk"
	}
	return r, err
}

func (s *Session) plainRoute(from api.Source, address string) route {
	location, _ := store.Literal(address)
	return route{driver: remote.Plain(s.options.Host.Fetch), location: location, allow: from.Allow, access: api.AccessPlain, summary: "plain URLs"}
}

func (s *Session) staticRoute(ctx context.Context, from api.Source, table string, base *url.URL, site api.Site) (route, error) {
	address := absolute(table, base)
	listed := slices.IndexFunc(site.Tables, func(t api.SiteTable) bool {
		return t.Name == table || absolute(t.Location, s.options.Host.Base) == strings.TrimSuffix(address, "/")
	})
	switch {
	case listed < 0 && !store.IsHTTP(address):
		return route{}, api.Errorf(api.NoCredentials, "this page has no server behind it to sign URLs for that store").In(api.TableLabel(table)).
			Try("Run bergscope serve with this location, or give an https URL or a share link.")
	case listed < 0 && strings.Contains(address, "?"):
		return s.loneRoute(address), nil
	case listed < 0:
		return s.plainRoute(from, address), nil
	}

	r := s.plainRoute(from, absolute(site.Tables[listed].Location, s.options.Host.Base))
	plain, metadataDir := remote.Plain(s.options.Host.Fetch), store.Join(r.location, "metadata")
	index, err := store.Retry(ctx, func() (remote.Index, error) { return plain.Index(ctx, metadataDir) })
	if code := api.CodeOf(err); code == api.NotFound || code == api.AccessDenied {
		return r, nil // a table that the site's owner listed
	}
	r.driver, r.location = plain.Exported(r.location, index), store.Join(metadataDir, index.Metadata)
	r.allow, r.summary = index.Elsewhere, "static export"
	return r, err
}

// Package sharing makes share links: it chooses a table's files, signs them
// with the user's credentials, and says what the link exposes.
package sharing

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/share"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/inventory"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/server/storage"
)

// maxLinkLength is the longest link that carries its grant itself. Browsers
// take more, but their address bars and most chat programs do not.
const maxLinkLength = 32_000

// DefaultExpires is how long a link lasts unless it is asked otherwise.
const DefaultExpires = "24h"

// Options say what to share.
type Options struct {
	// View is what the link opens. Its selector chooses the snapshot.
	View api.Link
	// Page is where the static site is hosted.
	Page         string
	Expires      string // [DefaultExpires] if empty
	WithRows     bool
	AllSnapshots bool

	// FileName and FileURL ask for a share file however few the URLs are, and
	// say where it will be placed: by default, beside the page. A URL that ends
	// in a slash is its folder.
	FileName, FileURL string
	// Upload is a folder in a store to write the share file to, if one is needed.
	Upload string
}

// Check finds the mistakes that show without a table.
func (o Options) Check() error {
	_, err := parseLife(o.Expires)
	if err == nil && o.Page != "" {
		_, err = parsePage(o.Page)
	}
	return err
}

// Make returns a link to the table that needs no server and no credentials.
// It writes nothing anywhere unless Options.Upload is set.
func Make(ctx context.Context, table *sources.Table, options Options) (api.Shared, error) {
	life, err := parseLife(options.Expires)
	if err != nil {
		return api.Shared{}, err
	}
	if err := checkSignable(ctx, table); err != nil {
		return api.Shared{}, err
	}
	page, err := parsePage(options.Page)
	if err != nil {
		return api.Shared{}, err
	}
	chosen, err := table.Meta.Select(options.View.Selector)
	if err != nil {
		return api.Shared{}, err
	}

	m := maker{table: table, options: options, page: page, life: life, link: pin(table, options.View, chosen)}
	if err := m.sign(ctx, chosen.Snapshot); err != nil {
		return api.Shared{}, err
	}
	if err := m.tryOut(ctx); err != nil {
		return api.Shared{}, err
	}
	return m.finish(ctx)
}

// maker holds a share while it is being made.
type maker struct {
	table   *sources.Table
	options Options
	page    *url.URL
	life    time.Duration
	link    api.Link

	grant share.Grant
	notes []string
}

func parseLife(text string) (time.Duration, error) {
	life, err := time.ParseDuration(cmp.Or(text, DefaultExpires))
	if days, inDays := strings.CutSuffix(text, "d"); inDays && !strings.ContainsAny(days, "hms") {
		life, err = time.ParseDuration(days + "h")
		life = min(life, 100_000*time.Hour) * 24
	}
	if err != nil || life < time.Second {
		return 0, api.Errorf(api.Invalid, "%q is not a time for a link to last", text).Try("Give a second or more, as in 30m, 24h or 7d.")
	}
	return life, nil
}

func parsePage(text string) (*url.URL, error) {
	const howToHost = "Write the site with bergscope export DIR, put DIR on any static host, and give its URL with --page."
	if text == "" {
		return nil, api.Errorf(api.BadArgument, "a share link needs a page to open on, and no --page was given").Try(howToHost)
	}
	page, err := url.Parse(text)
	if err != nil || !store.IsHTTP(text) || page.Host == "" {
		return nil, api.Errorf(api.Invalid, "the page %q is not an http or https URL", text).Try(howToHost)
	}
	page.Fragment = ""
	if !strings.HasSuffix(page.Path, "/") && !strings.HasPrefix(path.Ext(page.Path), ".htm") {
		page = page.JoinPath("/")
	}
	return page, nil
}

func checkSignable(ctx context.Context, table *sources.Table) error {
	const orExport = "write a site that holds it with bergscope export DIR TABLE."
	refuse := func(cause string) *api.Error { return api.Errorf(api.Unsupported, "%s", cause).In(table.Location) }
	switch {
	case table.Place.Granted != nil:
		return refuse("this table was opened by presigned URLs, which cannot sign others").Try("Pass on the link that you have.")
	case storage.IsLocal(table.Location):
		return refuse("a local table cannot be shared by link, since no one else can reach this disk").Try("Copy it to a bucket, or " + orExport)
	case store.IsHTTP(table.Location):
		return refuse("a plain web host cannot sign URLs, and this table needs none").Try("Send an ordinary page link, or " + orExport)
	}
	_, err := table.Place.Storage.Sign(ctx, []string{table.MetadataFile}, time.Minute)
	return err
}

// pin returns the view with the snapshot and schema that it shows now.
func pin(table *sources.Table, view api.Link, chosen metadata.Selection) api.Link {
	view = view.With("allow", "")
	view.Table, view.View, view.Share = table.Location, view.Shown(), ""
	view.Selector = api.Selector{Schema: strconv.Itoa(chosen.Schema.ID)}
	if chosen.Snapshot != nil {
		view.Snapshot = api.ID(chosen.Snapshot.ID)
	}
	if view.View == api.ViewScan && view.Name != "" && !share.HasSnapshots(view.Name) {
		view.Selector = api.Selector{}
	}
	return view
}

// needsHistory reports whether a view reads the manifests of other snapshots than its own.
func needsHistory(view api.Link) bool {
	return view.View == api.ViewField || view.View == api.ViewScan && strings.HasPrefix(strings.ToLower(view.Name), "all_")
}

func (m *maker) sign(ctx context.Context, selected *metadata.Snapshot) error {
	m.grant = share.Grant{MetadataFile: m.table.MetadataFile, Allow: m.table.Allow, URLs: map[string]string{}}
	m.grant.WithRows, m.grant.AllSnapshots = m.options.WithRows, m.options.AllSnapshots || needsHistory(m.link)
	var snapshots []*metadata.Snapshot
	if selected != nil {
		snapshots, m.grant.Snapshot = append(snapshots, selected), api.ID(selected.ID)
	}
	if m.grant.AllSnapshots {
		snapshots = m.table.Meta.History()
	}
	files, err := inventory.Take(ctx, m.table.Source(), snapshots, func(s *metadata.Snapshot) bool {
		return m.options.WithRows && (s == selected || m.options.AllSnapshots)
	})
	if err != nil {
		return err
	}

	paths := []string{m.table.MetadataFile}
	for _, file := range slices.Concat(files.Manifests, files.Data) {
		paths = append(paths, file.Path)
	}
	wanted := time.Now().Add(m.life)
	signed, err := m.table.Place.Renewed(ctx).Sign(ctx, paths, m.life)
	if err != nil {
		return err
	}
	for i, path := range paths {
		m.grant.URLs[path] = signed.URLs[i]
	}
	m.grant.Expires = signed.Expires.UTC().Truncate(time.Second)
	m.describeExposure(files)
	m.describeExpiry(wanted, signed)
	return nil
}

// finish puts the grant in the link or, failing that, in a file.
func (m *maker) finish(ctx context.Context) (api.Shared, error) {
	packed, err := m.grant.Pack()
	if err != nil {
		return api.Shared{}, err
	}
	linkTo := func(grant string) string { return m.page.String() + m.link.With("share", grant).Fragment() }
	shared := api.Shared{Link: linkTo(packed), Grant: m.grant.Grant, Notes: m.notes}
	if len(shared.Link) <= maxLinkLength && m.options.FileName == "" && m.options.FileURL == "" {
		return shared, nil
	}

	// Whoever knows the file's address has the grant, so its name cannot be guessed.
	name := cmp.Or(m.options.FileName, "bergscope-share-"+strings.ToLower(rand.Text())+".json")
	if m.options.Upload != "" {
		address, err := m.upload(ctx, name, share.File(packed))
		shared.Link, shared.Notes = linkTo(address), m.notes
		return shared, err
	}
	address, err := m.page.Parse(cmp.Or(m.options.FileURL, "./"))
	if err != nil || !store.IsHTTP(address.String()) {
		return api.Shared{}, api.Errorf(api.Invalid, "the share file's address is not an http or https URL").Try("Give the URL at which you will place it.")
	}
	if strings.HasSuffix(address.Path, "/") {
		address = address.ResolveReference(&url.URL{Path: "./" + name})
	}
	shared.Link, shared.File, shared.FileName, shared.FileURL = linkTo(address.String()), share.File(packed), name, address.String()
	return shared, nil
}

func (m *maker) upload(ctx context.Context, name string, content []byte) (address string, err error) {
	folder, err := storage.Absolute(m.options.Upload)
	if err != nil {
		return "", err
	}
	scope, target := m.table.Place.Stores.Within(folder), store.Join(folder, name)
	signed, err := scope.Sign(ctx, []string{target}, m.life) // first, so that a store that cannot sign gets no file
	if err == nil {
		err = scope.Upload(ctx, target, content)
	}
	if err != nil {
		return "", err
	}
	m.note("The URLs are too many for a link, so they were uploaded to %s. Delete that file to withdraw the link from those who have not opened it.", target)
	return signed.URLs[0], nil
}

package catalogs

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/storage"
)

// loadReply is what is needed of a loaded table. The metadata is left out on
// purpose: iceberg-go refuses some that Bergscope reads, and would let a table's
// own properties redirect its storage.
type loadReply struct {
	MetadataLocation string               `json:"metadata-location"`
	Config           storage.Properties   `json:"config"`
	Credentials      []storage.Credential `json:"storage-credentials"`
	Signing          *signingConfig       `json:"remote-signing-config"`
	Restrictions     struct {
		Columns []json.RawMessage `json:"required-column-projections"`
		Rows    any               `json:"required-row-filter"`
	} `json:"read-restrictions"`

	request *http.Request
	// settings are the catalog's defaults, the user's, the catalog's overrides and
	// the table's, each over the last.
	settings storage.Properties
}

func (r *restCatalog) load(ctx context.Context, identifier []string) (loadReply, error) {
	// The client escapes the namespace, but not the table's own name.
	escaped := slices.Clone(identifier)
	escaped[len(escaped)-1] = url.PathEscape(escaped[len(escaped)-1])
	reply, err := ask(ctx, r, func(ctx context.Context, client *rest.Catalog) (reply loadReply, err error) {
		wanted := &capture{into: &reply, stop: true}
		if _, err = client.LoadTable(reading(ctx, wanted), escaped); errors.Is(err, errCaptured) {
			reply.request, err = wanted.request, nil
		}
		return reply, err
	})
	config := r.configured()
	reply.settings = config.Defaults.Merged(nil)
	for key, value := range r.Properties {
		if value != "" {
			reply.settings[key] = value
		}
	}
	reply.settings = reply.settings.Merged(config.Overrides).Merged(reply.Config)

	switch name := JoinName(identifier); {
	case api.CodeOf(err) == api.NotFound && r.SignedIn():
		err = r.noSuchTable(identifier)
	case err != nil:
	case reply.MetadataLocation == "":
		err = api.Errorf(api.Unsupported, "the catalog %s gives no metadata file for %s", r.Name, name).
			Try("The table may be staged and not yet committed.")
	case reply.restricted():
		// Column bounds and whole files would show what the rules hide.
		err = api.Errorf(api.AccessDenied, "the catalog %s lets you see %s only through row filters or column masks, which Bergscope cannot apply", r.Name, name).
			Try("Read it with an engine that applies them, or ask for access without them.")
	case strings.EqualFold(reply.settings["scan-planning-mode"], "server"):
		err = api.Errorf(api.Unsupported, "the catalog %s requires that it plans every scan of %s, and Bergscope reads manifests itself", r.Name, name).
			Try("Read it with an engine that plans through the catalog.")
	}
	return reply, err
}

func (reply loadReply) restricted() bool {
	filter := reply.Restrictions.Rows
	if expression, ok := filter.(map[string]any); ok && expression["type"] == "true" {
		filter = nil
	}
	return len(reply.Restrictions.Columns) > 0 || filter != nil && filter != true
}

func (r *restCatalog) locate(ctx context.Context, identifier []string) (Located, error) {
	reply, err := r.load(ctx, identifier)
	if err != nil {
		return Located{}, err
	}
	vended := storage.Properties{}
	for key, value := range reply.settings {
		group, _, _ := strings.Cut(key, ".")
		fromCatalog := value != r.Properties[key] || value == reply.Config[key]
		if fromCatalog && slices.Contains([]string{"s3", "gcs", "adls", "client", "expiration-time"}, group) {
			vended[key] = value
		}
	}
	located := Located{Location: reply.MetadataLocation, Stores: r.Stores.With(vended, reply.Credentials)}
	if reply.settings.Enabled("s3.remote-signing-enabled") || reply.settings["s3.signer"] == "S3V4RestSigner" {
		signer := &remoteSigner{catalog: r, identifier: identifier}
		signer.loaded.Store(&reply)
		located.Stores = located.Stores.SignedBy(signer.sign)
	}
	for _, credential := range reply.Credentials {
		// A whole scheme or bucket says where the credential works, not what the table owns.
		if root, dir := store.SplitRoot(credential.Prefix); root != "" && strings.Trim(dir, "/") != "" &&
			!storage.IsLocal(credential.Prefix) && !storage.Holds(credential.Prefix, reply.MetadataLocation) {
			located.Granted = append(located.Granted, strings.TrimRight(credential.Prefix, "/"))
		}
	}
	return located, nil
}

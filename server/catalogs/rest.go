package catalogs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
	"github.com/bergscope/bergscope/server/storage"
)

// restCatalog reads through iceberg-go's client, which signs in, finds the
// prefix and follows pages.
type restCatalog struct {
	*Catalog

	mu     sync.Mutex
	client *rest.Catalog
	config configReply
}

// configReply is the catalog's own settings, which may say how to reach storage.
type configReply struct {
	Defaults  storage.Properties `json:"defaults"`
	Overrides storage.Properties `json:"overrides"`
	Endpoints []string           `json:"endpoints"`
}

func (r *restCatalog) configured() configReply {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.config
}

// mustOffer refuses a listing that the catalog says it lacks, which the client
// would give as empty.
func (r *restCatalog) mustOffer(endpoint string) error {
	if offered := r.configured().Endpoints; len(offered) > 0 && !slices.Contains(offered, endpoint) {
		return api.Errorf(api.AccessDenied, "the catalog %s does not offer %s", r.Name, endpoint).Try("Open a table by its full name.")
	}
	return nil
}

const restPageSize = 1000

// connected returns the client, making a new one in place of stale.
func (r *restCatalog) connected(ctx context.Context, stale *rest.Catalog) (*rest.Catalog, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil || r.client == stale {
		var config configReply
		client, err := r.connectREST(ctx, &config)
		if err != nil {
			return nil, err
		}
		r.client, r.config = client, config
	}
	return r.client, nil
}

// ask retries passing faults, and signs in again if the token ended early.
func ask[T any](ctx context.Context, r *restCatalog, call func(context.Context, *rest.Catalog) (T, error)) (T, error) {
	return store.Retry(ctx, func() (answer T, err error) {
		var client *rest.Catalog
		for range 2 {
			if client, err = r.connected(ctx, client); err != nil {
				return answer, err
			}
			answer, err = httpfetch.Abandonable(ctx, func() (T, error) {
				return call(client.SetPageSize(reading(ctx, &capture{}), restPageSize), client)
			})
			if err = r.explainREST(ctx, err); !errors.Is(err, errSignedOut) {
				break
			}
		}
		return answer, err
	})
}

func (r *restCatalog) children(ctx context.Context, namespace []string) (level Level, err error) {
	level.Namespaces, err = ask(ctx, r, func(ctx context.Context, client *rest.Catalog) (names []string, err error) {
		children, err := client.ListNamespaces(ctx, namespace)
		for _, child := range children {
			// A catalog without nesting may ignore the parent and repeat the top level.
			if len(child) > len(namespace) && slices.Equal(child[:len(namespace)], namespace) {
				names = append(names, child[len(namespace)])
			}
		}
		return names, err
	})
	if len(namespace) == 0 {
		return level, cmp.Or(err, r.mustOffer("GET /v1/{prefix}/namespaces"))
	}
	var denied error // someone who may not list namespaces may still list tables
	switch api.CodeOf(err) {
	case "", api.Unsupported, api.NotFound: // other catalogs without nesting refuse the question
	case api.AccessDenied:
		denied = err
	default:
		return level, err
	}
	level.Tables, err = ask(ctx, r, func(ctx context.Context, client *rest.Catalog) (names []string, err error) {
		for identifier, err := range client.ListTables(ctx, namespace) {
			if err != nil {
				return nil, err
			}
			names = append(names, identifier[len(identifier)-1])
		}
		return names, nil
	})
	if api.CodeOf(err) == api.NotFound && len(level.Namespaces) > 0 {
		err = nil // a level that exists only as its children's parent
	}
	return level, cmp.Or(err, denied, r.mustOffer("GET /v1/{prefix}/namespaces/{namespace}/tables"))
}

// SignedIn reports whether a REST catalog has accepted the user's credentials.
func (c *Catalog) SignedIn() bool {
	r, ok := c.backend.(*restCatalog)
	if !ok {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.client != nil
}

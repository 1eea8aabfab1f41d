// Package storage reaches local disks, S3, GCS, Azure and web hosts from a
// native program: it reads, lists, signs URLs and uploads.
//
// [Stores] holds credentials and connections. All access goes through a
// [Scope], which touches nothing outside the prefixes that it was given.
// Caching and retries belong to inspectcore/store, above.
package storage

import (
	"context"
	"io"
	"iter"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// Stores opens each bucket once, on first use. It is safe for concurrent use.
type Stores struct {
	props  Properties
	vended []Credential
	send   httpfetch.Sender
	// signRequest, if set, stands in for an S3 key.
	signRequest RequestSigner

	mu      sync.Mutex
	buckets map[bucketKey]bucket
}

type bucketKey struct {
	kind       kind
	name       string
	credential int
}

// bucket is what each kind of store provides. Its errors are the SDK's own.
type bucket interface {
	// open reads length bytes (never 0; negative for all) from offset.
	open(ctx context.Context, key string, offset, length int64) (*Object, error)
	// entries yields what lies directly under prefix, which is empty or ends in a slash.
	entries(ctx context.Context, prefix string, pageSize int) iter.Seq2[store.Entry, error]
	// signer starts a batch whose first key is first.
	signer(ctx context.Context, first string, ttl time.Duration) (signer, error)
	// create fails if the object exists.
	create(ctx context.Context, key string, data []byte) error
	remove(ctx context.Context, key string) error
}

// signer signs one batch of URLs, concurrently, with one set of credentials.
type signer struct {
	sign      func(key string) (string, error)
	expires   time.Time
	temporary bool
}

// Object is an open range of an object.
type Object struct {
	io.ReadCloser
	// Size is that of the whole object, or -1 if the store did not say.
	Size int64
	// whole is set by a bucket that sends all of the object, whatever was asked for.
	whole bool
}

// LongestSignature is the most that S3, GCS and Azure's delegation keys allow.
const LongestSignature = 7 * 24 * time.Hour

// New returns stores configured by props, which may be nil.
func New(props Properties) *Stores {
	return &Stores{props: props, send: httpfetch.Watched(httpfetch.NewTransport().RoundTrip), buckets: map[bucketKey]bucket{}}
}

// With returns stores that have further settings: config everywhere, and each
// credential under its prefix.
func (s *Stores) With(config Properties, vended []Credential) *Stores {
	if len(config) == 0 && len(vended) == 0 {
		return s
	}
	return &Stores{props: s.props.vended(config), vended: vended, send: s.send, buckets: map[bucketKey]bucket{}}
}

// RequestSigner gives a request to S3 its signature, which someone else makes.
type RequestSigner func(request *http.Request, region string) error

// SignedBy returns stores that use sign wherever their settings hold no S3 key.
func (s *Stores) SignedBy(sign RequestSigner) *Stores {
	return &Stores{props: s.props, vended: s.vended, send: s.send, signRequest: sign, buckets: map[bucketKey]bucket{}}
}

// credentialFor returns the index of the longest matching prefix, or -1. A
// prefix is plain text, and may be just a scheme.
func (s *Stores) credentialFor(location string) int {
	best := -1
	for i, c := range s.vended {
		matches := strings.HasPrefix(location, c.Prefix) || Holds(c.Prefix, location)
		if matches && (best < 0 || len(c.Prefix) > len(s.vended[best].Prefix)) {
			best = i
		}
	}
	return best
}

func (s *Stores) keyOf(a address, location string) bucketKey {
	return bucketKey{a.kind, a.bucket, s.credentialFor(location)}
}

func (s *Stores) bucket(ctx context.Context, key bucketKey) (bucket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b, ok := s.buckets[key]; ok {
		return b, nil
	}
	props := s.props
	if key.credential >= 0 {
		props = props.vended(s.vended[key.credential].Config)
	}
	var b bucket
	var err error
	switch key.kind {
	case onS3:
		b, err = openS3(ctx, key.name, props, s.signRequest)
	case onGCS:
		b, err = openGCS(ctx, key.name, props, s.send)
	case onAzure:
		b, err = openAzure(key.name, props, s.send)
	default:
		b = &webHost{origin: key.name, driver: remote.Plain(s.Fetcher())}
	}
	if err != nil {
		return nil, err
	}
	s.buckets[key] = b
	return b, nil
}

// Expires returns when the first of the vended credentials ends, or zero if
// none says.
func (s *Stores) Expires() time.Time {
	var first time.Time
	for _, c := range append([]Credential{{Config: s.props}}, s.vended...) {
		for key, value := range c.Config {
			if strings.Contains(key, "token-expires-at") || key == "expiration-time" {
				first = earlier(first, epochMillis(value))
			}
		}
	}
	return first
}

package storage

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob/s3blob"

	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// s3Bucket follows a bucket to its region, and reads a public one when there
// are no credentials.
type s3Bucket struct {
	name  string
	props Properties
	cfg   aws.Config
	// signRequest, if set, takes the place of credentials.
	signRequest RequestSigner
	route       atomic.Pointer[s3Route]
}

// s3Route is one way of addressing the bucket.
type s3Route struct {
	portable
	client *s3.Client
	region string
	// missing says why the route is anonymous, if it is.
	missing error
	// proven is set once the store has accepted the region.
	proven atomic.Bool
}

func openS3(ctx context.Context, name string, props Properties, signRequest RequestSigner) (bucket, error) {
	cfg, err := AWSConfig(ctx, "s3", props)
	if err != nil {
		return nil, err
	}
	b := &s3Bucket{name: name, props: props, cfg: cfg}
	var missing error
	if signRequest != nil && props.First("s3.access-key-id", "client.access-key-id") == "" {
		b.signRequest = signRequest
	} else if _, missing = cfg.Credentials.Retrieve(ctx); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return b, b.reroute(ctx, cfg.Region, missing)
}

func (b *s3Bucket) reroute(ctx context.Context, region string, missing error) (err error) {
	route := &s3Route{client: b.connect(region, missing != nil), region: region, missing: missing}
	route.blobs, err = s3blob.OpenBucket(ctx, route.client, b.name, &s3blob.Options{RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired})
	if err == nil {
		b.route.Store(route)
	}
	return err
}

func (b *s3Bucket) connect(region string, anonymous bool) *s3.Client {
	return s3.NewFromConfig(b.cfg, func(o *s3.Options) {
		o.Region = region
		o.Retryer = aws.NopRetryer{}
		// Compatible stores often lack checksums, and a browser sends no header for them.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if endpoint := b.props["s3.endpoint"]; endpoint != "" {
			o.BaseEndpoint = &endpoint // over AWS_ENDPOINT_URL_S3
		}
		if o.BaseEndpoint != nil {
			if !strings.Contains(*o.BaseEndpoint, "://") {
				o.BaseEndpoint = aws.String("https://" + *o.BaseEndpoint)
			}
			o.UsePathStyle = b.pathStyle(*o.BaseEndpoint)
		}
		if anonymous || b.signRequest != nil {
			o.Credentials = aws.AnonymousCredentials{}
		}
		if b.signRequest != nil {
			o.HTTPClient = httpfetch.Sender(func(request *http.Request) (*http.Response, error) {
				if err := b.signRequest(request, region); err != nil {
					return nil, err
				}
				return b.cfg.HTTPClient.Do(request)
			})
		}
	})
}

// pathStyle is the default for other stores than AWS, since it needs no DNS
// name for each bucket. Alibaba's and Tencent's refuse it.
func (b *s3Bucket) pathStyle(endpoint string) bool {
	if b.props["s3.path-style-access"] != "" {
		return b.props.Enabled("s3.path-style-access")
	}
	if b.props["s3.force-virtual-addressing"] != "" {
		return !b.props.Enabled("s3.force-virtual-addressing")
	}
	u, err := url.Parse(endpoint)
	if err != nil {
		return true
	}
	for _, domain := range []string{".amazonaws.com", ".aliyuncs.com", ".myqcloud.com"} {
		if strings.HasSuffix(u.Hostname(), domain) {
			return false
		}
	}
	return true
}

// try runs call, and once more if the reply shows a better route.
func (b *s3Bucket) try(ctx context.Context, call func(*s3Route) error) error {
	route := b.route.Load()
	err := call(route)
	if region := replyOf(err).region; region != "" && region != route.region && isName(region, "-") {
		if b.reroute(ctx, region, route.missing) == nil {
			route = b.route.Load()
			err = call(route)
		}
	}
	if route.missing != nil && replyOf(err).denied() {
		// The user may have signed in since.
		if _, missing := b.cfg.Credentials.Retrieve(ctx); missing != nil || b.reroute(ctx, route.region, nil) != nil {
			return NoAWSCredentials(route.missing)
		}
		return b.try(ctx, call)
	}
	if status := replyOf(err).status; err == nil || status != 0 && !store.Passing(status) {
		route.proven.Store(true)
	}
	return err
}

func (b *s3Bucket) open(ctx context.Context, key string, offset, length int64) (object *Object, err error) {
	err = b.try(ctx, func(r *s3Route) error {
		object, err = r.open(ctx, key, offset, length)
		return err
	})
	return object, err
}

func (b *s3Bucket) entries(ctx context.Context, prefix string, pageSize int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		// A wrong route fails on the first page, so no entry comes twice.
		err := b.try(ctx, func(r *s3Route) error {
			for entry, err := range r.entries(ctx, prefix, pageSize) {
				if err != nil || !yield(entry, nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(store.Entry{}, err)
		}
	}
}

func (b *s3Bucket) create(ctx context.Context, key string, data []byte) error {
	return b.try(ctx, func(r *s3Route) error { return r.create(ctx, key, data) })
}

func (b *s3Bucket) remove(ctx context.Context, key string) error {
	return b.try(ctx, func(r *s3Route) error { return r.remove(ctx, key) })
}

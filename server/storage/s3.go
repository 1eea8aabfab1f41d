package storage

import (
	"context"
	"iter"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// s3Bucket follows a bucket to its region, and reads a public one when there
// are no credentials.
type s3Bucket struct {
	name  string
	props Properties
	cfg   aws.Config
	route atomic.Pointer[s3Route]
}

// s3Route is one way of addressing the bucket.
type s3Route struct {
	portable
	region string
	// missing says why the route is anonymous, if it is.
	missing error
	// proven is set once the store has accepted the region.
	proven atomic.Bool
}

func openS3(ctx context.Context, name string, props Properties) (bucket, error) {
	cfg, err := AWSConfig(ctx, "s3", props)
	if err != nil {
		return nil, err
	}
	b := &s3Bucket{name: name, props: props, cfg: cfg}
	_, missing := cfg.Credentials.Retrieve(ctx)
	return b, b.reroute(ctx, cfg.Region, missing)
}

func (b *s3Bucket) reroute(ctx context.Context, region string, missing error) error {
	route := &s3Route{region: region, missing: missing}
	var err error
	route.blobs, err = b.connect(ctx, region, func(o *s3.Options) {
		if missing != nil {
			o.Credentials = aws.AnonymousCredentials{}
		}
	})
	if err == nil {
		b.route.Store(route)
	}
	return err
}

func (b *s3Bucket) connect(ctx context.Context, region string, adjust func(*s3.Options)) (*blob.Bucket, error) {
	client := s3.NewFromConfig(b.cfg, func(o *s3.Options) {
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
	}, adjust)
	return s3blob.OpenBucket(ctx, client, b.name, &s3blob.Options{RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired})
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
	if err == nil || replyOf(err).status != 0 {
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

func (b *s3Bucket) signer(ctx context.Context, first string, ttl time.Duration) (signer, error) {
	// A signature names the region, and only a request reveals a wrong one.
	if !b.route.Load().proven.Load() {
		if object, err := b.open(ctx, first, 0, 1); err == nil {
			_ = object.Close()
		}
	}
	route := b.route.Load()
	if route.missing != nil {
		cannot := NoAWSCredentials(route.missing)
		cannot.Code, cannot.Cause = api.Unsupported, "URLs cannot be signed without AWS credentials"
		return signer{}, cannot
	}
	creds, err := b.cfg.Credentials.Retrieve(ctx)
	if err != nil {
		return signer{}, NoAWSCredentials(err)
	}
	now := time.Now().Truncate(time.Second)
	ends := awsExpiry(creds, b.props)
	expires := earlier(now.Add(min(ttl, longestSignature)), ends)
	if ttl = expires.Sub(now).Truncate(time.Second); ttl < time.Second {
		return signer{}, api.Errorf(api.Expired, "the AWS credentials expired at %s", ends.UTC().Format(time.DateTime+" MST")).
			Try("Renew them, for example with `aws sso login`.")
	}
	// The batch keeps to these credentials, so that its expiry is true.
	fixed := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return creds, nil })
	blobs, err := b.connect(ctx, route.region, func(o *s3.Options) { o.Credentials = fixed })
	sign := func(key string) (string, error) {
		return blobs.SignedURL(ctx, key, &blob.SignedURLOptions{Expiry: ttl, BeforeSign: route.literal(key)})
	}
	return signer{sign: sign, expires: now.Add(ttl), temporary: creds.SessionToken != "" && ends.IsZero()}, err
}

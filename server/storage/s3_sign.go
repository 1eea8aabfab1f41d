package storage

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func (b *s3Bucket) signer(ctx context.Context, first string, ttl time.Duration) (signer, error) {
	if b.signRequest != nil {
		return signer{}, api.Errorf(api.Unsupported, "the catalog signs each request to the store itself, and gives no URLs").
			Try("Have it vend credentials, or put s3.access-key-id and s3.secret-access-key in its configuration.")
	}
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
	expires := earlier(now.Add(min(ttl, LongestSignature)), ends)
	if ttl = expires.Sub(now).Truncate(time.Second); ttl < time.Second {
		return signer{}, api.Errorf(api.Expired, "the AWS credentials expired at %s", api.Time(ends.UnixMilli())).
			Try("Renew them, for example with `aws sso login`.")
	}
	sign, err := presigner(ctx, route.client, b.name, creds, ttl)
	return signer{sign: sign, expires: now.Add(ttl), temporary: creds.SessionToken != "" && ends.IsZero()}, err
}

// presigner has the SDK prepare one request, and signs it again for each key:
// to prepare a request costs several times as much as to sign it.
func presigner(ctx context.Context, client *s3.Client, bucket string, creds aws.Credentials, ttl time.Duration) (func(key string) (string, error), error) {
	var prepared preparedRequest
	_, err := s3.NewPresignClient(client).PresignGetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: aws.String(placeholderKey)},
		func(o *s3.PresignOptions) {
			o.Expires, o.Presigner = ttl, &prepared
			// The batch keeps to these credentials, so that its expiry is true.
			o.ClientOptions = append(o.ClientOptions, func(o *s3.Options) {
				o.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return creds, nil })
			})
		})
	if err == nil && prepared.sign == nil {
		err = api.Errorf(api.Unsupported, "URLs cannot be signed for this kind of bucket")
	}
	return prepared.sign, err
}

const placeholderKey = "key"

// preparedRequest takes the place of the SDK's signer, and keeps what it is given.
type preparedRequest struct {
	sign func(key string) (string, error)
}

func (p *preparedRequest) PresignHTTP(ctx context.Context, creds aws.Credentials, request *http.Request,
	payloadHash, service, region string, at time.Time, options ...func(*v4.SignerOptions),
) (string, http.Header, error) {
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	folder := strings.TrimSuffix(request.URL.Path, placeholderKey)
	p.sign = func(key string) (string, error) {
		each, address := *request, *request.URL
		address.Path, address.RawPath = folder+key, httpbinding.EscapePath(folder+key, false)
		each.URL = &address
		signed, _, err := signer.PresignHTTP(ctx, creds, &each, payloadHash, service, region, at, options...)
		return signed, err
	}
	return "", nil, nil
}

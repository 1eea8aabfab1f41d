package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	gcs "cloud.google.com/go/storage"
	"gocloud.dev/blob/gcsblob"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/option"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// gcsBucket signs with a service account's key, or through IAM as the account
// that the program runs as. A person's own sign-in cannot sign.
type gcsBucket struct {
	portable
	endpoint *url.URL // nil for Google's own
	identity googleIdentity
}

// googleIdentity is the part of a credentials file that decides how to sign.
type googleIdentity struct {
	Type       string `json:"type"`
	Email      string `json:"client_email"`
	PrivateKey string `json:"private_key"`
	// throughIAM is set for an account whose key Google holds.
	throughIAM bool
}

func openGCS(ctx context.Context, name string, props Properties, transport http.RoundTripper) (bucket, error) {
	b := &gcsBucket{}
	var options []option.ClientOption
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	if host := cmp.Or(props.First("gcs.service.host", "gcs.endpoint"), emulator); host != "" {
		if !strings.Contains(host, "://") {
			host = "http://" + host
		}
		var err error
		if b.endpoint, err = url.Parse(host); err != nil {
			return nil, api.Errorf(api.Invalid, "the GCS endpoint %q is not a URL", host)
		}
		options = append(options, option.WithEndpoint(b.endpoint.Scheme+"://"+b.endpoint.Host+"/storage/v1/"))
	}
	// The clients outlive the request that first needs them.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Transport: transport})
	tokens, err := b.authenticate(ctx, props, emulator != "")
	if err != nil {
		return nil, err
	}
	// Told neither way, the SDK would look for credentials of its own.
	if tokens == nil {
		options = append(options, option.WithoutAuthentication())
	} else {
		options, transport = append(options, option.WithCredentials(tokens)), bearing(tokens.TokenSource, transport)
	}
	client, err := gcs.NewClient(ctx, append(options, option.WithHTTPClient(&http.Client{Transport: transport}))...)
	if err != nil {
		return nil, err
	}
	client.SetRetry(gcs.WithPolicy(gcs.RetryNever))
	b.gcs = client.Bucket(name)
	b.blobs, err = gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: client})
	return b, err
}

// bearing is an oauth2.Transport that can be canceled while it waits for a token.
func bearing(tokens oauth2.TokenSource, next http.RoundTripper) httpfetch.Sender {
	return func(request *http.Request) (*http.Response, error) {
		token, err := httpfetch.Abandonable(request.Context(), tokens.Token)
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		token.SetAuthHeader(request)
		return next.RoundTrip(request)
	}
}

// authenticate returns nil for anonymous access.
func (b *gcsBucket) authenticate(ctx context.Context, props Properties, emulated bool) (*google.Credentials, error) {
	const scope = "https://www.googleapis.com/auth/cloud-platform"
	if token := props["gcs.oauth2.token"]; token != "" {
		return &google.Credentials{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}, nil
	}
	if props.Enabled("gcs.no-auth") {
		return nil, nil
	}
	key := []byte(props["gcs.jsonkey"])
	keyFile := props["gcs.keypath"]
	if emulated {
		keyFile = cmp.Or(keyFile, os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	}
	var creds *google.Credentials
	var err error
	if len(key) == 0 && keyFile != "" {
		key, err = os.ReadFile(keyFile)
	}
	switch {
	case err != nil:
	case emulated:
		_ = json.Unmarshal(key, &b.identity) // an emulator needs a key only for signed URLs
		return nil, nil
	case len(key) > 0:
		creds, err = google.CredentialsFromJSONWithType(ctx, key, google.ServiceAccount, scope)
	default:
		creds, err = google.FindDefaultCredentials(ctx, scope)
	}
	if err != nil {
		return nil, noGoogleCredentials(err)
	}
	_ = json.Unmarshal(creds.JSON, &b.identity) // there is no file on Google's own machines
	b.identity.throughIAM = b.identity.PrivateKey == "" && b.identity.Type != "authorized_user"
	return creds, nil
}

func noGoogleCredentials(err error) *api.Error {
	e := api.Errorf(api.NoCredentials, "no usable Google credentials were found").
		Try("Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS to a service account's key file. A public bucket opens as https://storage.googleapis.com/BUCKET/….")
	e.Detail, e.Err = httpfetch.Redacted(err), err
	return e
}

// open ends a read that keeps breaking off, which the SDK would resume for
// ever and without a pause.
func (b *gcsBucket) open(ctx context.Context, key string, offset, length int64) (*Object, error) {
	const mostRequests = 2
	var requests atomic.Int32
	ctx, stop := context.WithCancelCause(ctx)
	object, err := b.portable.open(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) {
		if requests.Add(1) > mostRequests {
			stop(io.ErrUnexpectedEOF)
		}
	}}), key, offset, length)
	if err != nil {
		stop(err)
		return nil, err
	}
	object.ReadCloser = stopOnClose{object.ReadCloser, stop}
	return object, nil
}

// stopOnClose ends a read's context, which its parent would otherwise hold on to.
type stopOnClose struct {
	io.ReadCloser
	stop context.CancelCauseFunc
}

func (s stopOnClose) Close() error {
	defer s.stop(nil)
	return s.ReadCloser.Close()
}

// iamKeyLife is how long Google promises to keep a key that it signs with.
const iamKeyLife = 12 * time.Hour

func (b *gcsBucket) signer(_ context.Context, _ string, ttl time.Duration) (signer, error) {
	cannot := api.Errorf(api.Unsupported, "these Google credentials cannot sign URLs").
		Try("Use a service account: its key file, or `gcloud auth application-default login --impersonate-service-account` with the Token Creator role.")
	if b.identity.PrivateKey == "" && !b.identity.throughIAM {
		return signer{}, cannot
	}
	options := gcs.SignedURLOptions{
		Scheme:         gcs.SigningSchemeV4,
		Method:         http.MethodGet,
		GoogleAccessID: b.identity.Email,
		PrivateKey:     []byte(b.identity.PrivateKey),
		Expires:        time.Now().Add(min(ttl, LongestSignature-time.Second)),
	}
	if b.endpoint != nil {
		options.Hostname, options.Insecure = b.endpoint.Host, b.endpoint.Scheme == "http"
	}
	// gocloud signs only with a key that it was handed; the SDK also finds the account for IAM.
	sign := func(key string) (string, error) {
		each := options
		signed, err := b.gcs.SignedURL(key, &each)
		if err != nil {
			refused := *cannot
			refused.Detail = httpfetch.Redacted(err)
			return "", &refused
		}
		return signed, nil
	}
	// The URL's start and length are each cut to whole seconds.
	expires := options.Expires.Add(-2 * time.Second)
	return signer{sign: sign, expires: expires, temporary: b.identity.throughIAM && ttl > iamKeyLife}, nil
}

package storage

import (
	"context"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/bergscope/bergscope/inspectcore/store/storetest"
)

// signerAt is the SDK's own signer, with its clock stopped.
type signerAt struct{ at time.Time }

func (s signerAt) PresignHTTP(ctx context.Context, creds aws.Credentials, request *http.Request,
	payloadHash, service, region string, _ time.Time, options ...func(*v4.SignerOptions),
) (string, http.Header, error) {
	return v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }).
		PresignHTTP(ctx, creds, request, payloadHash, service, region, s.at, options...)
}

// Presigning makes no request.
func TestURLsAreThoseOfTheSDK(t *testing.T) {
	creds := credentials.NewStaticCredentialsProvider("KEY", "secret", "session/+=")
	keys := storetest.Files()
	keys["key"], keys["a//b/*~'(!)"], keys["/leading"] = nil, nil, nil
	for _, options := range []s3.Options{{}, {UsePathStyle: true}, {UsePathStyle: true, BaseEndpoint: aws.String("http://127.0.0.1:1/under/key")}} {
		options.Region, options.Credentials = "eu-west-1", creds
		client := s3.New(options)
		sign, err := presigner(t.Context(), client, "lake", creds.Value, time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		for key := range keys {
			got, _ := sign(key)
			address, _ := url.Parse(got)
			at, _ := time.Parse("20060102T150405Z", address.Query().Get("X-Amz-Date"))
			want, err := s3.NewPresignClient(client).PresignGetObject(t.Context(), &s3.GetObjectInput{Bucket: aws.String("lake"), Key: &key},
				func(o *s3.PresignOptions) { o.Expires, o.Presigner = time.Hour, signerAt{at} })
			if err != nil || got != want.URL {
				t.Errorf("%s is signed as\n%s; want\n%v, %v", key, got, want, err)
			}
		}
	}
}

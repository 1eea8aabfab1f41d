package storage

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// AWSConfig returns the standard AWS configuration, overlaid with the
// properties of one service ("s3", "glue", "rest") and those under "client.".
func AWSConfig(ctx context.Context, service string, props Properties) (aws.Config, error) {
	get := func(name string) string { return props.First(service+"."+name, "client."+name) }
	options := []func(*config.LoadOptions) error{
		config.WithRegion(get("region")),
		config.WithSharedConfigProfile(cmp.Or(get("profile-name"), props["aws-profile"])),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(httpfetch.Tune)),
		config.WithLogger(logging.Nop{}),
		// Renewing early keeps fresh URLs from dying with their credentials.
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewalMargin }),
	}
	if key := get("access-key-id"); key != "" {
		options = append(options, config.WithCredentialsProvider(
			credentials.NewStaticCredentialsProvider(key, get("secret-access-key"), get("session-token"))))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return cfg, api.Errorf(api.NoCredentials, "the AWS configuration cannot be used: %w", err).
			Try("Check AWS_PROFILE and the files in ~/.aws.")
	}
	cfg.HTTPClient = httpfetch.Watched(cfg.HTTPClient.Do)
	cfg.Region = cmp.Or(cfg.Region, "us-east-1")
	if role := get("role-arn"); role != "" {
		cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), role))
	}
	if endpoint := props[service+".endpoint"]; endpoint != "" {
		cfg.BaseEndpoint = &endpoint
	}
	return cfg, nil
}

// renewalMargin is how long before their end credentials count as ended.
const renewalMargin = time.Minute

// NoAWSCredentials explains a credential chain that gave nothing.
func NoAWSCredentials(err error) *api.Error {
	e := api.Errorf(api.NoCredentials, "no AWS credentials were found").
		Try("Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or run `aws sso login`.")
	e.Detail, e.Err = httpfetch.Redacted(err), err
	return e
}

// awsExpiry returns when creds end, or zero if they do not say.
func awsExpiry(creds aws.Credentials, props Properties) time.Time {
	switch {
	case creds.CanExpire:
		return creds.Expires.Add(renewalMargin)
	case creds.SessionToken == "":
		return time.Time{}
	case creds.Source == config.CredentialsSourceName:
		// `aws configure export-credentials` and aws-vault set this.
		expires, _ := time.Parse(time.RFC3339, os.Getenv("AWS_CREDENTIAL_EXPIRATION"))
		return expires
	}
	return epochMillis(props.First("s3.session-token-expires-at-ms", "expiration-time"))
}

// epochMillis returns zero for anything but a number.
func epochMillis(text string) time.Time {
	ms, err := strconv.ParseInt(text, 10, 64)
	if err != nil || ms <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

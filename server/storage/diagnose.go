package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"syscall"

	gcs "cloud.google.com/go/storage"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// reply is what a store answered, whichever SDK carried it.
type reply struct {
	status int    // 0 if there was no answer
	code   string // the store's own, such as "NoSuchBucket"
	region string // where S3 says that the bucket is
	header http.Header
}

func (r reply) denied() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
}

var expectedRegion = regexp.MustCompile(`expecting '([a-z0-9-]+)'`)

func replyOf(err error) reply {
	var r reply
	if e, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && e.Response != nil && e.Response.Response != nil {
		r.status, r.header = e.HTTPStatusCode(), e.Response.Header
		r.region = r.header.Get("X-Amz-Bucket-Region")
		if e, ok := errors.AsType[smithy.APIError](err); ok {
			r.code = e.ErrorCode()
			if match := expectedRegion.FindStringSubmatch(e.ErrorMessage()); match != nil {
				r.region = match[1]
			}
		}
	} else if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
		r.status, r.code = e.StatusCode, e.ErrorCode
		if e.RawResponse != nil {
			r.header = e.RawResponse.Header
		}
	} else if errors.Is(err, gcs.ErrBucketNotExist) {
		r.status, r.code = http.StatusNotFound, "NoSuchBucket"
	} else if errors.Is(err, gcs.ErrObjectNotExist) {
		r.status = http.StatusNotFound
	} else if e, ok := errors.AsType[*googleapi.Error](err); ok {
		r.status, r.header = e.Code, e.Header
	}
	return r
}

// diagnose turns an SDK's error into the file, the cause and the next step.
func diagnose(ctx context.Context, a address, location string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return api.AsError(ctx.Err())
	}
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e.In(location)
	}
	if a.kind == onDisk {
		return diskFault(err).In(location)
	}
	if e, ok := errors.AsType[*oauth2.RetrieveError](err); ok && !store.Passing(e.Response.StatusCode) {
		return noGoogleCredentials(e).In(location)
	}
	if r := replyOf(err); r.status >= 300 {
		return refusal(a, r).In(location)
	}
	return httpfetch.Unreachable(string(a.kind), err).In(location)
}

func diskFault(err error) *api.Error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return api.Errorf(api.NotFound, "there is no such file or folder").Try("Check the path.")
	case errors.Is(err, fs.ErrPermission):
		return api.Errorf(api.AccessDenied, "permission was denied").Try("Check the permissions of the file and its folders.")
	case errors.Is(err, syscall.EMFILE), errors.Is(err, context.DeadlineExceeded):
		return api.Errorf(api.Unavailable, "the file cannot be read just now: %w", err).Try("Try again.")
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return api.Errorf(api.AccessDenied, "the file cannot be read: %w", err).Try("Check the path and its disk.")
}

func refusal(a address, r reply) *api.Error {
	answer := cmp.Or(r.code, http.StatusText(r.status))
	switch r.code {
	case "NoSuchBucket", "ContainerNotFound":
		return api.Errorf(api.NotFound, "the bucket %s does not exist", a.bucket).Try("Check its name, and the endpoint or account in use.")
	case "ExpiredToken", "TokenRefreshRequired":
		return api.Errorf(api.Expired, "the credentials have expired").Try("Renew them, for example with `aws sso login`.")
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "AuthenticationFailed", "InvalidAuthenticationInfo":
		return api.Errorf(api.AccessDenied, "%s does not accept the credentials (%s)", a.kind, answer).
			Try("Check that they are current, and meant for this endpoint or account.")
	case "RequestTimeTooSkewed":
		return api.Errorf(api.AccessDenied, "this machine's clock differs too much from the store's").Try("Set the clock.")
	case "InvalidObjectState", "BlobArchived", "BlobBeingRehydrated":
		return api.Errorf(api.AccessDenied, "the file is in archive storage").Try("Restore it, or choose a snapshot that does not need it.")
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		r.status = http.StatusMovedPermanently
	case "RequestTimeout":
		r.status = http.StatusRequestTimeout
	}
	switch {
	case r.status == http.StatusMovedPermanently && a.kind == onS3:
		return api.Errorf(api.WrongRegion, "the bucket %s is in another region (%s)", a.bucket, cmp.Or(r.region, answer)).
			Try("Set AWS_REGION to %s, and check AWS_ENDPOINT_URL if it is set.", cmp.Or(r.region, "the bucket's region"))
	case r.status == http.StatusNotFound:
		return api.Errorf(api.NotFound, "there is no such file").Try("Check the path.")
	case r.denied():
		return api.Errorf(api.AccessDenied, "%s denied access (%s)", a.kind, answer).Try("The credentials need %s there.", readPermission(a.kind))
	case store.Passing(r.status):
		return store.Busy(fmt.Sprintf("%s answered %d (%s)", a.kind, r.status, answer), r.header.Get("Retry-After"))
	}
	return api.Errorf(api.AccessDenied, "%s refused the request with %d (%s)", a.kind, r.status, answer).
		Try("Check the bucket's name, the endpoint and the region.")
}

func readPermission(k kind) string {
	switch k {
	case onGCS:
		return "the Storage Object Viewer role"
	case onAzure:
		return "the Storage Blob Data Reader role"
	default:
		return "s3:GetObject and s3:ListBucket"
	}
}

package remote

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// diagnose explains a failed reply. Of the body it repeats only the store's
// error code, because the rest can hold the signature.
func diagnose(response Response) *api.Error {
	body := string(response.Body[:min(len(response.Body), 4096)])
	code := xmlWord(body, "Code")
	reason := strings.TrimSpace("HTTP " + strconv.Itoa(response.Status) + " " + code)
	if failure := new(api.Error); json.Unmarshal(response.Body, failure) == nil && failure.Code != "" && failure.Cause != "" {
		// The server streams this file, and has diagnosed it already.
		if failure.Code != api.Unavailable || response.RetryAfter == "" {
			return failure
		}
		return store.Busy(failure.Cause, response.RetryAfter)
	}

	switch status := response.Status; {
	case store.Passing(status), code == "RequestTimeout":
		return store.Busy("the host is busy or failing ("+reason+")", response.RetryAfter)
	case code == "NoSuchBucket", code == "ContainerNotFound":
		return api.Errorf(api.NotFound, "the bucket does not exist (%s)", reason).Try("Check its name and the endpoint.")
	case status == 404, status == 410:
		return api.Errorf(api.NotFound, "the file was not found (%s)", reason).Try("Check the location. The file may have been deleted.")
	case containsAny(body, "has expired", "ExpiredToken", "Signature not valid in the specified time frame", "Signed expiry time"):
		return expiredURL()
	case containsAny(body, "PermanentRedirect", "IllegalLocationConstraint", "' is wrong; expecting '"), status == 301:
		failure := api.Errorf(api.WrongRegion, "the bucket is in another region than the URL was signed for (%s)", reason)
		if region := xmlWord(body, "Region"); region != "" {
			return failure.Try("Set AWS_REGION=%s where the URLs are signed.", region)
		}
		return failure.Try("Set AWS_REGION to the bucket's region where the URLs are signed.")
	case code == "InvalidObjectState", code == "BlobArchived":
		return api.Errorf(api.AccessDenied, "the file is in an archive tier (%s)", reason).Try("Restore it in the store first.")
	case code == "SignatureDoesNotMatch", code == "InvalidAccessKeyId":
		return api.Errorf(api.AccessDenied, "the store rejected the URL's signature (%s)", reason).
			Try("Check the credentials that signed it, and that the URL was copied whole.")
	case status == 400, status == 401, status == 403:
		return api.Errorf(api.AccessDenied, "access was denied (%s)", reason).
			Try("Check that the file exists and that you may read it. A private store needs bergscope serve or a share link.")
	}
	return api.Errorf(api.Unsupported, "the host gave an answer that is not the file (%s)", reason).Try("Check the URL.")
}

func expiredURL() *api.Error {
	return api.Errorf(api.Expired, "the presigned URL has expired").Try("Ask for a new one.")
}

func containsAny(text string, marks ...string) bool {
	for _, mark := range marks {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// xmlWord returns the content of the first such element, if it is one word.
func xmlWord(body, element string) string {
	_, rest, _ := strings.Cut(body, "<"+element+">")
	word, _, closed := strings.Cut(rest, "<")
	const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
	if !closed || len(word) > 64 || strings.Trim(word, wordCharacters) != "" {
		return ""
	}
	return word
}

// Expiry returns the time at which an S3, GCS or Azure presigned URL says it ends.
func Expiry(presigned string) (time.Time, bool) {
	_, rawQuery, _ := strings.Cut(presigned, "?")
	query, _ := url.ParseQuery(rawQuery) // what does parse is enough
	for _, prefix := range []string{"X-Amz-", "X-Goog-"} {
		signed, dateErr := time.Parse("20060102T150405Z", query.Get(prefix+"Date"))
		seconds, err := strconv.ParseInt(query.Get(prefix+"Expires"), 10, 32)
		if dateErr == nil && err == nil {
			return signed.Add(time.Duration(seconds) * time.Second), true
		}
	}
	if seconds, err := strconv.ParseInt(query.Get("Expires"), 10, 64); err == nil {
		return time.Unix(seconds, 0), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", time.DateOnly} {
		if end, err := time.Parse(layout, query.Get("se")); err == nil {
			return end, true
		}
	}
	return time.Time{}, false
}

package api

import (
	"fmt"
	"strconv"
	"strings"
)

// CORSAdvice explains that a page at origin cannot read the store that holds
// location, with the rule to paste for that cloud. The location is a store
// path or a presigned URL, of which nothing is repeated.
func CORSAdvice(location, origin string) *Error {
	e := Errorf(Blocked, "the browser could not read the store: it is out of reach, or its CORS rules do not allow %s", origin)
	quoted := strconv.Quote(origin)
	has := func(marks ...string) bool {
		for _, mark := range marks {
			if strings.Contains(location, mark) {
				return true
			}
		}
		return false
	}
	scheme, _, _ := strings.Cut(location, "://")
	switch {
	case scheme == "gs" || scheme == "gcs" || has("X-Goog-Signature=", "//storage.googleapis.com/"):
		e.Next = "Save this rule as cors.json and run: gcloud storage buckets update gs://BUCKET --cors-file=cors.json"
		e.Detail = fmt.Sprintf(`[{"origin": [%s], "method": ["GET"],
  "responseHeader": ["Range", "Content-Range"], "maxAgeSeconds": 3600}]`, quoted)
	case scheme == "azblob" || strings.HasPrefix(scheme, "abfs") || strings.HasPrefix(scheme, "wasb") ||
		has(".core.windows.net/") || has("sv=") && has("sig="):
		e.Next = "Run this command to add the rule to the storage account."
		e.Detail = fmt.Sprintf(`az storage cors add --account-name ACCOUNT --services b \
  --methods GET --origins %s \
  --allowed-headers Range --exposed-headers Content-Range --max-age 3600`, quoted)
	case strings.HasPrefix(scheme, "s3") || has("X-Amz-Signature=", ".amazonaws.com/"):
		e.Next = "Add this rule to the bucket's, in cors.json, and run: aws s3api put-bucket-cors --bucket BUCKET --cors-configuration file://cors.json"
		e.Detail = fmt.Sprintf(`{"CORSRules": [{"AllowedOrigins": [%s],
  "AllowedMethods": ["GET"], "AllowedHeaders": ["Range"],
  "ExposeHeaders": ["Content-Range"], "MaxAgeSeconds": 3600}]}`, quoted)
	default:
		e.Next = "Have the host send these headers."
		e.Detail = "Access-Control-Allow-Origin: " + origin +
			"\nAccess-Control-Allow-Headers: Range\nAccess-Control-Expose-Headers: Content-Range"
	}
	return e
}

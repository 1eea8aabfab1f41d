package testservices

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var sigV4Header = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/(\d{8}/[^/]+/[^/]+/aws4_request), ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// signedForAWS checks a Signature Version 4 header as services other than S3
// do. It follows AWS's description, not its SDK, which made the signature.
func signedForAWS(r *http.Request, region, service string) bool {
	parts := sigV4Header.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil || parts[1] != AccessKey || !strings.HasSuffix(parts[2], "/"+region+"/"+service+"/aws4_request") {
		return false
	}
	scope, names, signature := parts[2], parts[3], parts[4]
	body, _ := io.ReadAll(r.Body) // a short one fails the check
	r.Body = io.NopCloser(bytes.NewReader(body))

	spaces := strings.NewReplacer("+", "%20")
	path := strings.ReplaceAll(spaces.Replace(url.QueryEscape(r.URL.EscapedPath())), "%2F", "/") // escaped twice
	lines := []string{r.Method, path, spaces.Replace(r.URL.Query().Encode())}
	for name := range strings.SplitSeq(names, ";") {
		value := strings.Join(r.Header.Values(name), ",")
		if name == "host" {
			value = r.Host
		}
		lines = append(lines, name+":"+value)
	}
	request := strings.Join(append(lines, "", names, hexSum(body)), "\n")
	toSign := strings.Join([]string{"AWS4-HMAC-SHA256", r.Header.Get("X-Amz-Date"), scope, hexSum([]byte(request))}, "\n")
	key := []byte("AWS4" + SecretKey)
	for _, step := range append(strings.Split(scope, "/"), toSign) {
		hash := hmac.New(sha256.New, key)
		hash.Write([]byte(step))
		key = hash.Sum(nil)
	}
	return hex.EncodeToString(key) == signature
}

func hexSum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

package storage

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// kind is a family of stores.
type kind string

const (
	onDisk  kind = "disk"
	onS3    kind = "S3"
	onGCS   kind = "GCS"
	onAzure kind = "Azure"
	onWeb   kind = "web"
)

// address is a path taken apart, so that two spellings of one object are equal.
type address struct {
	kind kind
	// bucket is an S3 or GCS bucket, an Azure container with "@host" if the
	// path names one, or a web origin.
	bucket string
	key    string
}

// parse refuses a path whose meaning could change on its way to the store.
func parse(location string) (address, error) {
	a, err := split(location)
	if err != nil {
		return a, err
	}
	if strings.ContainsRune(a.key, 0) || a.climbs() {
		return a, api.Errorf(api.OutsideTable, `the path has a ".." or a similar step, which could leave its folder`).In(location).
			Try("Give the path in full, without such steps.")
	}
	if a.kind == onDisk {
		a.key = filepath.ToSlash(filepath.Clean(a.key)) // keeps a Windows share's two slashes
	}
	return a, nil
}

func split(location string) (address, error) {
	if filepath.IsAbs(location) {
		return address{kind: onDisk, key: filepath.ToSlash(location)}, nil
	}
	if local, ok := fileURLPath(location); ok {
		return address{kind: onDisk, key: local}, nil
	}
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok {
		return address{}, api.Errorf(api.Invalid, "this is neither an absolute path nor a URL").In(location)
	}
	bucket, key, _ := strings.Cut(rest, "/")
	a := address{bucket: bucket, key: key}
	punctuation := "._-"
	switch scheme = strings.ToLower(scheme); scheme {
	case "s3", "s3a", "s3n":
		a.kind = onS3
	case "gs", "gcs":
		a.kind = onGCS
	case "azblob", "abfs", "abfss", "wasb", "wasbs":
		a.kind, punctuation = onAzure, ".-@$"
		a.bucket = strings.Replace(bucket, ".dfs.", ".blob.", 1)
	case "http", "https":
		a.kind, punctuation = onWeb, "._-:[]"
		a.bucket = scheme + "://" + strings.ToLower(bucket)
	default:
		return a, api.Errorf(api.Unsupported, "%s:// locations cannot be read", scheme).In(location).
			Try("Use a folder on disk or an s3://, gs://, azblob://, abfss:// or https:// URL.")
	}
	if !isName(bucket, punctuation) {
		// What was typed is left out: it may be a user name and password.
		return a, api.Errorf(api.Invalid, "the %s:// URL has no valid bucket or host name", scheme).
			Try("Write it as %s://NAME/path, with no password or query after NAME.", scheme)
	}
	return a, nil
}

// fileURLPath reads file:/p and file:///p as tables record them: unescaped.
func fileURLPath(location string) (string, bool) {
	rest, ok := strings.CutPrefix(location, "file:")
	if !ok {
		return "", false
	}
	if hosted, ok := strings.CutPrefix(rest, "//"); ok {
		rest = strings.TrimPrefix(hosted, "localhost")
	}
	if drive := strings.TrimPrefix(rest, "/"); filepath.VolumeName(drive) != "" {
		rest = drive
	}
	return rest, filepath.IsAbs(rest)
}

func isName(name, punctuation string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	})
}

// climbs reports a ".." step, plain or encoded. Disks and object stores take
// keys literally, so there the partition folder "p=a%2F..%2Fb" is harmless; a
// web host may decode it.
func (a address) climbs() bool {
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
	for step := range strings.FieldsFuncSeq(a.key, isSeparator) {
		if step[0] != '.' && !strings.Contains(step, "%") {
			continue
		}
		if step == "." && a.kind != onDisk {
			return true
		}
		decoded := step
		for range 3 {
			if once, err := url.PathUnescape(decoded); err == nil {
				decoded = once
			}
		}
		inner := strings.FieldsFunc(decoded, isSeparator)
		if a.kind == onWeb && slices.ContainsFunc(inner, isParentOnWeb) || len(inner) > 0 && inner[0] == ".." {
			return true
		}
	}
	return false
}

// isParentOnWeb also knows "..;x", which servlet containers read as "..".
func isParentOnWeb(step string) bool { return step == ".." || strings.HasPrefix(step, "..;") }

// holds reports whether inner is a itself or lies beneath it. "orders" does
// not hold "orders-private".
func (a address) holds(inner address) bool {
	dir := strings.TrimSuffix(a.key, "/")
	rest, ok := strings.CutPrefix(inner.key, dir)
	return a.kind == inner.kind && a.bucket == inner.bucket && ok && (dir == "" || rest == "" || rest[0] == '/')
}

// IsURL reports whether location has a scheme, unlike a path on disk.
func IsURL(location string) bool {
	scheme, _, ok := strings.Cut(location, "://")
	return ok && isName(scheme, "+.-") || strings.HasPrefix(location, "file:/")
}

// IsLocal reports whether an absolute location lies on this machine's disk.
func IsLocal(location string) bool {
	a, err := split(location)
	return err == nil && a.kind == onDisk
}

// Holds reports whether location is prefix or lies beneath it, however each
// is spelled.
func Holds(prefix, location string) bool {
	outer, err := parse(prefix)
	if err != nil {
		return false
	}
	inner, err := parse(location)
	return err == nil && outer.holds(inner)
}

// Canonical returns an absolute location in its usual spelling, with no slash
// at the end: s3:// for s3a://, and a plain path for file://.
func Canonical(location string) (string, error) {
	a, err := parse(location)
	if err != nil {
		return "", err
	}
	switch a.kind {
	case onDisk:
		return a.key, nil
	case onS3:
		location = "s3://" + a.bucket + "/" + a.key
	case onGCS:
		location = "gs://" + a.bucket + "/" + a.key
	case onAzure, onWeb:
	}
	return strings.TrimRight(location, "/"), nil
}

// signedQuery tells a pasted signature from a question mark in a folder's name.
var signedQuery = regexp.MustCompile(`(?i)(^|&)(sig|signature|x-amz-signature|x-goog-signature)=`)

// Absolute turns a location as a user types it into a canonical one. A path is
// taken from the working folder, and an http or file URL is unescaped.
func Absolute(typed string) (string, error) {
	if !IsURL(typed) {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(typed), "~/"); ok {
			if home, err := os.UserHomeDir(); err == nil {
				typed = filepath.Join(home, rest)
			}
		}
		absolute, err := filepath.Abs(typed)
		if err != nil {
			return "", diskFault(err).In(typed)
		}
		return Canonical(absolute)
	}
	if local, ok := fileURLPath(typed); ok {
		// A browser escapes such a URL, and Iceberg's writers do not.
		if _, err := os.Lstat(local); err != nil {
			if unescaped, err := url.PathUnescape(local); err == nil {
				local = unescaped
			}
		}
		return Absolute(local)
	}
	literal, _ := store.Literal(typed)
	if location, query, _ := strings.Cut(literal, "?"); signedQuery.MatchString(query) {
		if _, err := split(location); err != nil {
			return "", err
		}
		return "", api.Errorf(api.Invalid, "a signature cannot be part of this kind of URL").In(location).
			Try("Leave out the query, and give the store's credentials in the environment, as with AZURE_STORAGE_SAS_TOKEN.")
	}
	return Canonical(literal)
}

package store

import (
	"net/url"
	"strings"
)

// IsHTTP reports whether a path or URL is on an HTTP host.
func IsHTTP(path string) bool {
	scheme, _, _ := strings.Cut(path, "://")
	return scheme != path && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// Literal turns a location as a user gives it into a path, and splits off an
// HTTP URL's query, which may hold a signature. Only HTTP URLs are escaped.
func Literal(location string) (path, query string) {
	if !IsHTTP(location) {
		return location, ""
	}
	path, _, _ = strings.Cut(location, "#")
	path, query, _ = strings.Cut(path, "?")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return path, query
}

// URL escapes an HTTP path for a request. It undoes [Literal].
func URL(path string) string {
	root, rest := SplitRoot(path)
	// S3 reads a plus sign in a path as a space.
	return root + strings.ReplaceAll((&url.URL{Path: rest}).EscapedPath(), "+", "%2B")
}

// SplitRoot splits "s3://lake/a/b" into "s3://lake" and "/a/b". A path with no
// scheme has no root.
func SplitRoot(path string) (root, rest string) {
	scheme, after, ok := strings.Cut(path, "://")
	if !ok || strings.Contains(scheme, "/") {
		return "", path
	}
	host, _, _ := strings.Cut(after, "/")
	return path[:len(scheme)+len("://")+len(host)], after[len(host):]
}

// Join returns the path of name in dir.
func Join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// Split returns a path's folder and last name.
func Split(path string) (dir, name string) {
	root, rest := SplitRoot(path)
	slash := strings.LastIndexByte(rest, '/')
	return root + rest[:max(slash, 0)], rest[slash+1:]
}

// Under returns path relative to dir, if it is dir or lies beneath it. A
// sibling with a longer name, or a path that climbs with "..", does not.
func Under(path, dir string) (rel string, ok bool) {
	rest, ok := strings.CutPrefix(path, strings.TrimRight(dir, "/"))
	if !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	for name := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '/' || r == '\\' }) {
		if name == ".." {
			return "", false
		}
	}
	return strings.TrimLeft(rest, "/"), true
}

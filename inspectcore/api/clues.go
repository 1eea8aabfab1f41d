package api

import (
	"slices"
	"strings"
	"unicode"
)

// maxClues bounds the paths taken from one text.
const maxClues = 100

// Tokens splits an error message or a stack trace at spaces, quotes and
// brackets, and takes the punctuation of a sentence off each piece.
func Tokens(text string) []string {
	// A trace that was copied out of JSON keeps its escapes.
	text = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ", `\/`, "/").Replace(text)
	tokens := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("\"'`“”‘’<>()[]{},;|\\", r)
	})
	for i, token := range tokens {
		tokens[i] = strings.TrimRight(token, ".:!?")
	}
	return tokens
}

// PathsIn picks out of a text, in order, what may be the paths or names of a
// table's files. It drops the query of a URL, which may hold a signature.
func PathsIn(text string) (paths []string) {
	for _, token := range Tokens(text) {
		if path := asPath(token); path != "" && len(paths) < maxClues && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func asPath(token string) string {
	token, _, _ = strings.Cut(token, "?")
	// A label may come first, as in path=s3://…
	if label, rest, ok := strings.Cut(token, "="); ok && !strings.Contains(label, "/") {
		if first, _, _ := strings.Cut(rest, "/"); first == "" || first == rest || strings.HasSuffix(first, ":") {
			token = rest
		}
	}
	nameAt := strings.LastIndexByte(token, '/') + 1
	// An offset or a range may follow, as in f.parquet:0+1024.
	if cut := strings.IndexAny(token[nameAt:], ":#@"); cut > 0 {
		token = token[:nameAt+cut]
	}
	name := token[nameAt:]
	for _, ending := range []string{".parquet", ".parq", ".orc", ".avro", ".puffin", ".stats", ".metadata.json", ".metadata.json.gz"} {
		// A Java package such as org.apache.parquet is no file.
		if stem, ok := strings.CutSuffix(name, ending); ok && stem != "" && (nameAt > 0 || strings.ContainsAny(stem, "0123456789-_") || !strings.Contains(stem, ".")) {
			return token
		}
	}
	// Files that Hive wrote have no ending.
	if strings.Contains(token, ":/") && name != "" && unicode.IsDigit(rune(name[0])) && strings.Contains(name, "_") {
		return token
	}
	return ""
}

// TableOfPath returns the folder of the table that a file's path suggests, or "".
func TableOfPath(path string) string {
	at := max(strings.LastIndex(path, "/data/"), strings.LastIndex(path, "/metadata/"))
	if at <= 0 || !strings.Contains(path, ":/") && path[0] != '/' {
		return ""
	}
	return path[:at]
}

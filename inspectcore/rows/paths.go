package rows

import (
	"strings"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Target returns the one data file that a deletion vector or a position delete
// file names, or "" if its entry does not show that there is only one.
func Target(file *manifest.Entry) string {
	if file.ReferencedDataFile != "" {
		return file.ReferencedDataFile
	}
	if lower, upper, ok := pathBounds(file); ok && lower == upper {
		return lower
	}
	return ""
}

func pathBounds(file *manifest.Entry) (lower, upper string, ok bool) {
	const truncated = 16 // the default length of a bound, which leaves too little of a path
	low, _ := manifest.Find(file.LowerBounds, DeletePathID)
	high, _ := manifest.Find(file.UpperBounds, DeletePathID)
	return string(low), string(high), len(low) > truncated && len(high) > truncated
}

// mayName reports whether a position delete file's bounds allow the path, however it spells it.
func mayName(file *manifest.Entry, path string) bool {
	lower, upper, ok := pathBounds(file)
	low, high, local := localPath(lower), localPath(upper), localPath(path)
	sameRoot := strings.TrimSuffix(lower, low) == strings.TrimSuffix(upper, high)
	return !ok || !sameRoot || !strings.HasPrefix(high, "/") || low <= local && local <= high
}

// samePath reports whether a delete file and a manifest name the same data
// file. Some writers qualify a path with its file system in one and not the other.
func samePath(a, b string) bool {
	if a == b {
		return true
	}
	hostA, hostB := host(a), host(b)
	return localPath(a) == localPath(b) && (hostA == hostB || hostA == "" || hostB == "")
}

// localPath is a path without its scheme and host.
func localPath(path string) string {
	_, rest := store.SplitRoot(path)
	return strings.TrimPrefix(rest, "file:")
}

func host(path string) string {
	root, _ := store.SplitRoot(path)
	_, host, _ := strings.Cut(root, "://")
	return host
}

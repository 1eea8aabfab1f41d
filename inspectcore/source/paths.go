package source

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// root stands a folder that can be read in for a recorded prefix.
type root struct {
	recorded string // canonical
	actual   string
	// guessed marks a prefix other than the recorded location. What is not
	// found beneath its folder may really lie elsewhere.
	guessed bool
}

// Canonical returns one spelling for the ways in which writers record a path:
// s3a and s3n as s3, abfs and wasb as abfss, file and hdfs URLs as bare paths,
// and a Windows path as C:/folder/file.
func Canonical(path string) string {
	if local := strings.TrimLeft(strings.TrimPrefix(path, "file:"), "/"); hasDrive(local) {
		return strings.ToUpper(local[:1]) + strings.ReplaceAll(local[1:], `\`, "/")
	}
	scheme, rest, ok := strings.Cut(path, ":")
	if !ok || !strings.HasPrefix(rest, "/") || strings.Contains(scheme, "/") {
		return strings.TrimPrefix(path, "./")
	}
	switch strings.ToLower(scheme) {
	case "s3a", "s3n":
		return "s3:" + rest
	case "gcs":
		return "gs:" + rest
	case "abfs", "wasb", "wasbs":
		return "abfss:" + strings.Replace(rest, ".blob.core.", ".dfs.core.", 1)
	case "file", "hdfs":
		if strings.HasPrefix(rest, "//") {
			_, rest = store.SplitRoot(path)
		}
		return rest
	}
	return path
}

func hasDrive(path string) bool {
	return len(path) > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\') && unicode.IsLetter(rune(path[0]))
}

func canonicalFolder(path string) string { return strings.TrimRight(Canonical(path), "/") }

// findRoots settles where the table lies and which recorded prefixes stand for it.
func (t *Table) findRoots() {
	metadataDir, _ := store.Split(t.MetadataFile)
	recorded, recordedDirs := canonicalFolder(t.Meta.Location), t.recordedMetadataDirs()
	if recorded == canonicalFolder(metadataDir) {
		t.Location = metadataDir
	}
	inPlace := recorded == canonicalFolder(t.Location)
	// Metadata can lie where it was written but apart from the data: with
	// write.metadata.path, or in a sub-folder, as a Delta table publishes it.
	_, nested := store.Under(canonicalFolder(metadataDir), recorded)
	metadataApart := !inPlace && slices.Contains(recordedDirs, canonicalFolder(metadataDir)) &&
		(t.Meta.Properties["write.metadata.path"] != "" || nested && len(recordedDirs) == 1)
	if t.Moved = !inPlace && !metadataApart; !t.Moved {
		t.roots = []root{{recorded: canonicalFolder(t.Location), actual: t.Location}}
		return
	}
	t.roots = []root{{recorded: recorded, actual: t.Location}, {recorded: canonicalFolder(t.Location), actual: t.Location}}
	for _, dir := range recordedDirs {
		_, inside := store.Under(dir, recorded)
		t.roots = append(t.roots, root{recorded: dir, actual: metadataDir, guessed: !inside})
		if parent, name := store.Split(dir); name == "metadata" && !inside {
			t.roots = append(t.roots, root{recorded: parent, actual: t.Location, guessed: true})
		}
	}
	slices.SortStableFunc(t.roots, func(a, b root) int { return cmp.Compare(len(b.recorded), len(a.recorded)) })
}

// recordedMetadataDirs returns the folders in which snapshots say their manifest lists lie.
func (t *Table) recordedMetadataDirs() []string {
	const most = 16 // a table that has moved more often than this is not honest
	var dirs []string
	last := ""
	for _, s := range slices.Backward(t.Meta.Snapshots) {
		path := s.ManifestList
		if len(s.Manifests) > 0 {
			path = s.Manifests[0]
		}
		if name, ok := strings.CutPrefix(path, last); ok && last != "" && !strings.Contains(name, "/") {
			continue // as nearly all of a long history do
		}
		last = path[:strings.LastIndexByte(path, '/')+1]
		if dir, _ := store.Split(Canonical(path)); dir != "" && len(dirs) < most && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// File returns the file at a recorded path, without reading it. A path is read
// only from the table's folder or an allowed prefix, whatever the table says.
func (t *Table) File(recordedPath string, sizeHint int64) (*store.File, error) {
	path, guessed := t.resolve(recordedPath)
	if path == "" {
		return nil, t.outside(recordedPath)
	}
	file := t.Store.File(path, sizeHint)
	file.Name, file.Missing = recordedPath, errMissing
	if guessed {
		file.Missing = t.outside(recordedPath)
		file.Missing.Code = api.NotFound
		file.Missing.Cause = "the file was not found in the table's folder, and is recorded outside the table's location"
	}
	return file, nil
}

var errMissing = api.Errorf(api.NotFound, "the table needs this file, but it was not found").
	Try("If the snapshot has expired, reload the table and choose a newer one; if the table was copied, copy this file too.")

// Relative returns a recorded path from the table's folder, or as it is if it lies elsewhere.
func (t *Table) Relative(recordedPath string) string {
	if path, _ := t.resolve(recordedPath); path != "" {
		if rel, ok := store.Under(path, t.Location); ok {
			return rel
		}
	}
	return recordedPath
}

func (t *Table) resolve(recordedPath string) (path string, guessed bool) {
	canonical := Canonical(recordedPath)
	for _, r := range t.roots {
		if _, ok := store.Under(canonical, r.recorded); ok {
			path, guessed = r.actual+canonical[len(r.recorded):], r.guessed
			break
		}
	}
	if path != "" && !guessed {
		return path, false
	}
	for _, prefix := range t.Allow {
		if _, ok := store.Under(canonical, canonicalFolder(prefix)); ok {
			return strings.TrimRight(prefix, "/") + canonical[len(canonicalFolder(prefix)):], false
		}
	}
	if path == "" && t.Moved {
		path = t.beside(canonical)
	}
	return path, true
}

// beside finds a file that lay next to the table and was copied into it: a
// folder above the recorded location stands for the table's folder. A file's
// name alone is never enough.
func (t *Table) beside(canonical string) string {
	for dir := canonicalFolder(t.Meta.Location); ; {
		parent, name := store.Split(dir)
		if name == "" || parent == "" {
			return ""
		}
		if rel, ok := store.Under(canonical, parent); ok {
			if !strings.Contains(rel, "/") {
				return ""
			}
			return store.Join(t.Location, rel)
		}
		dir = parent
	}
}

func (t *Table) outside(recordedPath string) *api.Error {
	if slices.Contains(strings.Split(strings.ReplaceAll(recordedPath, `\`, "/"), "/"), "..") {
		return api.Errorf(api.OutsideTable, `the recorded path climbs out of its folder with "..", so it is not read`).In(recordedPath).
			Try("Rewrite the table's metadata with plain paths.")
	}
	err := api.Errorf(api.OutsideTable, "the file lies outside the table's folder").In(recordedPath)
	err.Prefix = t.prefixToAllow(recordedPath)
	return err.Try("If you trust the table, add --allow %s.", err.Prefix)
}

// prefixToAllow names a prefix that is likely to hold the file's fellows too.
func (t *Table) prefixToAllow(recordedPath string) string {
	p := t.Meta.Properties
	for _, prefix := range []string{t.Meta.Location, p["write.data.path"], p["write.object-storage.path"], p["write.folder-storage.path"], p["write.metadata.path"]} {
		if _, ok := store.Under(Canonical(recordedPath), canonicalFolder(prefix)); ok && prefix != "" {
			return strings.TrimRight(prefix, "/")
		}
	}
	dir, _ := store.Split(recordedPath)
	for {
		parent, name := store.Split(dir)
		if !strings.Contains(name, "=") { // a partition's folder
			return dir
		}
		dir = parent
	}
}

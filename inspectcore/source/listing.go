package source

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const metadataSuffix = ".metadata.json"

var (
	hadoopName  = regexp.MustCompile(`^v(\d+)(?:\.gz)?\.metadata\.json(?:\.gz)?$`)
	catalogName = regexp.MustCompile(`^(\d+)-.*\.metadata\.json(?:\.gz)?$`)
	uuidKey     = regexp.MustCompile(`"table-uuid"\s*:\s*"([^"]+)"`)
)

// IsMetadataFile reports whether a folder's listing counts name as a metadata file.
func IsMetadataFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), metadataSuffix) && !strings.HasPrefix(name, ".")
}

// IsCatalogStyle reports whether a metadata file is named as catalogs name
// theirs: 00013-<uuid>.metadata.json.
func IsCatalogStyle(path string) bool {
	_, name := store.Split(path)
	return catalogName.MatchString(name)
}

type listedFile struct {
	name    string
	version int64 // -1 if the name has none
}

// metadataFiles returns the metadata files in a listing, newest first.
func metadataFiles(entries []store.Entry) []listedFile {
	var files []listedFile
	for _, entry := range entries {
		if entry.Dir || !IsMetadataFile(entry.Name) {
			continue
		}
		file := listedFile{entry.Name, -1}
		for _, pattern := range []*regexp.Regexp{hadoopName, catalogName} {
			if match := pattern.FindStringSubmatch(entry.Name); match != nil {
				file.version, _ = strconv.ParseInt(match[1], 10, 64) // too many digits give the largest number
			}
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b listedFile) int {
		return cmp.Or(cmp.Compare(b.version, a.version), cmp.Compare(a.name, b.name))
	})
	return files
}

// loadNewest reads the highest-numbered file, unless there is reason to doubt it.
func (t *Table) loadNewest(ctx context.Context, dir string, files []listedFile) error {
	newest := files[0]
	if len(files) > 1 && files[1].version == newest.version {
		why := "have the same version number"
		if newest.version < 0 {
			why = "have no version number"
		}
		return ambiguous(dir, newest.name, files[1].name, why)
	}
	if err := t.load(ctx, store.Join(dir, newest.name)); err != nil {
		return err
	}
	strangers := t.strangers(files[1:])
	uuids, err := parallel.Map(ctx, strangers, len(strangers), func(ctx context.Context, f listedFile) (string, error) {
		return t.tableUUID(ctx, store.Join(dir, f.name))
	})
	for i, uuid := range uuids {
		if uuid != "" && t.Meta.UUID != "" && !strings.EqualFold(uuid, t.Meta.UUID) {
			return ambiguous(dir, newest.name, strangers[i].name, "belong to different tables, by their table-uuid")
		}
	}
	t.noteCatalogStyle(newest.name, "has the highest number")
	return err
}

// strangers picks the files that could be another table's. The chosen file's
// log vouches for those it names, and a table numbers its versions without
// gaps, so it is enough to try repeated numbers and the top of each run.
func (t *Table) strangers(older []listedFile) []listedFile {
	const most = 8
	logged := map[string]bool{}
	for _, entry := range t.Meta.MetadataLog {
		_, name := store.Split(entry.File)
		logged[name] = true
	}
	var picked []listedFile
	for i, file := range older {
		continuesRun := i > 0 && !logged[older[i-1].name] && older[i-1].version == file.version+1
		repeated := i+1 < len(older) && older[i+1].version == file.version
		if !logged[file.name] && (!continuesRun || repeated) && len(picked) < most {
			picked = append(picked, file)
		}
	}
	return picked
}

// tableUUID returns a metadata file's table-uuid, or "" if it shows none.
func (t *Table) tableUUID(ctx context.Context, path string) (string, error) {
	for _, length := range []int64{peekBytes, -1} {
		data, found, err := t.tryRead(ctx, path, length)
		if !found {
			return "", err
		}
		text, _ := metadata.Inflate(data) // what inflates of a first part is enough
		if match := uuidKey.FindSubmatch(text); match != nil {
			return string(match[1]), nil
		}
	}
	return "", nil
}

func (t *Table) noteCatalogStyle(name, because string) {
	if IsCatalogStyle(name) {
		t.note("Opened %s, which %s. Only the table's catalog knows which metadata file is current.", name, because)
	}
}

func ambiguous(dir, first, second, why string) error {
	_, first = store.Split(first)
	_, second = store.Split(second)
	return api.Errorf(api.Ambiguous, "it is ambiguous which metadata file is current: %s and %s %s", first, second, why).In(dir).
		Try("Which do you mean? Give that file's path, or open the table through its catalog.")
}

// LastParsable returns the newest metadata file that parses among the few that
// lie just below a damaged one, or "".
func LastParsable(ctx context.Context, driver store.Driver, damaged string) string {
	const most = 10
	t := &Table{Store: store.New(driver)}
	dir, name := store.Split(damaged)
	entries, _ := t.Store.List(ctx, dir) // without a listing there is no suggestion
	tried, below := 0, false
	for _, file := range metadataFiles(append(entries, store.Entry{Name: name})) {
		switch path := store.Join(dir, file.name); {
		case file.name == name:
			below = true
		case below && tried < most:
			if tried++; t.load(ctx, path) == nil {
				return path
			}
		}
	}
	return ""
}

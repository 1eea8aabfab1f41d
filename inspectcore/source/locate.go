package source

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// NamesFile reports whether a location is taken for a metadata file, unseen.
func NamesFile(location string) bool {
	return strings.HasSuffix(location, ".json") || strings.HasSuffix(location, ".json.gz")
}

// locate sets the table's Location, MetadataFile and Meta.
func (t *Table) locate(ctx context.Context, location string) error {
	if NamesFile(location) {
		return t.load(ctx, location)
	}
	dir := store.Join(location, "metadata")
	if found, err := t.loadHinted(ctx, dir); found || err != nil {
		return err
	}
	entries, err := t.Store.List(ctx, dir)
	if api.CodeOf(err) == api.Unsupported {
		return t.locateUnlisted(ctx, location)
	}
	if err != nil && api.CodeOf(err) != api.NotFound {
		return err
	}
	if names := metadataFiles(entries); len(names) > 0 {
		return t.loadNewest(ctx, dir, names)
	}
	if entries, err = t.Store.List(ctx, location); err != nil && api.CodeOf(err) != api.NotFound {
		return err
	}
	if names := metadataFiles(entries); len(names) > 0 {
		// The metadata folder itself was named, or the files lie loose.
		if found, err := t.loadHinted(ctx, location); found || err != nil {
			return err
		}
		return t.loadNewest(ctx, location, names)
	}
	if len(entries) > 0 {
		return notATable(location, entries)
	}
	if _, found, _ := t.peek(ctx, location); found {
		return t.load(ctx, location)
	}
	switch root, _ := store.SplitRoot(location); {
	case err == nil && root == "":
		return notATable(location, nil) // only a disk has empty folders
	case err != nil && root != "":
		return err // a bucket lists any folder, so it is the bucket that is missing
	}
	return api.Errorf(api.NotFound, "there is no such folder or file").In(location).
		Try("Check the path. It should be a table's folder or its metadata file.")
}

// locateUnlisted is what is left to try on a host without listings.
func (t *Table) locateUnlisted(ctx context.Context, location string) error {
	if head, found, _ := t.peek(ctx, location); found && (metadata.IsGzip(head) || bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))) {
		return t.load(ctx, location)
	}
	for _, name := range []string{"00000000000000000000.json", "_last_checkpoint"} {
		if _, found, _ := t.peek(ctx, store.Join(location, "_delta_log/"+name)); found {
			return notATable(location, []store.Entry{{Name: "_delta_log"}})
		}
	}
	return api.Errorf(api.NotFound, "no table was found: there is no usable metadata/version-hint.text, and this host cannot list a folder").In(location).
		Try("Check the address, or give the URL of the table's newest metadata file, which ends in .metadata.json.")
}

// otherFormats are the tables of other kinds, by the folder that marks them.
var otherFormats = map[string]string{"_delta_log": "a Delta Lake", ".hoodie": "an Apache Hudi"}

// MarksOtherFormat reports whether entry shows its folder to be a table of another kind.
func MarksOtherFormat(entry store.Entry) bool { return otherFormats[entry.Name] != "" }

func notATable(location string, entries []store.Entry) error {
	for _, entry := range entries {
		if MarksOtherFormat(entry) {
			return api.Errorf(api.NotATable, "this is %s table, not an Iceberg table: it has a %s folder and no Iceberg metadata", otherFormats[entry.Name], entry.Name).
				In(location).Try("Bergscope reads only Iceberg. Have the table publish Iceberg metadata, or open it with a tool for its format.")
		}
	}
	return api.Errorf(api.NotATable, "the folder is not an Iceberg table: it has no metadata/*.metadata.json file").In(location).
		Try("Give a table's own folder. If this one holds several tables, list them with: bergscope tables FOLDER.")
}

// load reads the metadata file at path.
func (t *Table) load(ctx context.Context, path string) error {
	file := t.Store.File(path, 0)
	file.Missing = api.Errorf(api.NotFound, "there is no such metadata file").Try("Check the path, or give the table's folder.")
	data, err := file.ReadFresh(ctx)
	if err != nil {
		return err
	}
	return t.use(path, data)
}

func (t *Table) use(path string, data []byte) (err error) {
	t.MetadataFile = path
	t.Location, _ = store.Split(path)
	if parent, name := store.Split(t.Location); name == "metadata" {
		t.Location = parent
	}
	t.Meta, err = metadata.Parse(path, data)
	return err
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// peekBytes is enough for a version hint, and for the table-uuid as writers place it.
const peekBytes = 1024

// peek returns the start of a file that may well not exist.
func (t *Table) peek(ctx context.Context, path string) (head []byte, found bool, err error) {
	return t.tryRead(ctx, path, peekBytes)
}

// tryRead takes for absent what hosts answer for an absent file: 404, 403 where
// listing is denied, or a page of HTML.
func (t *Table) tryRead(ctx context.Context, path string, length int64) (data []byte, found bool, err error) {
	chunk, err := t.Store.Read(ctx, path, 0, length)
	switch api.CodeOf(err) {
	case "":
		return chunk.Data, !store.IsHTTP(path) || !bytes.HasPrefix(bytes.TrimSpace(chunk.Data), []byte("<")), nil
	case api.NotFound, api.AccessDenied, api.NotGranted:
		return nil, false, nil
	}
	return nil, false, err
}

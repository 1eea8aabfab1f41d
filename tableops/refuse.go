package tableops

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
	"github.com/bergscope/bergscope/tableops/internal/stage"
)

// RefuseGlue is the error for a write to a table of AWS Glue's own catalog API.
func RefuseGlue(name string) error {
	return api.Errorf(api.Unsupported, "the table is in AWS Glue, which Bergscope only reads").In(name).
		Try("Give Glue's Iceberg REST endpoint, https://glue.REGION.amazonaws.com/iceberg, as --catalog, or make the change in Athena or Spark.")
}

func refuseMoved(opened *source.Table) error {
	return api.Errorf(api.Unsupported, "the table is a copy or was moved: it records its location as %s, which is where other engines would look for new files", opened.Meta.Location).
		In(opened.Location).Try("Make the change on the original table, or move this folder back to that location.")
}

// RefuseRemote returns why a table named by a URL cannot be written, or nil for a local path.
func RefuseRemote(location string) error {
	if _, fragment, linked := strings.Cut(location, "#"); linked && store.IsHTTP(location) {
		what := "a page link"
		if link, _ := api.ParseLink("#" + fragment); link.Share != "" {
			what = "a share link"
		}
		return api.Errorf(api.Unsupported, "%s only lets you read a table", what).
			Try("Name the table through its catalog (namespace.table --catalog URL) with your own credentials, or ask its owner to make the change.")
	}
	path, _ := store.Literal(location) // without any signature
	if store.IsHTTP(location) {
		return api.Errorf(api.Unsupported, "a table at an HTTP address can only be read").In(path).
			Try("Name the table through its catalog (namespace.table --catalog URL), or by its folder on the machine that holds it.")
	}
	if _, local := hadoop.LocalPath(location); !local {
		return api.Errorf(api.Unsupported, "a Hadoop table in an object store cannot be written safely: with no catalog to order commits, two writers can overwrite each other").
			In(path).Try("Name the table through its REST catalog (namespace.table --catalog URL); if it has none, register it in one first.")
	}
	return nil
}

// refuseCatalogFolder refuses a folder whose newest metadata file a catalog wrote.
func refuseCatalogFolder(opened *source.Table, open func(string) (*source.Table, error)) error {
	dir, name := store.Split(opened.MetadataFile)
	if _, numbered := hadoop.VersionOf(name); numbered && filepath.Base(dir) == "metadata" {
		name = ""
		entries, _ := os.ReadDir(dir) // sorted, and just read by the reader
		for _, entry := range entries {
			if source.IsCatalogStyle(entry.Name()) {
				name = entry.Name()
			}
		}
		if name == "" {
			return nil
		}
		// Files from before the table left its catalog are harmless.
		if rival, err := open(store.Join(dir, name)); err == nil && rival.Meta.LastUpdatedMs <= opened.Meta.LastUpdatedMs {
			return nil
		}
	}
	return api.Errorf(api.Unsupported, "the table belongs to a catalog: %s is a catalog-style file name, so only the catalog can say what is current, and it would not see a commit made here", name).
		In(opened.Location).Try("Name the table through its catalog: namespace.table --catalog URL.")
}

const tryItsEngine = "Load the rows with the engine that wrote the table."

// refuseUpsert turns away a table that new files cannot be added to as they should be.
func (t *Table) refuseUpsert(v *version) error {
	meta := v.reader.Meta
	if meta.Properties["encryption.key-id"] != "" {
		return api.Errorf(api.Unsupported, "the table is encrypted, and Bergscope would write its rows in the clear").In(t.name).Try(tryItsEngine)
	}
	if err := refuseUnknownTransform(meta, meta.DefaultSpecID); err != nil {
		return err.In(t.name)
	}
	for _, dir := range []string{stage.DataFolder(meta), stage.MetadataFolder(meta)} {
		// A table may not send writes anywhere that it could not send reads.
		if _, err := v.reader.File(dir+"/new", 0); err != nil {
			return api.AsError(err).In(dir)
		}
	}
	return nil
}

// refuseUnknownTransform keeps to the spec's rule that no file is committed under a transform that the writer does not know.
func refuseUnknownTransform(meta *metadata.Metadata, specID int) *api.Error {
	spec, _ := meta.Spec(specID)
	for _, field := range spec.Fields {
		if _, unknown := field.Transform.(iceberg.UnknownTransform); unknown {
			return api.Errorf(api.Unsupported, "it is partitioned by %s, a transform that Bergscope does not know", field.Transform).Try(tryItsEngine)
		}
	}
	return nil
}

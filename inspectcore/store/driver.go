// Package store fetches a table's bytes. Caching, retries, range planning and
// traffic counts are written here once, above small drivers.
//
// A path is absolute and literal: "s3://lake/t/data/ts=10%3A00/f.parquet",
// "/srv/t/metadata/v1.metadata.json" or "https://host/t/a b.avro". Nothing in
// it is escaped, so a driver that speaks HTTP escapes it with [URL].
package store

import "context"

// Driver reads objects from one kind of storage. Its failures are *api.Error
// values; those with the code api.Unavailable are retried.
type Driver interface {
	// Read returns up to length bytes from offset, or all the rest if length
	// is negative. A range that passes the object's end is cut short, perhaps
	// to nothing, and is no error.
	Read(ctx context.Context, path string, offset, length int64) (Chunk, error)
}

// Chunk is the result of one read.
type Chunk struct {
	Data []byte
	// Size is the size of the whole object, or -1 if the store did not say.
	Size int64
	// Whole is set when the store ignored the range, so Data is all of the object.
	Whole bool
}

// Lister is a Driver that can list a folder.
type Lister interface {
	// List returns what lies directly in dir. A folder that does not exist is
	// empty or api.NotFound; a path that cannot be listed is api.Unsupported.
	List(ctx context.Context, dir string) ([]Entry, error)
}

// Entry is a file or folder in a listing.
type Entry struct {
	Name string `json:"name"`
	Dir  bool   `json:"dir,omitempty"`
}

// Preparer is a Driver that gains from knowing what will be read, as one that
// signs URLs in batches does.
type Preparer interface {
	// Prepare announces reads. It does not block, and failures surface in Read.
	Prepare(ctx context.Context, paths []string)
}

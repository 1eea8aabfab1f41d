// Package stage writes the files of one snapshot: data, deletes, manifests and
// the manifest list. Nothing it writes is part of the table until the caller
// commits the snapshot, and Discard takes it all away again.
//
// iceberg-go encodes every file. Its transactions are not used: they bring
// deleted rows back when they rewrite a file, replay a stale change on a newer
// table, and URL-escape paths that readers take literally.
package stage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
)

// Stage collects one change to a table. Its Write methods may run concurrently.
type Stage struct {
	meta table.Metadata
	fs   icebergio.WriteFileIO
	id   string

	mu      sync.Mutex
	written []string
	added   []iceberg.DataFile
	removed map[FileKey]bool
	rewrite map[string]bool // manifests that hold a removed file
}

// New starts a change to the table as meta describes it.
func New(meta table.Metadata, fs icebergio.WriteFileIO) *Stage {
	return &Stage{meta: meta, fs: fs, id: uuid.NewString(), removed: map[FileKey]bool{}, rewrite: map[string]bool{}}
}

// Partition is a partition of one spec. Its values are the scalars of package values.
type Partition struct {
	SpecID int
	Values []any
}

// FileKey identifies a live file. Deletion vectors share a path and differ by Offset.
type FileKey struct {
	Path   string
	Offset int64
}

// AnyManifest stands for a manifest that the caller of Remove does not know.
const AnyManifest = ""

// Remove takes a live file, listed in the given manifest, out of the snapshot.
// The file itself stays, for older snapshots.
func (s *Stage) Remove(manifest string, file FileKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removed[file], s.rewrite[manifest] = true, true
}

// Discard deletes what was written. Call it only when the snapshot is known
// not to have been committed.
func (s *Stage) Discard() {
	for _, path := range s.written {
		_ = s.fs.Remove(path) // a file left behind is an orphan, which harms no reader
	}
	s.written = nil
}

func (s *Stage) add(files ...iceberg.DataFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.added = append(s.added, files...)
}

// newPath names a new file in dir and remembers it for Discard.
func (s *Stage) newPath(dir, prefix, suffix string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := fmt.Sprintf("%s/%s%05d-%s%s", dir, prefix, len(s.written), s.id, suffix)
	s.written = append(s.written, path)
	return path
}

// DataFolder is where a table's new data and delete files go.
func DataFolder(meta table.Metadata) string { return folder(meta, table.WriteDataPathKey, "data") }

// MetadataFolder is where a table's new manifests go.
func MetadataFolder(meta table.Metadata) string {
	return folder(meta, table.WriteMetadataPathKey, "metadata")
}

func folder(meta table.Metadata, property, name string) string {
	return strings.TrimRight(meta.Properties().Get(property, strings.TrimRight(meta.Location(), "/")+"/"+name), "/")
}

// placed is a Partition in iceberg-go's terms.
type placed struct {
	spec   iceberg.PartitionSpec
	values map[int]any
	dir    string
}

// Partition folders only help people find files, so odd characters are replaced
// rather than escaped: engines disagree on whether "%3A" in a path is a colon.
var oddInFolder = regexp.MustCompile(`[^A-Za-z0-9._=-]+`)

const longestFolderName = 80

func (s *Stage) place(p Partition) (placed, error) {
	spec := s.meta.PartitionSpecByID(p.SpecID)
	if spec == nil || spec.NumFields() != len(p.Values) {
		return placed{}, fmt.Errorf("the table has no partition spec %d with %d fields", p.SpecID, len(p.Values))
	}
	at := placed{spec: *spec, values: map[int]any{}, dir: DataFolder(s.meta)}
	types := spec.PartitionType(s.schemaFor(*spec)).FieldList
	for i, field := range spec.Fields() {
		value := typed(types[i].Type, p.Values[i])
		at.values[field.FieldID] = value
		name := oddInFolder.ReplaceAllString(field.Name+"="+field.Transform.ToHumanStr(value), "_")
		at.dir += "/" + name[:min(len(name), longestFolderName)]
	}
	return at, nil
}

// schemaFor returns the newest schema that has all of a spec's source columns,
// since a column may be dropped once only older specs use it.
func (s *Stage) schemaFor(spec iceberg.PartitionSpec) *iceberg.Schema {
	schemas := append(s.meta.Schemas(), s.meta.CurrentSchema())
	for i := len(schemas) - 1; i >= 0; i-- {
		complete := true
		for _, field := range spec.Fields() {
			_, found := schemas[i].FindFieldByID(field.SourceID())
			complete = complete && found
		}
		if complete {
			return schemas[i]
		}
	}
	return s.meta.CurrentSchema()
}

// typed gives a scalar the Go type that iceberg-go uses for t.
func typed(t iceberg.Type, v any) any {
	switch v := v.(type) {
	case int32:
		if _, ok := t.(iceberg.DateType); ok {
			return iceberg.Date(v)
		}
	case int64:
		switch t.(type) {
		case iceberg.TimeType:
			return iceberg.Time(v)
		case iceberg.TimestampType, iceberg.TimestampTzType:
			return iceberg.Timestamp(v)
		}
	case decimal128.Num:
		if t, ok := t.(iceberg.DecimalType); ok {
			return iceberg.Decimal{Val: v, Scale: t.Scale()}
		}
	case []byte:
		if _, ok := t.(iceberg.UUIDType); ok {
			return uuid.UUID(v)
		}
	}
	return v
}

// countingFile tells how many bytes went into a file.
type countingFile struct {
	file icebergio.FileWriter
	size int64
}

func (c *countingFile) Write(p []byte) (int, error) {
	n, err := c.file.Write(p)
	c.size += int64(n)
	return n, err
}

// writeFile creates path, fills it and returns its size.
func (s *Stage) writeFile(path string, fill func(*countingFile) error) (int64, error) {
	file, err := s.fs.Create(path)
	if err != nil {
		return 0, err
	}
	out := &countingFile{file: file}
	err = fill(out)
	return out.size, errors.Join(err, file.Close())
}

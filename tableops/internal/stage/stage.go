// Package stage writes the files of one snapshot: data, deletes, manifests and
// the manifest list. Nothing it writes is part of the table until the caller
// commits the snapshot, and Discard takes it all away again.
//
// arrow-go encodes Parquet; iceberg-go measures it and encodes deletion vectors.
// Its other writers are not used. Its transactions bring deleted rows back when
// they rewrite a file, replay a stale change on a newer table, and URL-escape
// paths that readers take literally. Its data files lack the spec's types for
// decimals and geometries. Its manifest code cannot write a spec with two decimal
// fields, or carry on from several kinds of manifest that other engines write.
package stage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"uuid"

	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Stage collects one change to a table. Its Write methods may run concurrently.
type Stage struct {
	table *source.Table
	meta  *metadata.Metadata
	fs    icebergio.WriteFileIO
	id    string

	mu      sync.Mutex
	written []string
	added   []entry
	removed map[fileKey]bool
	rewrite map[string]bool // manifests that hold a removed file
}

// New starts a change to one version of a table.
func New(t *source.Table, fs icebergio.WriteFileIO) *Stage {
	return &Stage{table: t, meta: t.Meta, fs: fs, id: uuid.New().String(), removed: map[fileKey]bool{}, rewrite: map[string]bool{}}
}

// Partition is a partition of one spec. Its values are the scalars of package values.
type Partition struct {
	SpecID int
	Values []any
}

// fileKey identifies a live file. Deletion vectors share a path and differ by their data file.
type fileKey struct{ path, dataFile string }

func keyOf(file *entry) fileKey { return fileKey{file.Path, file.ReferencedDataFile} }

// Remove takes a live file out of the snapshot. The file itself stays, for older snapshots.
func (s *Stage) Remove(file *manifest.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removed[keyOf(file)], s.rewrite[file.Manifest.Path] = true, true
}

// Discard deletes what was written. Call it only when the snapshot is known
// not to have been committed.
func (s *Stage) Discard() {
	for _, path := range s.written {
		_ = s.fs.Remove(path) // a file left behind is an orphan, which harms no reader
	}
	s.written = nil
}

// entryOf describes a file that iceberg-go has measured, under its real partition.
func entryOf(file iceberg.DataFile, p Partition) entry {
	e := entry{
		Content: manifest.Content(file.ContentType()), Path: file.FilePath(), Format: string(file.FileFormat()), SpecID: p.SpecID, Partition: p.Values,
		RecordCount: file.Count(), FileSize: file.FileSizeBytes(), SplitOffsets: file.SplitOffsets(),
		ColumnSizes: inOrder(file.ColumnSizes()), ValueCounts: inOrder(file.ValueCounts()), NullCounts: inOrder(file.NullValueCounts()),
		NaNCounts: inOrder(file.NaNValueCounts()), LowerBounds: inOrder(file.LowerBoundValues()), UpperBounds: inOrder(file.UpperBoundValues()),
		ContentOffset: file.ContentOffset(), ContentSize: file.ContentSizeInBytes(),
	}
	if target := file.ReferencedDataFile(); target != nil {
		e.ReferencedDataFile = *target
	}
	return e
}

func (s *Stage) add(e entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.added = append(s.added, e)
}

func inOrder[V any](byField map[int]V) (stats []manifest.Stat[V]) {
	for _, id := range slices.Sorted(maps.Keys(byField)) {
		stats = append(stats, manifest.Stat[V]{FieldID: id, Value: byField[id]})
	}
	return stats
}

// Names as Iceberg's Java library gives them, on which some catalogs' stores
// insist. Each takes a serial number and the stage's id.
const (
	dataName      = "%05d-%s.parquet"
	positionsName = "%05d-%s-deletes.parquet"
	vectorsName   = "%05d-%s-deletes.puffin"
	manifestName  = "%[2]s-m%[1]d.avro"
	listName      = "%d-%s.avro" // after "snap-" and the snapshot's id
)

// newPath names a new file in dir and remembers it for Discard.
func (s *Stage) newPath(dir, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := dir + "/" + fmt.Sprintf(name, len(s.written), s.id)
	s.written = append(s.written, path)
	return path
}

// DataFolder is where a table's new data and delete files go.
func DataFolder(meta *metadata.Metadata) string { return folder(meta, table.WriteDataPathKey, "data") }

// MetadataFolder is where a table's new manifests go.
func MetadataFolder(meta *metadata.Metadata) string {
	return folder(meta, table.WriteMetadataPathKey, "metadata")
}

func folder(meta *metadata.Metadata, property, name string) string {
	return strings.TrimRight(cmp.Or(meta.Properties[property], strings.TrimRight(meta.Location, "/")+"/"+name), "/")
}

// Partition folders only help people find files, so odd characters are replaced
// rather than escaped: engines disagree on whether "%3A" in a path is a colon.
var oddInFolder = regexp.MustCompile(`[^A-Za-z0-9._=-]+`)

const longestFolderName = 80

func (s *Stage) partitionFolder(p Partition) string {
	var dir strings.Builder
	dir.WriteString(DataFolder(s.meta))
	spec, _ := s.meta.Spec(p.SpecID)
	for i, field := range s.meta.PartitionType(spec) {
		name := oddInFolder.ReplaceAllString(field.Name+"="+manifest.PartitionText(spec.Fields[i].Transform, field.Type, p.Values[i]), "_")
		dir.WriteString("/" + name[:min(len(name), longestFolderName)])
	}
	return dir.String()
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
func (s *Stage) writeFile(path string, fill func(io.Writer) error) (int64, error) {
	file, err := s.fs.Create(path)
	if err != nil {
		return 0, err
	}
	out := &countingFile{file: file}
	err = fill(out)
	return out.size, errors.Join(err, file.Close())
}

package metadata

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/klauspost/compress/gzip"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// newestFormatVersion is the last table format that can be read.
const newestFormatVersion = 3

// noSnapshot is how some writers spell an absent snapshot id.
const noSnapshot = -1

// Parse reads a metadata file, gzipped or not. Errors call it file. The result
// holds parts of data, which must not change afterwards.
func Parse(file string, data []byte) (*Metadata, error) {
	m, err := parse(data)
	if api.CodeOf(err) == api.Internal {
		err = api.Errorf(api.Corrupt, "not a readable Iceberg metadata file: %w", err).
			Try("Open an earlier metadata file of the table, or restore this one.")
	}
	return m, api.Damaged(file, "metadata file", err)
}

// IsGzip reports whether data starts as a gzip stream does.
func IsGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

// Inflate returns a metadata file's JSON.
func Inflate(data []byte) ([]byte, error) {
	if !IsGzip(data) {
		return data, nil
	}
	inflate := func(into io.Writer, most int64) (int64, error) {
		stream, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return 0, err
		}
		return io.Copy(into, io.LimitReader(stream, most+1))
	}
	// A large file is measured first, so that one past the limit takes no memory.
	const small = 32 << 20
	text := new(bytes.Buffer)
	size, err := inflate(text, small)
	if size > small {
		const free, ratio = 64 << 20, 200 // deflate reaches that only on the same few bytes
		limit := min(store.MaxWholeFile, free+ratio*int64(len(data)))
		if size, _ = inflate(io.Discard, limit); size > limit {
			return nil, tooLarge("it inflates to more than %s, the limit for its size", api.Size(limit))
		}
		text = bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = inflate(text, size)
	}
	return text.Bytes(), err
}

func tooLarge(format string, args ...any) error {
	return api.Errorf(api.TooLarge, format, args...).Try("If the file is not damaged, expire snapshots and unused schemas with a query engine.")
}

func parse(data []byte) (*Metadata, error) {
	data, err := Inflate(data)
	if err != nil {
		return nil, err
	}
	switch data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); {
	case len(data) == 0:
		return nil, errors.New("it is empty")
	case data[0] == '<':
		return nil, errors.New("it holds HTML or XML, not JSON")
	case data[0] != '{':
		return nil, errors.New("it is not a JSON object")
	}
	doc, s := &document{}, newScanner(data)
	if doc.read(s); errors.Is(s.err, errTooManyItems) {
		return nil, tooLarge("it lists more than the limit of %s snapshots, fields, properties and other items", api.Count(maxItems))
	} else if s.err != nil {
		// A newer format may be why it cannot be read.
		if doc.FormatVersion = formatVersion(data); doc.FormatVersion <= newestFormatVersion {
			return nil, s.err
		}
	}
	if err := doc.validate(); err != nil {
		return nil, err
	}
	return doc.build()
}

func formatVersion(data []byte) int {
	if s := scannerAt(data, "format-version"); s != nil {
		return s.int()
	}
	return 0
}

// RawList returns each item, as written, of one of the lists in a metadata file's JSON.
func RawList(data []byte, key string) []string {
	if s := scannerAt(data, key); s != nil {
		return list(s, (*scanner).raw)
	}
	return nil
}

// scannerAt stops at the value of one of an object's keys, or is nil if it has none.
func scannerAt(data []byte, wanted string) *scanner {
	s := newScanner(data)
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		if key == wanted {
			return s
		}
		s.raw()
	}
	return nil
}

func (d *document) validate() error {
	switch {
	case d.FormatVersion > newestFormatVersion:
		return api.Errorf(api.Unsupported, "the table has format version %d, and Bergscope reads versions 1 to %d", d.FormatVersion, newestFormatVersion).
			Try("Use a newer Bergscope.")
	case d.FormatVersion < 1:
		return errors.New(`it has no "format-version"`)
	case d.encrypted || d.Properties["encryption.key-id"] != "":
		return api.Errorf(api.Unsupported, "the table is encrypted, and Bergscope does not read encrypted tables").
			Try("Use an engine that has access to the table's key management service.")
	}
	required := []string{"location", "schemas", "current-schema-id", "partition-specs", "last-partition-id", "sort-orders"}
	if d.FormatVersion == 1 {
		required = required[:3]
		if d.schema != nil && (!d.has["schemas"] || !d.has["current-schema-id"]) {
			required, d.Schemas, d.CurrentSchemaID = required[:1], []*iceberg.Schema{d.schema}, d.schema.ID
		}
	}
	if d.has["schemas"] && d.has["current-schema-id"] && !slices.ContainsFunc(d.Schemas, func(s *iceberg.Schema) bool { return s.ID == d.CurrentSchemaID }) {
		return fmt.Errorf("its current schema, %d, is not among its schemas", d.CurrentSchemaID)
	}
	for _, key := range required {
		if !d.has[key] {
			return fmt.Errorf("it has no %q, which format version %d requires", key, d.FormatVersion)
		}
	}
	return nil
}

func (d *document) build() (*Metadata, error) {
	m := new(d.Metadata)
	if m.Specs == nil {
		m.Specs = []Spec{{ID: m.DefaultSpecID, Fields: d.spec}}
	}
	var err error
	if m.Schemas, err = byUniqueID(m.Schemas, "schemas", func(s *iceberg.Schema) int { return s.ID }, (*iceberg.Schema).Equals); err != nil {
		return nil, err
	}
	sameSpec := func(a, b Spec) bool { return slices.Equal(a.Fields, b.Fields) }
	if m.Specs, err = byUniqueID(m.Specs, "partition specs", func(s Spec) int { return s.ID }, sameSpec); err != nil {
		return nil, err
	}
	if err := m.linkSnapshots(); err != nil {
		return nil, err
	}
	if err := m.orderHistory(); err != nil {
		return nil, err
	}
	m.settleMain()
	m.fields = sync.OnceValue(m.indexFields)
	return m, nil
}

// byUniqueID sorts items by id. One that is merely repeated is kept once.
func byUniqueID[T any](items []T, what string, id func(T) int, same func(a, b T) bool) ([]T, error) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(id(a), id(b)) })
	items = slices.CompactFunc(items, func(a, b T) bool { return id(a) == id(b) && same(a, b) })
	for i := 1; i < len(items); i++ {
		if id(items[i]) == id(items[i-1]) {
			return nil, fmt.Errorf("two %s have the id %d", what, id(items[i]))
		}
	}
	return items, nil
}

func (m *Metadata) linkSnapshots() error {
	m.snapshots = make(map[int64]*Snapshot, len(m.Snapshots))
	for i, s := range m.Snapshots {
		if m.snapshots[s.ID] = s; len(m.snapshots) == i {
			return fmt.Errorf("it lists snapshot %d twice", s.ID)
		}
	}
	for i, s := range m.Snapshots {
		switch {
		case s.ParentID == nil:
		case i > 0 && m.Snapshots[i-1].ID == *s.ParentID:
			s.parent = m.Snapshots[i-1]
		default:
			s.parent = m.snapshots[*s.ParentID]
		}
	}
	return nil
}

// orderHistory also refuses a cycle, which every walk along parents relies on.
func (m *Metadata) orderHistory() error {
	const unplaced, onPath = -1, -2
	sorted := slices.Clone(m.Snapshots)
	byAge := func(a, b *Snapshot) int {
		if a.SequenceNumber != b.SequenceNumber {
			return cmp.Compare(a.SequenceNumber, b.SequenceNumber)
		}
		return cmp.Compare(a.TimestampMs, b.TimestampMs)
	}
	if !slices.IsSortedFunc(sorted, byAge) {
		slices.SortStableFunc(sorted, byAge)
	}
	for _, s := range sorted {
		s.place = unplaced
	}
	m.history = make([]*Snapshot, 0, len(sorted))
	for _, at := range sorted {
		start := len(m.history)
		for ; at != nil && at.place == unplaced; at = at.parent {
			m.history, at.place = append(m.history, at), onPath
		}
		if at != nil && at.place == onPath {
			return fmt.Errorf("snapshot %d is its own ancestor", at.ID)
		}
		slices.Reverse(m.history[start:])
		for place := start; place < len(m.history); place++ {
			m.history[place].place = place
		}
	}
	return nil
}

// settleMain makes the main branch and the current snapshot agree.
func (m *Metadata) settleMain() {
	main, named := m.Refs[MainBranch]
	if current := m.CurrentSnapshotID; current != nil && *current != noSnapshot {
		main.SnapshotID, main.Type, named = *current, "branch", true
	}
	if m.CurrentSnapshotID = nil; named {
		m.Refs[MainBranch], m.CurrentSnapshotID = main, &main.SnapshotID
	}
}

package site

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/inventory"
)

const (
	concurrentCopies = 8
	copyChunkBytes   = 16 << 20
)

// tableCopy is the plan of one table's copy.
type tableCopy struct {
	Table
	name, dir string
	link      api.Link
	index     remote.Index

	metadata  []byte
	files     map[string]*store.File // by their names in the site
	toCopy    []string               // those that are not there yet
	dataFiles int
	faults    []*api.Error
}

func planCopy(ctx context.Context, table Table, out *folder) (*tableCopy, error) {
	chosen, err := table.Meta.Select(table.Selector)
	if err != nil {
		return nil, err
	}
	c := &tableCopy{Table: table, name: nameIn(out, table), files: map[string]*store.File{}}
	c.dir, c.link = "tables/"+c.name, api.Link{Table: c.name}
	c.index = remote.Index{Version: remote.IndexVersion, Metadata: path.Base(table.MetadataFile)}
	if !source.IsMetadataFile(c.index.Metadata) {
		c.index.Metadata = "v1.metadata.json" // a folder is opened by its files' names
	}
	if chosen.Snapshot != nil && table.Selector != (api.Selector{}) {
		c.link.Selector = api.Selector{Snapshot: api.ID(chosen.Snapshot.ID), Schema: strconv.Itoa(chosen.Schema.ID)}
	}
	switch {
	case table.WithRows && table.AllSnapshots:
		c.index.RowsOf = remote.AllRows
	case table.WithRows && chosen.Snapshot != nil:
		c.index.RowsOf = api.ID(chosen.Snapshot.ID)
	}

	needed, err := inventory.Take(ctx, c.Source(), table.Meta.History(), func(s *metadata.Snapshot) bool {
		return table.WithRows && (table.AllSnapshots || s == chosen.Snapshot)
	})
	if err != nil {
		return nil, err
	}
	c.dataFiles, c.faults = len(needed.Data), needed.Faults
	if c.metadata, err = table.Store.File(table.MetadataFile, 0).ReadFresh(ctx); err != nil {
		return nil, err
	}
	if err := c.place(ctx, slices.Concat(needed.Manifests, c.statistics(), needed.Data)); err != nil {
		return nil, err
	}
	return c, c.claim(out)
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// nameIn gives a table a name that is safe in a path, and that no other table has there.
func nameIn(out *folder, table Table) string {
	wanted := cmp.Or(strings.Join(table.Place.Identifier, "."), table.Name())
	wanted = cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(wanted, "-"), ".-"), "table")
	identity := fmt.Sprintf("%x", sha256.Sum256([]byte(table.Meta.UUID+" "+table.Location)))
	for n, name := 2, wanted; ; n, name = n+1, wanted+"-"+strconv.Itoa(n) {
		key := strings.ToLower(name) // some disks ignore case
		if held := out.ledger.Tables[key]; held == "" || held == identity {
			out.ledger.Tables[key] = identity
			return name
		}
	}
}

// statistics returns the statistics files that may be read. No view depends on them.
func (c *tableCopy) statistics() (files []*store.File) {
	for _, statistics := range slices.Concat(c.Meta.Statistics, c.Meta.PartitionStatistics) {
		if file, err := c.File(statistics.Path, 0); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// place puts each file where the page will look for it, by opening the copy as the page will.
func (c *tableCopy) place(ctx context.Context, files []*store.File) error {
	for _, prefix := range c.Allow {
		if slices.ContainsFunc(files, func(f *store.File) bool { return under(f.Path, prefix) && !under(f.Path, c.Location) }) {
			c.index.Elsewhere = append(c.index.Elsewhere, prefix)
		}
	}
	const root = "site://copy/table"
	copied, err := source.Open(ctx, onlyFile(c.metadata), root+"/metadata/"+c.index.Metadata, source.Options{Allow: c.index.Elsewhere})
	if err != nil {
		return err
	}
	for _, file := range files {
		sought, err := copied.File(file.Name, 0)
		if err != nil {
			return err
		}
		relative, _ := store.Under(c.index.Locate(root, sought.Path), root)
		name := path.Join(c.dir, relative)
		if other := c.files[name]; relative == "" || other != nil && other.Path != file.Path {
			return api.Errorf(api.Unsupported, "a copy of the table has no place of its own for this file").In(file.Name).
				Try("Name the folder that it really lies in with --allow.")
		}
		c.files[name] = file
	}
	return nil
}

func under(path, dir string) bool {
	_, ok := store.Under(path, dir)
	return ok
}

// onlyFile is a driver with the same content at every path.
type onlyFile []byte

func (f onlyFile) Read(context.Context, string, int64, int64) (store.Chunk, error) {
	return store.Chunk{Data: f, Size: int64(len(f)), Whole: true}, nil
}

func (c *tableCopy) documents() map[string][]byte {
	return map[string][]byte{
		c.dir + "/metadata/" + c.index.Metadata: c.metadata,
		c.dir + "/metadata/" + remote.IndexFile: jsonOf(c.index),
	}
}

func (c *tableCopy) claim(out *folder) error {
	for name := range c.documents() {
		if _, err := out.claim(name); err != nil {
			return err
		}
		out.ledger.Files[name] = ""
	}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		intact, err := out.claim(name)
		if err != nil {
			return err
		}
		if !intact { // a table's files never change
			c.toCopy = append(c.toCopy, name)
		}
	}
	return nil
}

func (c *tableCopy) run(ctx context.Context, out *folder) error {
	done := 0
	for missing, err := range parallel.Ordered(ctx, c.toCopy, concurrentCopies, func(ctx context.Context, name string) (*api.Error, error) {
		err := out.write(name, func(w io.Writer) error { return c.stream(ctx, w, c.files[name]) })
		if api.CodeOf(err) == api.NotFound {
			return api.AsError(err), nil
		}
		return nil, err
	}) {
		if err != nil {
			return err
		}
		if missing != nil && !slices.ContainsFunc(c.faults, func(known *api.Error) bool { return known.File == missing.File }) {
			c.faults = append(c.faults, missing)
		}
		done++
		progress.Step(ctx, "copying "+c.name, done, len(c.toCopy))
	}
	for name, content := range c.documents() {
		if err := out.writeBytes(name, content); err != nil {
			return err
		}
	}
	return nil
}

func (c *tableCopy) stream(ctx context.Context, w io.Writer, file *store.File) error {
	for offset := int64(0); ; offset += copyChunkBytes {
		chunk, err := c.Store.Read(ctx, file.Path, offset, copyChunkBytes)
		if err != nil {
			return api.AsError(err).In(file.Name)
		}
		if chunk.Whole {
			chunk.Data = chunk.Data[min(offset, int64(len(chunk.Data))):]
		}
		if _, err := w.Write(chunk.Data); err != nil || chunk.Whole || len(chunk.Data) < copyChunkBytes {
			return err
		}
	}
}

func (c *tableCopy) notes(out *folder) []string {
	notes := []string{"anyone who can reach the site can read its schemas, properties and history, and the manifests of every snapshot, " +
		"which hold file paths, partition values and column bounds: the least and greatest values in each file."}
	left, documents := 0, c.documents()
	for name := range out.ledger.Files {
		if strings.HasPrefix(name, c.dir+"/") && c.files[name] == nil && documents[name] == nil && !strings.HasPrefix(name, c.dir+"/metadata/") {
			if _, err := out.root.Stat(name); err == nil {
				left++
			}
		}
	}
	rowsOf := "snapshot " + c.index.RowsOf
	if c.index.RowsOf == remote.AllRows {
		rowsOf = "every snapshot"
	}
	if c.dataFiles > 0 {
		notes = append(notes, fmt.Sprintf("they can download the data and delete files of %s (%s), whole: every column, and any deleted rows that the files still hold.",
			rowsOf, api.Plural(c.dataFiles, "file")))
	} else if left == 0 {
		notes = append(notes, "no data file was copied.")
	}
	if left > 0 {
		notes = append(notes, fmt.Sprintf("the site still holds %s from an earlier export. Delete %s and export again to withdraw them.",
			api.Plural(left, "data file"), out.describe(c.dir)))
	}
	if faults := inventory.FaultNote(c.faults); faults != "" {
		notes = append(notes, faults)
	}
	for i, note := range notes {
		notes[i] = c.name + ": " + note
	}
	return notes
}

package tableops

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// DefaultBatchRows is how many incoming rows make one commit unless UpsertOptions says otherwise.
const DefaultBatchRows = 50_000

// UpsertOptions qualify an upsert.
type UpsertOptions struct {
	// Key names the columns that identify a row. Empty, it is the table's identifier fields.
	Key []string
	// BatchRows is how many incoming rows make one commit. Zero is DefaultBatchRows.
	BatchRows int
	// IgnoreUnknown leaves out input columns that the table lacks, which are otherwise an error.
	IgnoreUnknown bool
	// DryRun reads and compares everything, and writes nothing.
	DryRun bool

	// DateOrder, "dmy" or "mdy", says how to read a date such as 01/02/2024 in text.
	DateOrder string
	// DecimalMark, "." or ",", says how to read a number such as 1,250 in text.
	DecimalMark string
	// Spaces, "keep" or "trim", says what to do with spaces around an unquoted string in CSV.
	Spaces string
	// Encoding names the encoding of text that is not UTF-8 and has no byte-order mark.
	Encoding string
}

// UpsertResult counts an upsert's rows. Beside an error, it counts the chunks
// that were finished before it, which stay committed.
type UpsertResult struct {
	// Rows came in; each was inserted, updated or unchanged.
	Rows, Inserted, Updated, Unchanged int64
	// Snapshots were committed, in this order.
	Snapshots []int64
	// Previous was current before the first of them. It is nil if there are
	// none, if the table had no snapshot, or if another writer committed in
	// between: so a rollback to it undoes this upsert and nothing else.
	Previous *int64
}

// Upsert inserts each incoming row whose key the table lacks, and updates the
// row of each key that it has. Columns match by name, and a column that the
// input omits keeps its value, or in a new row is its write default or null.
//
// Each BatchRows rows are one atomic commit, or none if they change nothing, so
// running an interrupted upsert again finishes it. A key that is null, that
// occurs twice in a chunk, or that several rows of the table share is an error.
// Across chunks the later row wins. The caller releases records.
func (t *Table) Upsert(ctx context.Context, records array.RecordReader, options UpsertOptions) (UpsertResult, error) {
	return t.upsert(ctx, options, func(o input.Options) (input.Source, error) { return input.Arrow("", records, o), nil })
}

// UpsertFile is Upsert for a .parquet, .arrow, .jsonl or .csv file. It reads
// the keys ahead of the rows, so that the table is searched once for many chunks.
func (t *Table) UpsertFile(ctx context.Context, path string, options UpsertOptions) (UpsertResult, error) {
	var file io.Closer
	defer func() {
		if file != nil {
			_ = file.Close() // it was only read
		}
	}()
	return t.upsert(ctx, options, func(o input.Options) (source input.Source, err error) {
		source, file, err = input.Open(ctx, path, o)
		return source, err
	})
}

// UpsertJSONLines is Upsert for a stream of JSON objects, which errors call
// name. Each row keeps the values of the keys that it omits.
func (t *Table) UpsertJSONLines(ctx context.Context, name string, text io.Reader, options UpsertOptions) (UpsertResult, error) {
	return t.upsert(ctx, options, func(o input.Options) (input.Source, error) { return input.JSONLines(name, text, o), nil })
}

// UpsertCSV is Upsert for a stream of CSV with a header, which errors call name.
func (t *Table) UpsertCSV(ctx context.Context, name string, text io.Reader, options UpsertOptions) (UpsertResult, error) {
	return t.upsert(ctx, options, func(o input.Options) (input.Source, error) { return input.CSV(name, text, o), nil })
}

func (o *UpsertOptions) check() error {
	switch {
	case o.BatchRows < 0:
		return api.Errorf(api.Invalid, "the number of rows in a batch must be positive, not %d", o.BatchRows)
	case !slices.Contains([]string{"", "dmy", "mdy"}, o.DateOrder):
		return api.Errorf(api.Invalid, "%q is not a date order", o.DateOrder).Try("Use dmy or mdy.")
	case !slices.Contains([]string{"", ".", ","}, o.DecimalMark):
		return api.Errorf(api.Invalid, "%q is not a decimal mark", o.DecimalMark).Try(`Use "." or ",".`)
	case !slices.Contains([]string{"", "keep", "trim"}, o.Spaces):
		return api.Errorf(api.Invalid, "%q is not a way to treat spaces", o.Spaces).Try("Use keep or trim.")
	case o.BatchRows == 0:
		o.BatchRows = DefaultBatchRows
	}
	return nil
}

// upsertion is one upsert under way.
type upsertion struct {
	*Table
	UpsertOptions
	source input.Source
	schema *iceberg.Schema // that the input is read under
	key    []input.Column
	uuid   string
	ahead  *lookahead
	result UpsertResult
}

func (t *Table) upsert(ctx context.Context, options UpsertOptions, open func(input.Options) (input.Source, error)) (_ UpsertResult, err error) {
	defer parallel.Recover(&err)
	if err := options.check(); err != nil {
		return UpsertResult{}, err
	}
	start, err := t.newest(ctx)
	if err != nil {
		return UpsertResult{}, err
	}
	if err := t.refuseUpsert(start); err != nil {
		return UpsertResult{}, err
	}
	u := &upsertion{Table: t, UpsertOptions: options, schema: start.reader.Meta.CurrentSchema(), uuid: start.reader.Meta.UUID}
	if u.key, err = keyColumns(u.schema, options.Key); err != nil {
		return UpsertResult{}, err
	}
	u.source, err = open(input.Options{
		Fields: u.schema.Fields(), Key: u.key, IgnoreUnknown: options.IgnoreUnknown,
		DateOrder: options.DateOrder, DecimalMark: options.DecimalMark, Spaces: options.Spaces, Encoding: options.Encoding,
	})
	if err != nil {
		return UpsertResult{}, err
	}
	if err := u.run(ctx); err != nil {
		return u.result, u.withProgress(err)
	} else if options.DryRun {
		return u.result, nil
	}
	return u.result, t.finish()
}

func (u *upsertion) run(ctx context.Context) (err error) {
	defer parallel.Recover(&err)
	u.ahead = newLookahead(u.source.Keys, u.key, u.BatchRows)
	defer u.ahead.close()
	pending := newChunk(u.source, u.schema, u.key)
	for row, err := range u.source.Rows {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = pending.add(row)
		}
		if err == nil && len(pending.rows) == u.BatchRows {
			err = u.apply(ctx, pending)
			pending.empty()
		}
		if err != nil {
			return err
		}
	}
	if len(pending.rows) > 0 {
		if err := u.apply(ctx, pending); err != nil {
			return err
		}
	}
	if u.DryRun && u.result.Rows > int64(u.BatchRows) {
		progress.Note(ctx, "A dry run compares each chunk with the table as it is now, so a key that is in two chunks is counted as if each came first.")
	}
	return nil
}

// apply commits one chunk.
func (u *upsertion) apply(ctx context.Context, c *chunk) error {
	planned := map[*change]*delta{} // an attempt that got no answer may be the one that lands
	u.ahead.begin(ctx, c)
	made, err := u.commit(ctx, func(base *version) (_ *change, err error) {
		if base.reader.Meta.UUID != u.uuid && u.uuid != "" {
			return nil, api.Errorf(api.Conflict, "the table was dropped and created again during the upsert").In(u.name).
				Try("Check that it is the table you mean, and run the upsert again.")
		}
		if err := u.refuseUpsert(base); err != nil {
			return nil, err
		}
		if c, err = c.under(base.reader.Meta.CurrentSchema()); err != nil {
			return nil, err
		}
		// The reader's progress would start afresh for every file.
		ctx := progress.Observe(ctx, progress.Observer{})
		filter, err := c.filter()
		if err != nil {
			return nil, err
		}
		d, err := compare(base.reader, c, u.ahead.find(ctx, base.reader, c, filter))
		if err != nil {
			return nil, err
		}
		var staged *change
		if !u.DryRun && d.inserted+d.updated > 0 {
			if staged, err = d.write(ctx, base); err != nil {
				return nil, u.failure(err, "the new files could not be written", "Remove the cause and run the upsert again.")
			}
		}
		d.written, d.rowIDs = nil, nil // each attempt would hold its own
		planned[staged] = d
		return staged, nil
	})
	if err != nil {
		return err
	}
	u.ahead.end(planned[made], made)
	u.result.count(planned[made], made)
	progress.Step(ctx, "rows", int(u.result.Rows), 0)
	return nil
}

// count adds a finished chunk, and its commit if it made one.
func (r *UpsertResult) count(d *delta, made *change) {
	r.Rows, r.Inserted, r.Updated = r.Rows+int64(len(d.rows)), r.Inserted+d.inserted, r.Updated+d.updated
	r.Unchanged = r.Rows - r.Inserted - r.Updated
	if made != nil {
		if parent := made.added.ParentSnapshotID; len(r.Snapshots) == 0 {
			r.Previous = parent
		} else if orZero(parent) != r.Snapshots[len(r.Snapshots)-1] {
			r.Previous = nil
		}
		r.Snapshots = append(r.Snapshots, made.snapshotID)
	}
}

// withProgress adds to an error how far the upsert had come.
func (u *upsertion) withProgress(err error) error {
	fault := *api.AsError(err)
	done := "0 rows were committed before it."
	if u.DryRun {
		done = "This was a dry run: 0 rows were committed."
	} else if u.result.Rows == 1 {
		done = "1 row was committed before it, and stays."
	} else if u.result.Rows > 1 {
		done = fmt.Sprintf("%d rows were committed before it, and stay.", u.result.Rows)
	}
	fault.Next = strings.TrimSpace(fault.Next + " " + done)
	return &fault
}

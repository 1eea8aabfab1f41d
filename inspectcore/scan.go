package inspectcore

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/inspectcore/progress"
)

// maxHeldStatistics is about a third of what a browser tab can hold.
const maxHeldStatistics = 512 << 20

// MetadataTable returns one of the metadata tables that metatable.Names lists,
// such as "files". Its NewScan starts a scan.
func (t *Table) MetadataTable(name string) (*metatable.Table, error) {
	return metatable.Open(t.Table, name)
}

func (t *Table) metadataTableFor(r api.Request) (*metatable.Table, error) {
	if r.Schema == "" {
		return t.MetadataTable(r.Name)
	}
	schema, err := t.Meta.FindSchema(r.Schema)
	if err != nil {
		return nil, err
	}
	return metatable.OpenUnder(t.Table, r.Name, schema)
}

func (t *Table) scanRecords(ctx context.Context, r api.Request) (array.RecordReader, error) {
	table, err := t.metadataTableFor(r)
	if err != nil {
		return nil, err
	}
	scan := table.NewScan().CaseSensitive(!r.IgnoreCase).Use(r.Selector).Filter(r.Where).OrderBy(r.OrderBy)
	var args api.ScanArgs
	if err := r.DecodeArgs(&args); err != nil {
		return nil, err
	}
	if r.Select != nil {
		scan.Select(r.Select...)
	} else if args.Held && scan.StatisticsBytes() > maxHeldStatistics {
		progress.Note(ctx, "The statistics of so many files would not fit in this tab, so their columns are left out. A filter can still name them.")
		scan.WithoutStatistics()
	}
	if r.Limit != nil {
		scan.Limit(*r.Limit)
	}
	if r.Count {
		return countRecords(scan.Count(ctx))
	}
	return scan.Build(ctx)
}

package inspectcore

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Answer is a stream of records or, for an Op that only the page asks, a
// document to be sent as JSON.
type Answer struct {
	Records  array.RecordReader // the caller releases it
	Document any
}

// Run answers a request. The command line, the JS API and the page all come
// through here. Records are read under ctx, so it must outlive them.
func (t *Table) Run(ctx context.Context, r api.Request) (answer Answer, err error) {
	defer parallel.Recover(&err)
	if err := r.Validate(); err != nil {
		return Answer{}, err
	}
	switch r.Op {
	case api.OpDescribe:
		return records(t.Describe(r.Selector))
	case api.OpOverview:
		return document(t.Overview(r.Selector))
	case api.OpLog:
		return records(t.Log(), nil)
	case api.OpCommit:
		return document(t.Commit(r.Selector))
	case api.OpTimeline:
		return document(t.timelineWindow(r))
	case api.OpSpecChanges:
		return document(t.specChanges(ctx, r))

	case api.OpSchema:
		return records(t.schemaRecords(r))
	case api.OpSchemaDiff:
		return document(t.schemaDiff(r))
	case api.OpLineage:
		return records(t.lineageRecords(ctx, r.Field))
	case api.OpVersions:
		return document(t.Evolution().Versions(), nil)
	case api.OpSpecDiff:
		return document(diffLayouts("partition spec", t.Evolution().Versions().Specs, r))
	case api.OpSortOrderDiff:
		return document(diffLayouts("sort order", t.Evolution().Versions().SortOrders, r))
	case api.OpField:
		if r.Field == "" {
			return document(t.Evolution().All(), nil)
		}
		return document(t.Evolution().Find(r.Field))
	case api.OpFieldChart:
		return document(t.FieldChart(ctx, r.Field, r.Selector, commitLimit(r, api.ChartCommits)))
	case api.OpEqualityUse:
		return document(t.equalityUse(ctx, r.Selector))

	case api.OpRows:
		return records(t.rowRecords(ctx, r))
	case api.OpCopyAs:
		return document(t.copyAs(r))
	case api.OpScan:
		return records(t.scanRecords(ctx, r))
	case api.OpDiff, api.OpDiffTotals:
		return t.answerDiff(ctx, r)
	case api.OpBlame:
		return records(t.blameRecords(ctx, r))
	case api.OpWhy:
		return records(t.whyRecords(ctx, r))
	case api.OpOrigin:
		return document(t.origin(ctx, r))
	case api.OpCheck:
		return records(t.checkRecords(ctx, r))

	case api.OpSearch, api.OpSearchFiles, api.OpFileHistory:
		return t.answerSearch(ctx, r)
	case api.OpFileTree, api.OpFileList, api.OpFileSizes, api.OpPartitionSkew, api.OpPartitionHeat, api.OpGrowth, api.OpPruning,
		api.OpFileRecord, api.OpFileRaw, api.OpFileFooter, api.OpFileBlobs, api.OpFileRows, api.OpDeletedRows:
		return t.answerFiles(ctx, r)
	}
	return Answer{}, api.Errorf(api.Invalid, "%q is not a question that Bergscope answers", r.Op)
}

func records(reader array.RecordReader, err error) (Answer, error) {
	return Answer{Records: reader}, err
}

func document[T any](doc T, err error) (Answer, error) {
	return Answer{Document: doc}, err
}

func countRecords(count int64, err error) (array.RecordReader, error) {
	if err != nil {
		return nil, err
	}
	return values.Count(count), nil
}

// limitOrCount applies the request's Limit and Count to an answer that has no quicker way.
func limitOrCount(r api.Request, schema *arrow.Schema, stream values.Stream) (array.RecordReader, error) {
	if r.Limit != nil {
		stream = values.Limit(stream, *r.Limit)
	}
	if !r.Count {
		return values.Reader(schema, stream), nil
	}
	var count int64
	for batch, err := range stream {
		if err != nil {
			return nil, err
		}
		count += batch.NumRows()
	}
	return values.Count(count), nil
}

package inspectcore

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
)

// Answer is a stream of records or, for an Op that only the page asks, a
// document to be sent as JSON.
type Answer struct {
	Records  array.RecordReader // the caller releases it
	Document any
}

type handlers map[api.Op]func(context.Context, api.Request) (Answer, error)

// Run answers a request. The command line, the JS API and the page all come
// through here. Records are read under ctx, so it must outlive them.
func (t *Table) Run(ctx context.Context, request api.Request) (answer Answer, err error) {
	defer parallel.Recover(&err)
	if err := request.Validate(); err != nil {
		return Answer{}, err
	}
	for _, group := range []func() handlers{t.historyOps, t.schemaOps, t.scanOps, t.rowOps, t.changeOps, t.chartOps, t.layoutOps, t.healthOps, t.searchOps} {
		if handle, ok := group()[request.Op]; ok {
			return handle(ctx, request)
		}
	}
	return Answer{}, api.Errorf(api.Invalid, "%q is not a question that Bergscope answers", request.Op)
}

// records adapts a typed method's result for a handler.
func records(reader array.RecordReader, err error) (Answer, error) {
	return Answer{Records: reader}, err
}

// document adapts a typed method's result for a handler.
func document[T any](doc T, err error) (Answer, error) {
	return Answer{Document: doc}, err
}

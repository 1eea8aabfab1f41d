package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/sources"
)

// query is a command that opens TABLE, its first argument, and asks it one request.
type query struct {
	*env
	cmd     *cobra.Command
	source  sources.Options
	format  *format
	request api.Request
}

// newQuery makes cmd run op. The arguments after TABLE go to the given fields of the request.
func newQuery(e *env, op api.Op, cmd *cobra.Command, rest func(*api.Request) []*string) *query {
	q := &query{env: e, cmd: cmd, format: addFormatFlag(cmd), request: api.Request{Op: op}}
	addSourceFlags(cmd, &q.source)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if rest != nil {
			for i, field := range rest(&q.request) {
				*field = args[i+1]
			}
		}
		return q.withTable(q.answer)(cmd, args)
	}
	return q
}

// withTable returns a command's body that opens TABLE and calls use.
func (q *query) withTable(use func(context.Context, *inspectcore.Table) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		table, err := q.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return use(cmd.Context(), table)
	}
}

func (q *query) open(ctx context.Context, name string) (*inspectcore.Table, error) {
	if err := q.request.Validate(); err != nil {
		return nil, err
	}
	table, err := q.openTable(ctx, name, q.source)
	if err != nil {
		return nil, err
	}
	q.request = table.Place.Pin(q.request)
	return table.Table, nil
}

// openTable opens a TABLE argument, and says how its metadata file was chosen.
func (e *env) openTable(ctx context.Context, name string, options sources.Options) (*sources.Table, error) {
	table, err := sources.Open(ctx, name, options)
	if err != nil {
		return nil, err
	}
	for _, note := range table.Notes {
		e.status.Note(note)
	}
	return table, nil
}

func (q *query) answer(ctx context.Context, table *inspectcore.Table) error {
	answer, err := table.Run(ctx, q.request)
	switch {
	case err != nil:
		return err
	case q.request.Count:
		return q.printCount(answer.Records)
	}
	return q.print(answer.Records, q.format)
}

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
	// operands are the fields of the request that take the arguments after TABLE.
	operands []*string
	// body is what the command does with the table: answer, unless it is replaced.
	body func(context.Context, *inspectcore.Table) error
}

// newQuery makes cmd run op.
func newQuery(e *env, op api.Op, cmd *cobra.Command) *query {
	q := &query{env: e, cmd: cmd, format: addFormatFlag(cmd), request: api.Request{Op: op}}
	addSourceFlags(cmd, &q.source)
	q.body = q.answer
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for i, field := range q.operands {
			*field = args[i+1]
		}
		table, err := q.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return q.body(cmd.Context(), table)
	}
	return q
}

// addRowFlags adds the flags that say which records and columns are meant.
func (q *query) addRowFlags(selectUsage, whereUsage string) {
	addListFlag(q.cmd, &q.request.Select, "select", selectUsage)
	addWhereFlag(q.cmd, &q.request.Where, whereUsage)
	q.cmd.Flags().BoolVar(&q.request.IgnoreCase, "ignore-case", false, "match column names in any letter case")
	addLimitFlags(q.cmd, &q.request)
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

// Package inspectcore answers read-only questions about an Apache Iceberg
// table: its history, schemas, metadata tables and rows at any snapshot, what
// changed between two, and what is wrong with it.
//
// All bytes arrive through the store.Driver that the caller supplies, and
// answers are Arrow record streams or plain values. Neither this package nor
// any beneath it imports os, net/http, syscall/js or a cloud SDK, so the same
// code runs in a browser worker and on the command line.
package inspectcore

import (
	"context"

	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Options are what a table needs besides its storage.
type Options = source.Options

// Table is one version of a table. It is safe for concurrent use.
type Table struct {
	*source.Table

	history history
}

// Open reads the table whose folder or metadata file is at location. A table
// that was copied or moved opens where it lies.
func Open(ctx context.Context, driver store.Driver, location string, options Options) (*Table, error) {
	opened, err := source.Open(ctx, driver, location, options)
	if err != nil {
		return nil, err
	}
	return New(opened), nil
}

// New wraps a table that is already open.
func New(opened *source.Table) *Table {
	return &Table{Table: opened, history: newHistory(opened.Meta)}
}

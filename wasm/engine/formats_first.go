//go:build js && !allformats

package main

import (
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/parquet"
	"github.com/bergscope/bergscope/inspectcore/session"
)

// withFormats adds what nearly every table needs, and no more.
func withFormats(options session.Options) session.Options {
	options.Formats = datafile.Formats{"PARQUET": parquet.Open}
	return options
}

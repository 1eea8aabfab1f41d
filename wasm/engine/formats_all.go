//go:build js && allformats

package main

import (
	"github.com/bergscope/bergscope/inspectcore/formats"
	"github.com/bergscope/bergscope/inspectcore/output/parquetout"
	"github.com/bergscope/bergscope/inspectcore/session"
)

// withFormats adds every reader and writer.
func withFormats(options session.Options) session.Options {
	options.Formats, options.WriteParquet = formats.All(), parquetout.Write
	return options
}

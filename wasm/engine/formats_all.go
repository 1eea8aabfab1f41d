//go:build js && allformats

package main

import (
	"github.com/bergscope/bergscope/inspectcore/formats"
	"github.com/bergscope/bergscope/inspectcore/session"
)

// withFormats adds every reader and writer.
func withFormats(options session.Options) session.Options {
	options.Formats = formats.All()
	return options
}

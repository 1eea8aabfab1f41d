// Package formats gathers the readers of data and delete files. It stands
// apart so that a program that needs only metadata does not carry them.
package formats

import (
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/avrodata"
	"github.com/bergscope/bergscope/inspectcore/datafile/orc"
	"github.com/bergscope/bergscope/inspectcore/datafile/parquet"
)

// All returns the readers of Parquet, Avro and ORC.
func All() datafile.Formats {
	return datafile.Formats{"AVRO": avrodata.Open, "ORC": orc.Open, "PARQUET": parquet.Open}
}

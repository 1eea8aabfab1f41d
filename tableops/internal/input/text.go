package input

import (
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bergscope/bergscope/inspectcore/api"
)

type textFormat func(Source, io.Reader, Options, func(Row, error) bool) error

// CSV reads comma-, semicolon-, tab- or bar-separated text with a header.
func CSV(name string, in io.Reader, options Options) Source {
	return textSource(name, in, options, readCSV)
}

// JSONLines reads one JSON object a row.
func JSONLines(name string, in io.Reader, options Options) Source {
	return textSource(name, in, options, readJSON)
}

func textSource(name string, in io.Reader, options Options, read textFormat) Source {
	source := Source{Name: name, Text: true}
	source.Rows = func(yield func(Row, error) bool) {
		decoder, err := options.decoder()
		if err == nil {
			err = read(source, transform.NewReader(in, unicode.BOMOverride(decoder)), options, yield)
		}
		if err != nil {
			yield(Row{}, unreadable(name, "text file", err))
		}
	}
	return source
}

func (o Options) decoder() (transform.Transformer, error) {
	if o.Encoding == "" {
		return transform.Nop, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, api.Errorf(api.Invalid, "%q is not an encoding", o.Encoding).Try("Use a name such as utf-8, windows-1252, shift_jis or utf-16le.")
	} else if named == unicode.UTF8 {
		return transform.Nop, nil // its decoder would hide bad bytes behind U+FFFD
	}
	return named.NewDecoder(), nil
}

func notText() error {
	return api.Errorf(api.BadArgument, "the text is not UTF-8").
		Try("Save the file as UTF-8, or name its encoding, as in --encoding windows-1252.")
}

// maxRecordBytes bounds one CSV record or JSON value.
const maxRecordBytes = 256 << 20

func recordTooLarge() error {
	return api.Errorf(api.TooLarge, "the record is longer than %d MiB", maxRecordBytes>>20).
		Try("Look for a quote that is not closed, or load such values from Parquet.")
}

package terminal

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/mattn/go-runewidth"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const (
	gutter = "  "
	// Column widths are taken from this many records, so that the rest can stream.
	measuredRecords = 2000
	// Text is shortened to fit a terminal, but to no less than this.
	leastTextWidth = 24
)

type cell struct {
	text  string
	style style
}

type tableWriter struct {
	*Screen
	out    *bufio.Writer
	fields []iceberg.NestedField
	widths []int
	// stacked prints each record as a block of lines, for columns that cannot fit side by side.
	stacked   bool
	shortened bool
}

// Table prints records as aligned columns, and releases them. On a terminal it
// shortens long text to fit, and says so, or else prints one field to a line.
func (s *Screen) Table(records array.RecordReader) error {
	w := &tableWriter{Screen: s, out: bufio.NewWriter(s), fields: values.FieldsOf(records.Schema())}
	var held [][]cell
	var failure error
	for batch, err := range values.Batches(records) {
		if failure = err; err != nil {
			break
		}
		for i := range int(batch.NumRows()) {
			held = append(held, w.cells(batch, i))
		}
		if w.widths != nil || len(held) >= measuredRecords {
			if err := w.flush(held); err != nil {
				return err
			}
			held = held[:0]
		}
	}
	if failure == nil || len(held) > 0 {
		failure = cmp.Or(failure, w.flush(held))
	}
	if w.shortened {
		s.status.Note("Values that end in … were shortened to fit. Pipe the output, or use --format jsonl, to see them whole.")
	}
	return failure
}

func (w *tableWriter) cells(batch arrow.RecordBatch, row int) []cell {
	cells := make([]cell, len(w.fields))
	for i, f := range w.fields {
		switch v := values.At(batch.Column(i), row); {
		case v == nil:
			cells[i] = cell{"NULL", faint}
		case isAmbiguous(v):
			cells[i] = cell{`"` + v.(string) + `"`, plain}
		default:
			cells[i] = cell{api.Printable(values.Text(f.Type, v)), plain}
		}
	}
	return cells
}

// isAmbiguous reports a string that would look like a null, or like nothing.
func isAmbiguous(v any) bool {
	text, ok := v.(string)
	return ok && (text == "" || text == "NULL")
}

func (w *tableWriter) flush(records [][]cell) error {
	if w.widths == nil {
		header := make([]cell, len(w.fields))
		for i, f := range w.fields {
			header[i] = cell{api.Printable(f.Name), bold}
		}
		if w.measure(header, records); !w.stacked {
			w.writeLine(header)
		}
	}
	for _, record := range records {
		if w.stacked {
			w.writeBlock(record)
		} else {
			w.writeLine(record)
		}
	}
	return w.out.Flush()
}

func (w *tableWriter) measure(header []cell, records [][]cell) {
	w.widths = make([]int, len(header))
	least := make([]int, len(header))
	for i, name := range header {
		for _, record := range records {
			w.widths[i] = max(w.widths[i], runewidth.StringWidth(record[i].text))
		}
		if least[i] = w.widths[i]; canShorten(w.fields[i].Type) {
			least[i] = min(least[i], leastTextWidth)
		}
		least[i] = max(least[i], runewidth.StringWidth(name.text))
		w.widths[i] = max(w.widths[i], least[i])
	}
	if !w.IsTerminal() {
		return
	}
	if w.stacked = lineWidth(least) > w.width && len(records) > 0; w.stacked {
		return
	}
	for limit := min(slices.Max(append(w.widths, 0)), w.width); lineWidth(w.widths) > w.width && limit >= 0; limit-- {
		for i := range w.widths {
			w.widths[i] = max(min(w.widths[i], limit), least[i])
		}
	}
}

func lineWidth(widths []int) int {
	total := -len(gutter)
	for _, width := range widths {
		total += width + len(gutter)
	}
	return total
}

func isNumber(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DecimalType:
		return true
	}
	return false
}

// canShorten spares numbers, times and ids, of which a part would mislead.
func canShorten(t iceberg.Type) bool {
	switch values.ArrowType(t).ID() {
	case arrow.STRING, arrow.BINARY, arrow.STRUCT, arrow.LIST, arrow.MAP:
		return true
	}
	return false
}

func (w *tableWriter) writeLine(record []cell) {
	var line strings.Builder
	for i, c := range record {
		width := runewidth.StringWidth(c.text)
		if width > w.widths[i] && w.IsTerminal() && canShorten(w.fields[i].Type) {
			c.text, w.shortened = runewidth.Truncate(c.text, w.widths[i], "…"), true
			width = runewidth.StringWidth(c.text)
		}
		if i > 0 {
			line.WriteString(gutter)
		}
		switch padding := strings.Repeat(" ", max(w.widths[i]-width, 0)); {
		case isNumber(w.fields[i].Type):
			line.WriteString(padding + w.paint(c.style, c.text))
		case i < len(record)-1:
			line.WriteString(w.paint(c.style, c.text) + padding)
		default:
			line.WriteString(w.paint(c.style, c.text))
		}
	}
	_, _ = w.out.WriteString(line.String() + "\n") // Flush reports a failure
}

func (w *tableWriter) writeBlock(record []cell) {
	nameWidth := 0
	for _, f := range w.fields {
		nameWidth = max(nameWidth, runewidth.StringWidth(api.Printable(f.Name)))
	}
	var block strings.Builder
	for i, c := range record {
		block.WriteString(w.paint(bold, runewidth.FillRight(api.Printable(w.fields[i].Name), nameWidth)) + gutter + w.paint(c.style, c.text) + "\n")
	}
	_, _ = w.out.WriteString(block.String() + "\n") // Flush reports a failure
}

package terminal

import (
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

func TestTablesFitTheTerminal(t *testing.T) {
	fields := []iceberg.NestedField{{ID: 1, Name: "id", Type: iceberg.Int64Type{}}, {ID: 2, Name: "no\x1bte", Type: iceberg.StringType{}}}
	const long = "abcdefghijklmnopqrstuvwxyz0123456789"
	rows := [][]any{{int64(1234), long}, {nil, "NULL"}}
	for width, want := range map[int]string{
		0:  "  id  no\\x1bte\n1234  " + long + "\nNULL  \"NULL\"\n",
		32: "  id  no\\x1bte\n1234  abcdefghijklmnopqrstuvwxy…\nNULL  \"NULL\"\n",
		20: "id        1234\nno\\x1bte  " + long + "\n\nid        NULL\nno\\x1bte  \"NULL\"\n\n",
	} {
		var out, notes strings.Builder
		screen := &Screen{device{Writer: &out, width: width}, NewStatus(&notes)}
		if err := screen.Table(values.Records(fields, rows)); err != nil || out.String() != want {
			t.Errorf("at width %d: %v\n%s\nwant\n%s", width, err, &out, want)
		}
		if strings.Contains(notes.String(), "shortened") != strings.Contains(want, "…") {
			t.Errorf("at width %d the note is %q", width, &notes)
		}
	}
}

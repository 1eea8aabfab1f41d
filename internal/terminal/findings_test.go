package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func TestFindingsFoldAndStayText(t *testing.T) {
	var out, notes strings.Builder
	screen := &Screen{device{Writer: &out, width: 32}, NewStatus(&notes)}
	finding := api.Finding{
		Code: "missing_file", Severity: api.SeverityError, Path: "a\x1b[2J.orc", Message: "It is missing.",
		Fix: "Restore it from a backup, or roll back.", SparkSQL: "CALL system.rollback_to_snapshot('db.t', 1)",
	}
	if err := screen.Findings(func(yield func([]api.Finding, error) bool) { yield(slices.Repeat([]api.Finding{finding}, 5), nil) }); err != nil {
		t.Fatal(err)
	}
	const heading = `error missing_file a\x1b[2J.orc` + "\n"
	const body = `  It is missing.
  fix       Restore it from a
            backup, or roll
            back.
  Spark     CALL system.rollback_to_snapshot('db.t', 1)

`
	if want := strings.Repeat(heading+body, 3) + heading + heading; out.String() != want || !strings.Contains(notes.String(), "only paths") {
		t.Errorf("got\n%s%s\nwant\n%s", &out, &notes, want)
	}
}

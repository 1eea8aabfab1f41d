package terminal

import (
	"fmt"
	"iter"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// fullFindings is how many findings of one code are given in full. The rest take a line each.
const fullFindings = 3

// Findings prints a health check for a person, as it goes.
func (s *Screen) Findings(batches iter.Seq2[[]api.Finding, error]) error {
	seen, brief := map[string]int{}, false
	for findings, err := range batches {
		var out strings.Builder
		for _, f := range findings {
			seen[f.Code]++
			heading := s.paint(map[api.Severity]style{api.SeverityError: red, api.SeverityWarning: yellow}[f.Severity], string(f.Severity)) +
				" " + s.paint(bold, f.Code) + " " + api.Printable(f.Path) + "\n"
			wasBrief := brief
			if brief = seen[f.Code] > fullFindings; wasBrief && !brief {
				out.WriteString("\n")
			}
			if out.WriteString(heading); !brief {
				s.writeFinding(&out, f)
			}
		}
		if out.Len() > 0 {
			_, _ = s.Write([]byte(out.String())) // a closed pipe ends the program by its signal
		}
		if err != nil {
			return err
		}
	}
	if len(seen) == 0 {
		s.Line("Nothing is wrong.")
	}
	for _, count := range seen {
		if count > fullFindings {
			s.status.Note(fmt.Sprintf("After %d findings of a code only paths were printed. Pipe the output, or use --format jsonl, to see them whole.", fullFindings))
			break
		}
	}
	return nil
}

func (s *Screen) writeFinding(out *strings.Builder, f api.Finding) {
	const indent = "  "
	const labelWidth = len("evidence  ")
	out.WriteString(indent + s.fold(api.Printable(f.Message), len(indent)) + "\n")
	for _, part := range []struct {
		label, text string
		prose       bool // what is to be copied stays on one line
	}{{"evidence", f.Evidence, true}, {"fix", f.Fix, true}, {"Spark", f.SparkSQL, false}, {"Trino", f.TrinoSQL, false}, {"link", f.Link, false}} {
		text := api.Printable(part.text)
		if part.prose {
			text = s.fold(text, len(indent)+labelWidth)
		}
		if text != "" {
			out.WriteString(indent + s.paint(faint, runewidth.FillRight(part.label, labelWidth)) + text + "\n")
		}
	}
	out.WriteString("\n")
}

// fold breaks text between words, for lines that start at a column.
func (s *Screen) fold(text string, column int) string {
	var out strings.Builder
	at := column
	for i, word := range strings.Split(text, " ") {
		width := runewidth.StringWidth(word)
		switch {
		case i == 0:
		case s.IsTerminal() && at+1+width > s.width:
			out.WriteString("\n" + strings.Repeat(" ", column))
			at = column
		default:
			out.WriteString(" ")
			at++
		}
		out.WriteString(word)
		at += width
	}
	return out.String()
}

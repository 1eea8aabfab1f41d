package catalogs

import (
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// JoinName writes an identifier with dots. A part that could be misread goes
// in backticks, as in Spark.
func JoinName(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		if quoted[i] = part; part == "" || strings.ContainsAny(part, ".`\"/") {
			quoted[i] = "`" + strings.ReplaceAll(part, "`", "``") + "`"
		}
	}
	return strings.Join(quoted, ".")
}

// SplitName undoes [JoinName]. It also takes SQL's double quotes.
func SplitName(name string) ([]string, error) {
	var parts []string
	for rest := name; ; rest = rest[1:] {
		part, after, ok := cutPart(rest)
		if rest = after; !ok || rest != "" && rest[0] != '.' {
			return nil, api.Errorf(api.NotFound, "%q is not a table's name", name).
				Try("Write it as namespace.table, with backticks around a part that holds a dot.")
		}
		if parts = append(parts, part); rest == "" {
			return parts, nil
		}
	}
}

func cutPart(text string) (part, rest string, ok bool) {
	if text == "" || text[0] != '`' && text[0] != '"' {
		part, _, _ = strings.Cut(text, ".")
		return part, text[len(part):], part != ""
	}
	quote := text[:1]
	var unquoted strings.Builder
	for rest = text[1:]; ; rest = rest[1:] {
		if part, rest, ok = strings.Cut(rest, quote); !ok {
			return "", "", false
		}
		unquoted.WriteString(part)
		if !strings.HasPrefix(rest, quote) {
			return unquoted.String(), rest, true
		}
		unquoted.WriteString(quote)
	}
}

package expr

import (
	"regexp"
	"strings"
)

// LikePart is a run of literal text in a LIKE pattern, or one wildcard.
type LikePart struct {
	Text     string
	Wildcard rune // '%' for any text, '_' for one character, or 0
}

// String spells the part as a pattern does.
func (p LikePart) String() string {
	if p.Wildcard != 0 {
		return string(p.Wildcard)
	}
	return likeEscaper.Replace(p.Text)
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// SplitLike takes a pattern apart. A backslash makes the %, _ or \ after it literal.
func SplitLike(pattern string) []LikePart {
	var parts []LikePart
	var text []byte
	flush := func() {
		if len(text) > 0 {
			parts, text = append(parts, LikePart{Text: string(text)}), nil
		}
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern) && strings.IndexByte(`%_\`, pattern[i+1]) >= 0:
			i++
			text = append(text, pattern[i])
		case c == '%' || c == '_':
			flush()
			parts = append(parts, LikePart{Wildcard: rune(c)})
		default:
			text = append(text, c)
		}
	}
	flush()
	return parts
}

const maxPattern = 10_000

func likeTest(op Op, pattern string) (prefix string, _ test) {
	parts := SplitLike(pattern)
	if len(parts) > 0 && parts[0].Wildcard == 0 {
		prefix, parts = parts[0].Text, parts[1:]
	}
	anyText := LikePart{Wildcard: '%'}
	var rest func(string) bool
	switch {
	case len(parts) == 1 && parts[0] == anyText:
		rest = func(string) bool { return true }
	case len(parts) == 3 && parts[0] == anyText && parts[1].Wildcard == 0 && parts[2] == anyText:
		rest = func(s string) bool { return strings.Contains(s, parts[1].Text) }
	default:
		rest = likeRegexp(parts).MatchString
	}
	return prefix, func(s string) bool {
		s, found := strings.CutPrefix(s, prefix)
		return (found && rest(s)) == (op == OpLike)
	}
}

func likeRegexp(parts []LikePart) *regexp.Regexp {
	var source strings.Builder
	for _, part := range parts {
		switch part.Wildcard {
		case '%':
			source.WriteString(".*")
		case '_':
			source.WriteString(".")
		default:
			source.WriteString(regexp.QuoteMeta(strings.ToValidUTF8(part.Text, "\uFFFD")))
		}
	}
	return regexp.MustCompile(`(?s)^` + source.String() + `$`) // quoted, and no longer than maxPattern
}

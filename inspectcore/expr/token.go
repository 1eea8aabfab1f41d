package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bergscope/bergscope/inspectcore/api"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	quotedToken // "a name" or `a name`
	stringToken
	numberToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string // without its quotes
	at   place
}

// is reports whether the token is the given keyword or symbol.
func (t token) is(text string) bool {
	return (t.kind == wordToken || t.kind == symbolToken) && strings.EqualFold(t.text, text)
}

// place is a byte offset in the text of a filter. It is zero for what was built in code.
type place struct {
	source string
	offset int
}

// mark adds the place to an error: the text around it, over a caret.
func (p place) mark(err *api.Error) *api.Error {
	if p.source == "" {
		return err
	}
	const context = 60
	const bytes = (context + 2) * utf8.UTFMax // a filter may be long, and have many names that are tried as columns
	before, after := []rune(p.source[max(p.offset-bytes, 0):p.offset]), []rune(p.source[p.offset:min(p.offset+bytes, len(p.source))])
	if len(before) > context {
		before = append([]rune{'…'}, before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], '…')
	}
	line := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, string(before)+string(after))
	marked := *err
	marked.Detail = line + "\n" + strings.Repeat(" ", len(before)) + "^"
	return &marked
}

func (p place) syntaxError(format string, args ...any) *api.Error {
	err := api.Errorf(api.Invalid, format, args...)
	position := utf8.RuneCountInString(p.source[:p.offset]) + 1
	return p.mark(api.Errorf(api.Invalid, "syntax error in the filter at position %d: %s", position, err.Cause))
}

func tokenize(source string) ([]token, error) {
	var tokens []token
	for offset := 0; ; {
		rest := strings.TrimLeftFunc(source[offset:], unicode.IsSpace)
		at := place{source, len(source) - len(rest)}
		if rest == "" {
			return append(tokens, token{at: at}), nil
		}
		next, length, err := firstToken(rest, at)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, next)
		offset = at.offset + length
	}
}

func firstToken(rest string, at place) (t token, length int, err error) {
	first, _ := utf8.DecodeRuneInString(rest)
	kind := symbolToken
	switch {
	case first == '\'' || first == '"' || first == '`':
		return quoted(rest, at)
	case isDigit(rest, 0) || first == '.' && isDigit(rest, 1):
		kind, length = numberToken, numberLength(rest)
	case isWordRune(first):
		kind, length = wordToken, len(rest)-len(strings.TrimLeftFunc(rest, isWordRune))
	case strings.ContainsRune("‘’“”", first):
		return t, 0, at.syntaxError("%c is a typographic quote", first).
			Try(`Put text in straight 'single quotes', and names in straight "double quotes".`)
	default:
		length = symbolLength(rest)
	}
	if length == 0 {
		return t, 0, at.syntaxError("unexpected %q", first).
			Try(`Join tests with AND and OR, and put an unusual column name in "double quotes".`)
	}
	return token{kind, rest[:length], at}, length, nil
}

func symbolLength(rest string) int {
	for _, symbol := range [...]string{"<=", ">=", "<>", "!=", "==", "=", "<", ">", "(", ")", ",", ".", "-", "+"} {
		if strings.HasPrefix(rest, symbol) {
			return len(symbol)
		}
	}
	return 0
}

// quoted reads up to the closing quote. A doubled quote stands for itself.
func quoted(rest string, at place) (token, int, error) {
	quote := rest[:1]
	for end := 1; ; end++ {
		i := strings.Index(rest[end:], quote)
		if i < 0 {
			return token{}, 0, at.syntaxError("this %s is never closed", quote).
				Try("Close it, and write a %s inside it twice.", quote)
		}
		end += i + 1
		if strings.HasPrefix(rest[end:], quote) {
			continue
		}
		kind := quotedToken
		if quote == "'" {
			kind = stringToken
		}
		return token{kind, strings.ReplaceAll(rest[1:end-1], quote+quote, quote), at}, end, nil
	}
}

func numberLength(s string) int {
	digits := func(i int) int {
		for isDigit(s, i) {
			i++
		}
		return i
	}
	end := digits(0)
	if strings.HasPrefix(s[end:], ".") {
		end = digits(end + 1)
	}
	if end < len(s) && s[end]|0x20 == 'e' {
		exponent := end + 1
		if exponent < len(s) && (s[exponent] == '-' || s[exponent] == '+') {
			exponent++
		}
		if isDigit(s, exponent) {
			end = digits(exponent)
		}
	}
	return end
}

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

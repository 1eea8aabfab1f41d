package metadata

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strings"
	"unsafe"
)

const (
	// maxJSONDepth bounds the values that are skipped. Schemas have maxNesting.
	maxJSONDepth = 1000
	// maxItems bounds all the lists and properties together. An item can take fifty times its text.
	maxItems = 20_000_000
)

var errTooManyItems = errors.New("too many items")

// scanner reads JSON in one pass, and gives strings as parts of its input. A
// library's decoder took most of the time to open a long history, in copying
// strings and filling maps by reflection.
//
// After a failure every read gives a zero value, so callers check err at the end:
//
//	for key, more := s.firstMember(); more; key, more = s.nextMember() { … }
//	for more := s.open('['); more; more = s.next(']') { … }
type scanner struct {
	data  []byte
	text  string // the same memory
	pos   int
	items int // kept so far, of all lists
	err   error
}

func newScanner(data []byte) *scanner {
	return &scanner{data: data, text: unsafe.String(unsafe.SliceData(data), len(data))}
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.data)
}

func (s *scanner) expected(what string) {
	if s.pos >= len(s.data) {
		s.fail(fmt.Errorf("its JSON is cut short: %w", io.ErrUnexpectedEOF))
		return
	}
	s.fail(fmt.Errorf("it needs %s at byte %d, after %q, and has %.24q", what, s.pos, s.text[max(s.pos-32, 0):s.pos], s.text[s.pos:]))
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// open enters an object or an array, and reports whether it holds anything.
func (s *scanner) open(bracket byte) bool {
	if s.peek() != bracket {
		s.expected(string(bracket))
		return false
	}
	s.pos++
	if closing := bracket + 2; s.peek() == closing { // in ASCII, for both kinds
		s.pos++
		return false
	}
	return true
}

// next reports whether another item follows, or leaves the object or array.
func (s *scanner) next(closing byte) bool {
	c := s.peek()
	if c != ',' && c != closing {
		s.expected("a comma or " + string(closing))
		return false
	}
	s.pos++
	return c == ','
}

func (s *scanner) firstMember() (key string, more bool) { return s.member(s.open('{')) }

// nextMember has a path without calls for `, "key": value`. Calls are slow in
// WebAssembly, and a long history is little but members.
func (s *scanner) nextMember() (key string, more bool) {
	data, at := s.data, s.pos
	if at+2 < len(data) && data[at] == ',' {
		if at++; data[at] == ' ' {
			at++
		}
		end, stops := at+1, uint64(0)
		for ; stops == 0 && end+8 <= len(data); end += bits.TrailingZeros64(stops) >> 3 {
			stops = notPlain(binary.LittleEndian.Uint64(data[end : end+8]))
		}
		if data[at] == '"' && end+3 < len(data) && data[end] == '"' && data[end+1] == ':' {
			value := end + 2
			if data[value] == ' ' {
				value++
			}
			if data[value] > ' ' && data[value] != 'n' {
				s.pos = value
				return s.text[at+1 : end], true
			}
		}
	}
	return s.member(s.next('}'))
}

// member reads a key. One whose value is null counts as absent.
func (s *scanner) member(more bool) (string, bool) {
	for ; more; more = s.next('}') {
		key := s.string()
		if s.peek() != ':' {
			s.expected("a colon")
			break
		}
		s.pos++
		if s.peek() != 'n' || !s.word("null") {
			return key, true
		}
	}
	return "", false
}

func (s *scanner) word(word string) bool {
	found := strings.HasPrefix(s.text[s.pos:], word)
	if found {
		s.pos += len(word)
	}
	return found
}

func (s *scanner) string() string {
	if s.peek() != '"' {
		s.expected("a string")
		return ""
	}
	data, start := s.data, s.pos+1
	end, stops := start, uint64(0)
	for ; stops == 0 && end+8 <= len(data); end += bits.TrailingZeros64(stops) >> 3 {
		stops = notPlain(binary.LittleEndian.Uint64(data[end : end+8]))
	}
	if stops == 0 || data[end] != '"' {
		return s.escapedString()
	}
	s.pos = end + 1
	return s.text[start:end]
}

// notPlain marks the first of eight bytes that is a quote, a backslash, or not
// printable ASCII. It may mark later ones too.
func notPlain(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (w | (w - ' '*ones) | (w ^ '"'*ones - ones) | (w ^ '\\'*ones - ones)) & highs
}

func (s *scanner) escapedString() (text string) {
	end := s.pos + 1
	for ; end < len(s.data) && s.data[end] != '"'; end++ {
		if s.data[end] == '\\' {
			end++
		}
	}
	if end >= len(s.data) {
		s.pos = end
	} else if json.Unmarshal(s.data[s.pos:end+1], &text) == nil {
		s.pos = end + 1
		return text
	}
	s.expected("a valid string")
	return ""
}

func (s *scanner) long() int64 {
	const maxDigits = 19 // they fit in a uint64
	negative := s.peek() == '-'
	data, at, n, limit := s.data, s.pos, uint64(0), uint64(math.MaxInt64)
	if negative {
		at, limit = at+1, limit+1
	}
	start := at
	for ; at < len(data) && data[at]-'0' <= 9; at++ {
		n = 10*n + uint64(data[at]-'0')
	}
	if at == start || at-start > maxDigits || n > limit || data[start] == '0' && at-start > 1 {
		s.expected("a 64-bit integer")
		return 0
	}
	if s.pos = at; negative {
		return -int64(n)
	}
	return int64(n)
}

func (s *scanner) int() int {
	start := s.pos
	n := s.long()
	if int64(int32(n)) != n {
		s.pos = start
		s.expected("a 32-bit integer")
	}
	return int(n)
}

func (s *scanner) bool() bool {
	s.peek()
	value := s.word("true")
	if !value && !s.word("false") {
		s.expected("true or false")
	}
	return value
}

// raw passes over any value, and returns its JSON.
func (s *scanner) raw() string {
	s.peek()
	start := s.pos
	s.skip(0)
	return s.text[start:s.pos]
}

func (s *scanner) skip(depth int) {
	switch c := s.peek(); {
	case depth > maxJSONDepth:
		s.fail(errors.New("its JSON is nested too deeply"))
	case c == '"':
		s.string()
	case c == '{':
		for _, more := s.firstMember(); more; _, more = s.nextMember() {
			s.skip(depth + 1)
		}
	case c == '[':
		for more := s.open('['); more; more = s.next(']') {
			s.skip(depth + 1)
		}
	default:
		length := strings.IndexAny(s.text[s.pos:], ",]} \n\r\t")
		if length < 0 || !json.Valid(s.data[s.pos:s.pos+length]) {
			s.expected("a value")
			return
		}
		s.pos += length
	}
}

// list reads an array, which is not nil even if it is empty.
func list[T any](s *scanner, item func(*scanner) T) []T { return appendList([]T{}, s, item) }

func appendList[T any](items []T, s *scanner, item func(*scanner) T) []T {
	for more := s.open('['); more && s.countItem(); more = s.next(']') {
		items = append(items, item(s))
	}
	return items
}

// countItem reports whether one more item may be kept.
func (s *scanner) countItem() bool {
	if s.items++; s.items > maxItems {
		s.fail(errTooManyItems)
	}
	return s.err == nil
}

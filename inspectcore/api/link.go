package api

import (
	"cmp"
	"encoding/csv"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// View names one of the page's views.
type View string

// The views, as a link's view key spells them.
const (
	ViewTimeline View = "timeline"
	ViewOverview View = "overview"
	ViewSchema   View = "schema"
	ViewField    View = "field"
	ViewRows     View = "rows"
	ViewDiff     View = "diff"
	ViewBlame    View = "blame"
	ViewScan     View = "scan"
	ViewFiles    View = "files"
	ViewCheck    View = "check"
)

// Views lists every view.
func Views() []View {
	return []View{ViewTimeline, ViewOverview, ViewSchema, ViewField, ViewRows, ViewDiff, ViewBlame, ViewScan, ViewFiles, ViewCheck}
}

// Link is all of the page's state, as the fragment of its URL carries it.
// Fields hold what the flags of the same names take; empty means absent. It is
// a comparable value: copy it and change the copy. Keys without a field go
// through Get and With.
type Link struct {
	Table string
	View  View // empty is the timeline
	Selector

	Name    string
	Field   string
	From    string
	To      string
	Key     string // a list: see SplitList
	Select  string // a list
	Cast    string // a list of column=type
	Where   string
	OrderBy string

	// Share is the grant of a share link. It belongs to the table, so it
	// survives a change of view.
	Share string

	further string // the other keys, escaped and sorted: "a=1&b=2"
}

type linkField struct {
	key   string
	value *string
}

// fields lists the named keys in the order that a fragment gives them.
func (l *Link) fields() []linkField {
	return []linkField{
		{"table", &l.Table}, {"view", (*string)(&l.View)},
		{"snapshot", &l.Snapshot}, {"ref", &l.Ref}, {"as-of", &l.AsOf}, {"schema", &l.Schema},
		{"name", &l.Name}, {"field", &l.Field}, {"from", &l.From}, {"to", &l.To}, {"key", &l.Key},
		{"select", &l.Select}, {"cast", &l.Cast}, {"where", &l.Where}, {"order-by", &l.OrderBy},
		{"share", &l.Share},
	}
}

// maxLinkKeys is far above the keys that all views together define.
const maxLinkKeys = 100

// ParseLink reads a fragment, with or without its "#". As in a query string,
// "+" is a space.
func ParseLink(fragment string) (Link, error) {
	var link Link
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(strings.TrimPrefix(fragment, "#"), "&") {
		if pair == "" {
			continue
		}
		rawKey, rawValue, paired := strings.Cut(pair, "=")
		key, keyErr := url.QueryUnescape(rawKey)
		value, valueErr := url.QueryUnescape(rawValue)
		switch {
		case keyErr != nil:
			return Link{}, mangledLink("it has an %v", keyErr)
		case valueErr != nil:
			return Link{}, mangledLink("%.40q has an %v", key, valueErr)
		case !paired || key == "":
			return Link{}, mangledLink("%.40q is not of the form key=value", key)
		case !utf8.ValidString(key) || !utf8.ValidString(value):
			return Link{}, mangledLink("%.40q is cut in the middle of a character", key)
		case seen[key]:
			return Link{}, mangledLink("it gives %.40q twice", key)
		case len(seen) == maxLinkKeys:
			return Link{}, mangledLink("it has more than %d keys", maxLinkKeys)
		}
		seen[key] = true
		link = link.With(key, value)
	}
	if link.View != "" && !slices.Contains(Views(), link.View) {
		return Link{}, mangledLink("there is no view %.40q", link.View).
			Try("The views are %s.", viewNames())
	}
	return link, nil
}

func mangledLink(format string, args ...any) *Error {
	return Errorf(Invalid, "this link is damaged: "+format, args...).
		Try("It may have been cut short or changed on its way. Copy the whole link again, or ask for a new one.")
}

func viewNames() string {
	var names []string
	for _, view := range Views() {
		names = append(names, string(view))
	}
	return strings.Join(names, ", ")
}

// Fragment is the link as text, beginning with "#".
func (l Link) Fragment() string {
	var pairs []string
	for _, field := range l.fields() {
		if *field.value != "" {
			pairs = append(pairs, field.key+"="+escapeLinkText(*field.value))
		}
	}
	if l.further != "" {
		pairs = append(pairs, l.further)
	}
	return "#" + strings.Join(pairs, "&")
}

// escapeLinkText leaves readable what paths, times and lists are made of.
func escapeLinkText(text string) string {
	escaped := url.QueryEscape(text)
	if len(escaped) == len(text) && !strings.Contains(text, " ") {
		return text
	}
	for _, swap := range [][2]string{{"+", "%20"}, {"%2F", "/"}, {"%3A", ":"}, {"%2C", ","}} {
		escaped = strings.ReplaceAll(escaped, swap[0], swap[1])
	}
	return escaped
}

// Get returns the value of any key, or "".
func (l Link) Get(key string) string {
	for _, field := range l.fields() {
		if field.key == key {
			return *field.value
		}
	}
	prefix := escapeLinkText(key) + "="
	for pair := range strings.SplitSeq(l.further, "&") {
		if escaped, ok := strings.CutPrefix(pair, prefix); ok {
			value, _ := url.QueryUnescape(escaped) // With escaped it
			return value
		}
	}
	return ""
}

// With returns a copy in which any key has the value; "" removes the key.
func (l Link) With(key, value string) Link {
	for _, field := range l.fields() {
		if field.key == key {
			*field.value = value
			return l
		}
	}
	if l.further == "" && value == "" {
		return l
	}
	prefix := escapeLinkText(key) + "="
	pairs := slices.DeleteFunc(strings.Split(l.further, "&"), func(pair string) bool {
		return pair == "" || strings.HasPrefix(pair, prefix)
	})
	if value != "" {
		pairs = append(pairs, prefix+escapeLinkText(value))
	}
	slices.Sort(pairs)
	l.further = strings.Join(pairs, "&")
	return l
}

// Without returns a copy that lacks the keys.
func (l Link) Without(keys ...string) Link {
	for _, key := range keys {
		l = l.With(key, "")
	}
	return l
}

// Shown is the view that the link opens.
func (l Link) Shown() View { return cmp.Or(l.View, ViewTimeline) }

// Open returns a link to a view of the same table and snapshot, without the
// keys of the view that l shows.
func (l Link) Open(view View) Link {
	opened := Link{Table: l.Table, Share: l.Share, View: view, Selector: l.Selector}
	for _, key := range []string{"allow", "times"} {
		opened = opened.With(key, l.Get(key))
	}
	return opened
}

// At returns a copy that selects the snapshot, under its own schema; "" is the
// current state.
func (l Link) At(snapshotID string) Link {
	l.Selector = Selector{Snapshot: snapshotID}
	return l
}

// Request asks op with the link's selector and arguments.
func (l Link) Request(op Op) Request {
	request := Request{
		Op: op, Selector: l.Selector, Name: l.Name, Field: l.Field, From: l.From, To: l.To,
		Key: SplitList(l.Key), Select: SplitList(l.Select), Where: l.Where, OrderBy: l.OrderBy,
	}
	for _, cast := range SplitList(l.Cast) {
		if request.Cast == nil {
			request.Cast = map[string]string{}
		}
		column, typeName := cast, ""
		if at := strings.LastIndexByte(cast, '='); at >= 0 {
			column, typeName = cast[:at], cast[at+1:]
		}
		request.Cast[column] = typeName
	}
	return request
}

// SplitList reads a comma-separated list, in which an item that holds a comma
// is "quoted" as in CSV. The empty text gives nil.
func SplitList(text string) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	items, _ := reader.Read() // with lazy quotes, only empty input fails
	return items
}

// JoinList is the inverse of SplitList.
func JoinList(items []string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{items}) // a Builder never fails
	return strings.TrimSuffix(text.String(), "\n")
}

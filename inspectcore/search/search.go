// Package search finds what a few typed letters, or a whole pasted stack trace,
// name in a table: snapshots, refs, fields, jobs and files.
//
// It also owns a file's history: which commits added and removed it.
package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/evolution"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

const (
	// maxHits bounds each kind of hit.
	maxHits = 20
	// maxTyped is the length past which a text is only searched for clues.
	maxTyped = 300
	// leastID is how many digits make a number in a message worth a remark as a snapshot id.
	leastID = 17
	// leastJobID keeps a short value in a summary from matching a word of a message.
	leastJobID = 8
)

// How well a text matches, best first.
const (
	exact = iota
	prefix
	within
	none
)

// query is a text as something typed, and as a message with clues in it.
type query struct {
	text  string
	typed string          // in lower case, or "" if it is too long to be
	words map[string]bool // as they are
}

func newQuery(text string) (query, error) {
	if len(text) > api.MaxSearchBytes {
		return query{}, api.Errorf(api.TooLarge, "the text is longer than the limit of %s", api.Size(api.MaxSearchBytes)).
			Try("Paste only the error and its stack trace.")
	}
	q := query{text: strings.TrimSpace(text), words: map[string]bool{}}
	if len(q.text) <= maxTyped {
		q.typed = strings.ToLower(strings.Trim(q.text, "\"'`"))
	}
	for _, token := range api.Tokens(q.text) {
		q.words[token] = true
		for word := range strings.FieldsFuncSeq(token, func(r rune) bool { return strings.ContainsRune("=/:#?&", r) }) {
			q.words[word] = true
		}
	}
	return q, nil
}

func (q query) match(name string) int {
	switch name = strings.ToLower(name); {
	case q.typed == "" || !strings.Contains(name, q.typed):
		return none
	case name == q.typed:
		return exact
	case strings.HasPrefix(name, q.typed):
		return prefix
	}
	return within
}

// matchName also finds a name that a message sets in quotes.
func (q query) matchName(name string) int {
	if q.words[name] && slices.ContainsFunc([]string{"''", "``", `""`, "[]"}, func(marks string) bool {
		return strings.Contains(q.text, marks[:1]+name+marks[1:])
	}) {
		return exact
	}
	return q.match(name)
}

type rankedHit struct {
	api.Hit
	rank int
}

func best(hits []rankedHit) []rankedHit {
	slices.SortStableFunc(hits, func(a, b rankedHit) int { return cmp.Compare(a.rank, b.rank) })
	return hits[:min(len(hits), maxHits)]
}

// Metadata finds the snapshots, refs and fields that a text names. It reads no file.
func Metadata(meta *metadata.Metadata, fields *evolution.History, text string) (found api.Found, err error) {
	q, err := newQuery(text)
	if err != nil || q.text == "" {
		return found, err
	}
	snapshots := q.snapshots(meta)
	if len(snapshots) > maxHits {
		found.Notes = append(found.Notes, fmt.Sprintf("%s match; the best %d are listed.", api.Plural(len(snapshots), "snapshot"), maxHits))
	}
	hits := slices.Concat(best(q.refs(meta)), best(q.fields(fields)), best(snapshots))
	slices.SortStableFunc(hits, func(a, b rankedHit) int { return cmp.Compare(a.rank, b.rank) })
	for _, hit := range hits {
		found.Hits = append(found.Hits, hit.Hit)
	}
	found.Notes = append(found.Notes, q.unknownIDs(meta)...)
	return found, nil
}

func (q query) refs(meta *metadata.Metadata) (hits []rankedHit) {
	for _, name := range slices.Sorted(maps.Keys(meta.Refs)) {
		if rank, ref := q.matchName(name), meta.Refs[name]; rank != none {
			link := api.Link{View: api.ViewTimeline, Selector: api.Selector{Ref: name}}
			hits = append(hits, rankedHit{api.Hit{Kind: ref.Type, Title: name, Detail: "snapshot " + api.ID(ref.SnapshotID), Link: link.Fragment()}, rank})
		}
	}
	return hits
}

func (q query) fields(history *evolution.History) (hits []rankedHit) {
	for _, f := range history.All() {
		id := strconv.Itoa(f.Field.ID)
		rank, detail := min(q.matchName(f.Field.Name), q.matchName(f.Field.Bare)), f.Field.Type+" · field "+id
		if q.typed == id {
			rank = exact
		}
		former := ""
		for _, name := range f.Names {
			if r := min(q.matchName(name), q.matchName(name[strings.LastIndexByte(name, '.')+1:])); r < rank {
				rank, former = r, " · formerly "+name
			}
		}
		if f.Dropped {
			detail += " · dropped"
		}
		if rank != none {
			link := api.Link{View: api.ViewField, Field: id}
			hits = append(hits, rankedHit{api.Hit{Kind: "field", Title: f.Field.Name, Detail: detail + former, Link: link.Fragment()}, rank})
		}
	}
	return hits
}

func (q query) snapshots(meta *metadata.Metadata) (hits []rankedHit) {
	var then *metadata.Snapshot
	ms, err := metadata.ParseTime(strings.TrimSuffix(q.text[:min(len(q.text), maxTyped)], " UTC"))
	if isDigits(q.text) && len(q.text) != len("1700000000000") { // it is the start of an id
		err = strconv.ErrSyntax
	}
	if err == nil {
		then, _ = meta.AsOf(ms) // before the first commit there is none
	}
	for _, s := range slices.Backward(meta.History()) {
		rank, why := q.snapshot(s)
		if s == then && rank != exact {
			rank, why = exact, "current at "+api.Time(ms)
		}
		if rank == none {
			continue
		}
		detail := slices.DeleteFunc([]string{s.Operation(), api.Time(s.TimestampMs), cmp.Or(why, s.JobName(), s.Engine())}, func(part string) bool { return part == "" })
		link := api.Link{View: api.ViewTimeline}.At(api.ID(s.ID))
		hits = append(hits, rankedHit{api.Hit{Kind: "snapshot", Title: api.ID(s.ID), Detail: strings.Join(detail, " · "), Link: link.Fragment()}, rank})
	}
	return hits
}

// snapshot matches a snapshot's id, its time and the values in its summary.
func (q query) snapshot(s *metadata.Snapshot) (rank int, why string) {
	id := api.ID(s.ID)
	switch rank = none; {
	case q.typed == id || len(id) >= leastJobID && q.words[id]:
		return exact, ""
	case q.match(id) == prefix:
		return prefix, ""
	case len(q.typed) >= len("2024-") && unicode.IsDigit(rune(q.typed[0])) &&
		strings.HasPrefix(api.Time(s.TimestampMs), strings.Replace(q.typed, "t", " ", 1)):
		return prefix, ""
	}
	for key, value := range s.Summary.All() {
		if isCount(key) {
			continue
		}
		r := none
		if len(q.typed) >= leastPart {
			r = q.match(value)
		}
		if len(value) >= leastJobID && q.words[value] && key != "operation" && key != "engine-name" && key != "engine-version" {
			r = exact
		}
		if match := key + " " + value; r < rank || r == rank && r != none && match < why {
			rank, why = r, match
		}
	}
	if strings.HasPrefix(why, "operation ") {
		return within, ""
	}
	return rank, why
}

// isCount reports a summary's statistics, which would match nearly any digits.
func isCount(key string) bool {
	word, _, _ := strings.Cut(key, "-")
	return slices.Contains([]string{"added", "deleted", "removed", "total", "changed", "manifests", "entries"}, word) || strings.HasPrefix(key, "partitions.")
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// unknownIDs remarks on the numbers that look like snapshot ids and are none of the table's.
func (q query) unknownIDs(meta *metadata.Metadata) (notes []string) {
	var ids []string
	for word := range q.words {
		if id, err := strconv.ParseInt(word, 10, 64); err == nil && len(word) >= leastID && meta.Snapshot(id) == nil {
			ids = append(ids, word)
		}
	}
	slices.Sort(ids)
	for _, id := range ids[:min(len(ids), 3)] {
		note := "The table has no snapshot " + id + ". It may have expired."
		for _, s := range meta.Snapshots {
			if s.ParentID != nil && api.ID(*s.ParentID) == id {
				note = fmt.Sprintf("Snapshot %s has expired. The commit after it is %d.", id, s.ID)
			} else if strings.HasPrefix(api.ID(s.ID), id) {
				return nil // it is still being typed
			}
		}
		notes = append(notes, note)
	}
	return notes
}

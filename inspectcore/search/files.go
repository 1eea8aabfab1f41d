package search

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	// leastPart is how much of a path or a job's id must be typed.
	leastPart = 3
	// recentSnapshots are searched for part of a path, unless all are asked for.
	recentSnapshots = 100
	// uniqueName is the length from which a file's name holds a UUID, and so says which file it is.
	uniqueName = 36
)

// clue is a path as a message gives it: perhaps under another scheme or root,
// escaped once more than the table records it, or only its end.
type clue struct {
	given     string
	spellings []string
}

func newClue(path string) clue {
	c := clue{path, []string{source.Canonical(path)}}
	if plain, err := url.PathUnescape(c.spellings[0]); err == nil && plain != c.spellings[0] {
		c.spellings = append(c.spellings, plain)
	}
	return c
}

func nameOf(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func (c clue) names(t *source.Table, recorded string) bool {
	name := nameOf(recorded)
	return slices.ContainsFunc(c.spellings, func(path string) bool {
		return nameOf(path) == name &&
			(len(name) >= uniqueName || strings.HasSuffix(source.Canonical(recorded), path) || strings.HasSuffix(path, "/"+t.Relative(recorded)))
	})
}

// isWhole reports whether the clue is all of the path, so that no other file can fit it better.
func (c clue) isWhole(t *source.Table, recorded string) bool {
	relative := t.Relative(recorded)
	return slices.ContainsFunc(c.spellings, func(path string) bool {
		return path == source.Canonical(recorded) || path == relative || strings.HasSuffix(path, "/"+relative)
	})
}

// walkFor looks for the files that the clues name.
func walkFor(t *source.Table, clues []clue) *walk {
	byName := map[string][]clue{}
	w := &walk{table: t}
	for _, c := range clues {
		for _, path := range c.spellings {
			byName[nameOf(path)] = append(byName[nameOf(path)], c)
		}
		w.entries = w.entries || !strings.Contains(nameOf(c.given), ".metadata.json")
	}
	w.wants = func(path string) bool {
		return slices.ContainsFunc(byName[nameOf(path)], func(c clue) bool { return c.names(t, path) })
	}
	w.enough = func(found []*api.FileHistory) bool {
		return len(found) > 10*maxHits || !slices.ContainsFunc(clues, func(c clue) bool {
			isMetadata := strings.Contains(nameOf(c.given), ".metadata.json") // the metadata file names all there are
			return !isMetadata && !slices.ContainsFunc(found, func(h *api.FileHistory) bool {
				return c.isWhole(t, h.Path) || c.given == nameOf(h.Path) && len(c.given) >= uniqueName
			})
		})
	}
	return w
}

// matches returns the files that a clue names: the one that it is all of, if there is one.
func (w *walk) matches(c clue) []*api.FileHistory {
	if i := slices.IndexFunc(w.found, func(h *api.FileHistory) bool { return c.isWhole(w.table, h.Path) }); i >= 0 {
		return w.found[i : i+1]
	}
	return slices.DeleteFunc(slices.Clone(w.found), func(h *api.FileHistory) bool { return !c.names(w.table, h.Path) })
}

// FileHistory tells which commits added and removed a file of any kind. The
// path is as recorded, or from the table's folder, or the file's name.
func FileHistory(ctx context.Context, t *source.Table, path string, args api.FileHistoryArgs) (api.FileHistory, error) {
	c := newClue(path)
	w := walkFor(t, []clue{c})
	w.first = args.Manifest
	if _, err := w.run(ctx, math.MaxInt); err != nil {
		return api.FileHistory{}, err
	}
	switch found := w.matches(c); {
	case len(found) == 1:
		return *found[0], nil
	case len(found) > 1:
		return api.FileHistory{}, api.Errorf(api.Ambiguous, "this may be %s or %s", found[0].Relative, found[1].Relative).In(path).Try("Give the whole path.")
	case w.failure != nil:
		absent := api.Errorf(api.NotFound, "this file was not found in the table, but %s", w.unreadText()).In(path).Try("Run the health check.")
		absent.Detail = w.failure.Error()
		return api.FileHistory{}, absent
	}
	return api.FileHistory{}, api.Errorf(api.NotFound, "no snapshot of the table has this file").In(path).
		Try("It may be another table's, or left by a failed write, or its snapshots may have expired.")
}

func (w *walk) unreadText() string {
	return fmt.Sprintf("%s could not be searched", api.Plural(len(w.unread), "manifest or list file"))
}

// Files finds the files that a message names or, if it names none, those whose
// paths hold what was typed.
func Files(ctx context.Context, t *source.Table, args api.SearchArgs) (found api.Found, err error) {
	q, err := newQuery(args.Text)
	if err != nil {
		return found, err
	}
	var clues []clue
	for _, path := range api.PathsIn(q.text) {
		clues = append(clues, newClue(path))
	}
	var files []*api.FileHistory
	w := walkFor(t, clues)
	if len(clues) > 0 {
		if _, err := w.run(ctx, math.MaxInt); err != nil {
			return found, err
		}
	}
	for _, c := range clues {
		matches := w.matches(c)
		if files = append(files, matches...); len(matches) == 0 {
			found.Absent = append(found.Absent, c.given)
		}
	}
	if len(files) == 0 && len(q.typed) >= leastPart && (len(clues) == 0 || clues[0].given == q.text) {
		w = walkForPart(t, q.typed)
		most := recentSnapshots
		if args.AllSnapshots {
			most = math.MaxInt
		}
		if found.Unsearched, err = w.run(ctx, most); err != nil {
			return found, err
		}
		if files = w.found; len(files) > 0 {
			found.Absent = nil
		}
	}
	for _, h := range files {
		if hit := hitOf(h); len(found.Hits) == maxHits {
			found.Notes = append(found.Notes, fmt.Sprintf("More files match than the %d that are listed.", maxHits))
			break
		} else if !slices.Contains(found.Hits, hit) {
			found.Hits = append(found.Hits, hit)
		}
	}
	if w.failure != nil && (len(files) == 0 || len(found.Absent) > 0) {
		found.Notes = append(found.Notes, w.unreadText()+". "+w.failure.Error())
	}
	return found, nil
}

func walkForPart(t *source.Table, part string) *walk {
	// Every path holds the table's location, so only what follows it counts.
	part, holds := source.Canonical(part), strings.Contains
	for _, folder := range []string{t.Meta.Location, t.Location} {
		if rest, ok := store.Under(part, strings.ToLower(source.Canonical(folder))); ok && rest != "" {
			part, holds = rest, strings.HasPrefix
		}
	}
	return &walk{
		table: t, entries: true,
		wants: func(path string) bool {
			return strings.Contains(strings.ToLower(path), part) && holds(strings.ToLower(t.Relative(path)), part)
		},
		enough: func(found []*api.FileHistory) bool { return len(found) > maxHits },
	}
}

func hitOf(h *api.FileHistory) api.Hit {
	link := api.Link{View: api.ViewFiles}.With("path", h.Path).With("manifest", h.Manifest)
	if !h.Live && h.Kind != api.NodeMetadata {
		link = link.At(h.Snapshot)
	}
	detail := string(h.Kind)
	for _, event := range []struct {
		verb   string
		commit *api.FileCommit
	}{{"added", h.Added}, {"removed", h.Removed}} {
		if c := event.commit; c != nil && c.Expired {
			detail += fmt.Sprintf(" · %s by %s (expired)", event.verb, api.ShortID(c.ID))
		} else if c != nil {
			detail += fmt.Sprintf(" · %s by %s, %s", event.verb, api.ShortID(c.ID), api.Time(c.TimestampMs))
		}
	}
	return api.Hit{Kind: "file", Title: h.Relative, Detail: detail, Link: link.Fragment()}
}

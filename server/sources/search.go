package sources

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// index is the names of all tables, from a walk in the background.
type index struct {
	mu       sync.Mutex
	current  *walk
	previous *walk // complete, and searched until current is
}

type walk struct {
	tables   []Listed
	problems []*api.Error
	done     chan struct{}
	ended    time.Time
	lasts    time.Duration
}

const (
	// maxMatches is the most tables that one search returns.
	maxMatches  = 500
	maxProblems = 20
	// searchWait is how long a search waits for a walk before it answers with a part.
	searchWait = 300 * time.Millisecond
	walkLimit  = 15 * time.Minute
)

// Search returns the tables whose names hold every word of query, in any case,
// best first.
func (s *Set) Search(ctx context.Context, query string) api.Nodes {
	w := s.startWalk(ctx)
	select {
	case <-w.done:
	case <-time.After(searchWait):
	case <-ctx.Done():
	}
	s.index.mu.Lock()
	reply := api.Nodes{Nodes: []api.Node{}, Searching: w.ended.IsZero()}
	if reply.Searching && s.index.previous != nil {
		w = s.index.previous
	}
	tables := w.tables
	reply.Problems = w.problems
	s.index.mu.Unlock()

	words := strings.Fields(strings.ToLower(query))
	type match struct {
		*Listed
		rank int
	}
	var matches []match
	for i := range tables {
		if rank, ok := rankOf(&tables[i], words); ok {
			matches = append(matches, match{&tables[i], rank})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.rank-b.rank, strings.Compare(a.Name, b.Name)) })
	reply.More = max(len(matches)-maxMatches, 0)
	for _, m := range matches[:len(matches)-reply.More] {
		reply.Nodes = append(reply.Nodes, api.Node{Name: m.Name, Label: m.Table, Table: true})
	}
	return reply
}

// rankOf puts a table's own name before its namespace's, and the whole of it
// before a part.
func rankOf(table *Listed, words []string) (rank int, ok bool) {
	name, own := strings.ToLower(table.Name), strings.ToLower(table.Table)
	for _, word := range words {
		switch {
		case own == word || name == word:
		case strings.HasPrefix(own, word):
			rank++
		case strings.Contains(own, word):
			rank += 2
		case strings.Contains(name, word):
			rank += 3
		default:
			return 0, false
		}
	}
	return rank, true
}

func (s *Set) startWalk(ctx context.Context) *walk {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	if w := s.index.current; w != nil && (w.ended.IsZero() || time.Since(w.ended) < w.lasts) {
		return w
	}
	w := &walk{done: make(chan struct{})}
	s.index.previous, s.index.current = s.index.current, w
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), walkLimit)
		defer cancel()
		started := time.Now()
		s.Walk(ctx, func(tables []Listed, problem error) {
			s.index.mu.Lock()
			defer s.index.mu.Unlock()
			w.tables = append(w.tables, tables...)
			if problem != nil && ctx.Err() == nil && len(w.problems) < maxProblems {
				w.problems = append(w.problems, api.AsError(problem))
			}
		})
		s.index.mu.Lock()
		defer s.index.mu.Unlock()
		if ctx.Err() != nil {
			w.problems = append(w.problems, api.Errorf(api.TooLarge, "the search for tables stopped after %s", walkLimit).
				Try("Serve a folder nearer to the tables."))
		}
		// A walk that costs more is repeated less often.
		w.ended, w.lasts = time.Now(), max(listingLife, 20*time.Since(started))
		close(w.done)
	}()
	return w
}

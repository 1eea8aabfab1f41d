package sources

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/catalogs"
)

func (s *Set) level(ctx context.Context, t tree, namespace []string) (catalogs.Level, error) {
	return s.levels.get(ctx, t.fullName(namespace), func(ctx context.Context) (catalogs.Level, time.Duration, error) {
		level, err := t.Children(ctx, namespace)
		return level, listingLife, err
	})
}

func (t tree) fullName(parts []string, more ...string) string {
	if t.prefix != "" {
		return catalogs.JoinName(slices.Concat([]string{t.prefix}, parts, more))
	}
	return catalogs.JoinName(slices.Concat(parts, more))
}

// Browse returns what lies directly in a namespace or folder, or at the top
// for "". Namespaces come first.
func (s *Set) Browse(ctx context.Context, in string) (api.Nodes, error) {
	reply := api.Nodes{Nodes: []api.Node{}}
	var parts []string
	if in != "" {
		var err error
		if parts, err = catalogs.SplitName(in); err != nil {
			return reply, err
		}
	}
	var tables []api.Node
	for _, t := range slices.Backward(s.trees) {
		namespace, ok := t.within(parts)
		if !ok {
			if in == "" {
				reply.Nodes = slices.Insert(reply.Nodes, 0, api.Node{Name: t.fullName(nil), Label: t.prefix})
			}
			continue
		}
		level, err := s.level(ctx, t, namespace)
		if err != nil {
			reply.Problems = append(reply.Problems, api.AsError(err))
		}
		for _, name := range level.Namespaces {
			reply.Nodes = append(reply.Nodes, api.Node{Name: t.fullName(namespace, name), Label: name})
		}
		for _, name := range level.Tables {
			tables = append(tables, api.Node{Name: t.fullName(namespace, name), Label: name, Table: true})
		}
		break
	}
	if in == "" {
		for _, place := range s.tables {
			tables = append(tables, api.Node{Name: place.Name, Label: place.Name, Table: true})
		}
	}
	reply.Nodes = append(reply.Nodes, tables...)
	return reply, nil
}

// Listed is a table that a walk found.
type Listed struct {
	// Name opens the table in this set. Namespace and Table are its two halves.
	Name, Namespace, Table string
	// Location is empty where only loading the table from its catalog would tell.
	Location string
}

// maxDepth is the deepest nesting of namespaces or folders that is walked.
const maxDepth = 32

// Walk reports every table, in no order, and every place that cannot be listed.
// It calls found from one goroutine at a time.
func (s *Set) Walk(ctx context.Context, found func(tables []Listed, problem error)) {
	var named []Listed
	for _, place := range s.tables {
		named = append(named, Listed{Name: place.Name, Table: place.Name, Location: place.Target()})
	}
	found(named, nil)

	type job struct {
		tree
		namespace []string
	}
	var jobs []job
	for _, t := range s.trees {
		jobs = append(jobs, job{tree: t})
	}
	var mu sync.Mutex
	for len(jobs) > 0 && ctx.Err() == nil {
		var deeper []job
		var listers errgroup.Group
		listers.SetLimit(catalogs.Listers)
		for _, j := range jobs {
			listers.Go(func() error {
				if ctx.Err() != nil {
					return nil
				}
				level, err := s.level(ctx, j.tree, j.namespace)
				if len(j.namespace) == maxDepth && len(level.Namespaces) > 0 {
					level.Namespaces = nil
					err = api.Errorf(api.TooLarge, "what lies more than %d levels deep is not listed", maxDepth).
						In(j.fullName(j.namespace)).Try("Name a deeper folder as the source.")
				}
				mu.Lock()
				defer mu.Unlock()
				for _, name := range level.Namespaces {
					deeper = append(deeper, job{j.tree, slices.Concat(j.namespace, []string{name})})
				}
				found(j.listed(j.namespace, level.Tables), err)
				return nil
			})
		}
		_ = listers.Wait() // problems went to found
		jobs = deeper
	}
}

func (t tree) listed(namespace, names []string) []Listed {
	dir := t.Warehouse
	for _, part := range namespace {
		dir = store.Join(dir, part)
	}
	tables := make([]Listed, len(names))
	for i, name := range names {
		tables[i] = Listed{Name: t.fullName(namespace, name), Namespace: t.fullName(namespace), Table: name}
		if t.Type == catalogs.Hadoop {
			tables[i].Location = store.Join(dir, name)
		}
	}
	return tables
}

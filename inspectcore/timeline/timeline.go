// Package timeline describes a table's commits and lays them out as a graph:
// which is whose parent, what the refs point to, what was rolled back.
package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// Timeline holds what is known of each commit from the others.
type Timeline struct {
	meta    *metadata.Metadata
	commits []commit // oldest first
	refs    []api.Ref

	idLength func() int
	lanes    func() graph

	filterMu sync.Mutex
	filter   string
	filtered []int
}

type commit struct {
	*metadata.Snapshot
	children   []int
	refs       []api.Ref
	restores   []api.Restore
	ancestor   bool
	rolledBack bool
}

// New reads the table's history.
func New(meta *metadata.Metadata) *Timeline {
	history := meta.History()
	t := &Timeline{meta: meta, commits: make([]commit, len(history))}
	t.idLength, t.lanes = sync.OnceValue(t.shortestDistinctID), sync.OnceValue(t.layOut)
	firstChildren := make([]int, len(history)) // most commits have one
	for i, s := range history {
		t.commits[i].Snapshot, t.commits[i].children = s, firstChildren[i:i:i+1]
		if parent := meta.Parent(s); parent != nil {
			t.of(parent).children = append(t.of(parent).children, i)
		}
	}
	for s := range meta.Ancestors(meta.Current()) {
		t.of(s).ancestor = true
	}
	t.markRefs()
	t.markRollbacks()
	return t
}

// at returns the commit with that id, or nil.
func (t *Timeline) at(id int64) *commit {
	if s := t.meta.Snapshot(id); s != nil {
		return t.of(s)
	}
	return nil
}

func (t *Timeline) of(s *metadata.Snapshot) *commit { return &t.commits[s.Place()] }

func (t *Timeline) markRefs() {
	rank := func(name string) string {
		if name == metadata.MainBranch {
			return ""
		}
		return t.meta.Refs[name].Type + name
	}
	for _, name := range slices.SortedFunc(maps.Keys(t.meta.Refs), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) }) {
		target := t.meta.Refs[name]
		ref := api.Ref{Name: name, Type: target.Type, SnapshotID: api.ID(target.SnapshotID)}
		t.refs = append(t.refs, ref)
		if c := t.at(target.SnapshotID); c != nil {
			c.refs = append(c.refs, ref)
		}
	}
}

// markRollbacks reads the snapshot log, which alone shows what was current
// when. Its entries are in the order of the commits, whatever their times say.
func (t *Timeline) markRollbacks() {
	// Where the current ancestry ends in an expired parent, an older snapshot
	// that a tag kept may well have been an ancestor.
	known := 0
	if oldest := slices.IndexFunc(t.commits, func(c commit) bool { return c.ancestor }); oldest >= 0 && t.commits[oldest].ParentID != nil {
		known = oldest
	}
	log, seen := t.meta.SnapshotLog, make([]bool, len(t.commits))
	for i, entry := range log {
		c := t.at(entry.SnapshotID)
		if c == nil {
			continue
		}
		place := c.Place()
		c.rolledBack = !c.ancestor && place >= known
		if seen[place] && log[i-1].SnapshotID != entry.SnapshotID {
			c.restores = append(c.restores, api.Restore{TimestampMs: entry.TimestampMs, From: api.ID(log[i-1].SnapshotID)})
		}
		seen[place] = true
	}
}

func (t *Timeline) shortestDistinctID() int {
	ids := make([]string, len(t.commits))
	for i, c := range t.commits {
		ids[i] = api.ID(c.ID)
	}
	slices.Sort(ids)
	length := api.ShortIDLength
	for i := 1; i < len(ids); i++ {
		for length < len(ids[i-1]) && strings.HasPrefix(ids[i], ids[i-1][:length]) {
			length++
		}
	}
	return length
}

// Refs returns main, the other branches and the tags.
func (t *Timeline) Refs() []api.Ref { return t.refs }

// Neighbours returns the commits one step back and forth from s: its parent,
// and its child towards the current snapshot. Where there is no such commit it
// gives the next in time, or "" at the end.
func (t *Timeline) Neighbours(s *metadata.Snapshot) (older, newer string) {
	place := s.Place()
	if parent := t.meta.Parent(s); parent != nil {
		older = api.ID(parent.ID)
	} else if place > 0 {
		older = api.ID(t.commits[place-1].ID)
	}
	children := t.commits[place].children
	switch towards := slices.IndexFunc(children, func(i int) bool { return t.commits[i].ancestor }); {
	case len(children) > 0:
		newer = api.ID(t.commits[children[max(towards, 0)]].ID)
	case place+1 < len(t.commits) && s != t.meta.Current():
		newer = api.ID(t.commits[place+1].ID)
	}
	return older, newer
}

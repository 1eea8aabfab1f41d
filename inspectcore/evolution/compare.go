package evolution

import (
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// compare pairs two schemas' fields by id: all of after's in order, with each
// dropped field behind the sibling that it used to follow.
func compare(before, after []node) []api.FieldDiff {
	old, now := index(before), index(after)
	oldChildren, nowChildren := children(before), children(after)
	diffs := make([]api.FieldDiff, 0, len(after))
	var walk func(parent int)
	walk = func(parent int) {
		was, is := oldChildren[parent], nowChildren[parent]
		stayed := inOrder(was, is)
		for _, id := range interleave(was, is, func(id int) bool { return now[id] == nil }) {
			diff := api.FieldDiff{Before: old[id], After: now[id]}
			diff.Changes = changes(diff.Before, diff.After)
			if diff.Before != nil && diff.After != nil && !stayed[id] {
				diff.Changes = append(diff.Changes, change(diff.After, api.Moved,
					place(oldChildren[diff.Before.ParentID], id, old), place(is, id, now)))
			}
			diffs = append(diffs, diff)
			if diff.Field().Nested || diff.Before != nil && diff.Before.Nested {
				walk(id)
			}
		}
	}
	walk(noParent)
	return diffs
}

func index(nodes []node) map[int]*api.Field {
	byID := make(map[int]*api.Field, len(nodes))
	for i := range nodes {
		byID[nodes[i].ID] = &nodes[i].Field
	}
	return byID
}

func children(nodes []node) map[int][]int {
	byParent := map[int][]int{}
	for _, n := range nodes {
		byParent[n.ParentID] = append(byParent[n.ParentID], n.ID)
	}
	return byParent
}

// interleave returns is, with each gone member of was after the one it followed.
func interleave[K comparable](was, is []K, gone func(K) bool) []K {
	present := make(map[K]bool, len(is))
	for _, key := range is {
		present[key] = true
	}
	var merged []K
	var anchor *K
	following := map[K][]K{}
	for i, key := range was {
		switch {
		case present[key]:
			anchor = &was[i]
		case gone(key) && anchor == nil:
			merged = append(merged, key)
		case gone(key):
			following[*anchor] = append(following[*anchor], key)
		}
	}
	for _, key := range is {
		merged = append(append(merged, key), following[key]...)
	}
	return merged
}

// inOrder returns the most members that was and is hold in the same order. The
// others are the fewest that must have moved.
func inOrder[K comparable](was, is []K) map[K]bool {
	oldPlace := make(map[K]int, len(was))
	for i, key := range was {
		oldPlace[key] = i
	}
	// The longest rising run of old places: ends[n] ends the best run of n+1.
	var ends []int
	previous := make([]int, len(is))
	for i, key := range is {
		at, ok := oldPlace[key]
		if !ok {
			continue
		}
		n, _ := slices.BinarySearchFunc(ends, at, func(end, at int) int { return oldPlace[is[end]] - at })
		if previous[i] = -1; n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	stayed := make(map[K]bool, len(ends))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
			stayed[is[i]] = true
		}
	}
	return stayed
}

func place(siblings []int, id int, fields map[int]*api.Field) *string {
	if i := slices.Index(siblings, id); i > 0 {
		return new("after " + fields[siblings[i-1]].Bare)
	}
	return new("first")
}

func change(f *api.Field, kind api.ChangeKind, from, to *string) api.Change {
	return api.Change{FieldID: f.ID, Name: f.Name, Kind: kind, From: from, To: to}
}

// changes lists how a field differs, apart from its place.
func changes(before, after *api.Field) (list []api.Change) {
	switch {
	case before == nil:
		return []api.Change{change(after, api.Added, nil, new(after.Type))}
	case after == nil:
		return []api.Change{change(before, api.Dropped, new(before.Type), nil)}
	}
	note := func(kind api.ChangeKind, from, to string) {
		if from != to {
			list = append(list, change(after, kind, orNil(from), orNil(to)))
		}
	}
	note(api.Renamed, before.Bare, after.Bare)
	note(api.Retyped, before.Type, after.Type)
	if before.Required && !after.Required {
		note(api.MadeOptional, "required", "optional")
	} else if after.Required && !before.Required {
		note(api.MadeRequired, "optional", "required")
	}
	note(api.DocChanged, before.Doc, after.Doc)
	for _, defaults := range [][2]*string{{before.WriteDefault, after.WriteDefault}, {before.InitialDefault, after.InitialDefault}} {
		if from, to := defaults[0], defaults[1]; (from == nil) != (to == nil) || from != nil && *from != *to {
			list = append(list, change(after, api.DefaultChanged, from, to))
			break
		}
	}
	note(api.IdentifierChanged, strconv.FormatBool(before.Identifier), strconv.FormatBool(after.Identifier))
	return list
}

func orNil(text string) *string {
	if text == "" {
		return nil
	}
	return new(text)
}

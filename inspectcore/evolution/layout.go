package evolution

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

const voidTransform = "void"

// Spec describes a partition spec, with its columns under their newest names.
func (h *History) Spec(spec metadata.Spec) api.Layout {
	terms := make([]api.Term, len(spec.Fields))
	for i, f := range spec.Fields {
		terms[i] = h.term(f.SourceID, f.Transform.String())
		terms[i].FieldID, terms[i].Name = f.FieldID, f.Name
	}
	return layout(spec.ID, spec.ID == h.meta.DefaultSpecID, terms, "unpartitioned")
}

// SortOrder describes a sort order, with its columns under their newest names.
func (h *History) SortOrder(order metadata.SortOrder) api.Layout {
	terms := make([]api.Term, len(order.Fields))
	for i, f := range order.Fields {
		terms[i] = h.term(f.SourceID, f.Transform)
		terms[i].Direction, terms[i].NullOrder = f.Direction, f.NullOrder
		terms[i].Text += " " + f.Direction + " " + strings.ReplaceAll(f.NullOrder, "-", " ")
	}
	return layout(order.ID, order.ID == h.meta.DefaultSortOrderID, terms, "unsorted")
}

func (h *History) term(sourceID int, transform string) api.Term {
	term := api.Term{SourceID: sourceID, Source: fmt.Sprintf("field %d", sourceID), Transform: transform}
	if f := h.fields[sourceID]; f != nil {
		term.Source = f.Field.Name
	} else if sourceID == metadata.SeveralSources {
		term.Source = "several columns"
	}
	switch name, width, sized := strings.Cut(strings.TrimSuffix(transform, "]"), "["); {
	case name == "identity":
		term.Text = term.Source
	case sized:
		term.Text = fmt.Sprintf("%s(%s, %s)", name, width, term.Source)
	default:
		term.Text = fmt.Sprintf("%s(%s)", name, term.Source)
	}
	return term
}

func layout(id int, current bool, terms []api.Term, empty string) api.Layout {
	var texts []string
	for _, term := range terms {
		if term.Transform != voidTransform {
			texts = append(texts, term.Text)
		}
	}
	return api.Layout{ID: id, Current: current, Terms: terms, Text: cmp.Or(strings.Join(texts, ", "), empty)}
}

// DiffLayouts pairs partition fields by their id, and sort keys by their
// column and transform.
func DiffLayouts(from, to api.Layout) api.LayoutDiff {
	was, before := termsByKey(from)
	is, after := termsByKey(to)
	stayed := inOrder(was, is)
	diff := api.LayoutDiff{From: from, To: to}
	for _, key := range interleave(was, is, func(string) bool { return true }) {
		term := api.TermDiff{Before: before[key], After: after[key]}
		term.Changed = term.Before != nil && term.After != nil && (*term.Before != *term.After || !stayed[key])
		diff.Terms = append(diff.Terms, term)
	}
	return diff
}

func termsByKey(layout api.Layout) (keys []string, terms map[string]*api.Term) {
	terms = map[string]*api.Term{}
	for i, term := range layout.Terms {
		key := fmt.Sprint(term.FieldID, term.SourceID)
		if term.FieldID == 0 {
			key += term.Transform
		}
		keys, terms[key] = append(keys, key), &layout.Terms[i]
	}
	return keys, terms
}

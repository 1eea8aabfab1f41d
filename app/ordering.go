package app

import (
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// sortedBy reads the first term of an order.
func sortedBy(orderBy string) (name string, descending bool) {
	term := strings.TrimSpace(orderBy)
	if !strings.HasPrefix(term, `"`) {
		term, _, _ = strings.Cut(term, ",")
	}
	if cut := strings.LastIndexByte(term, ' '); cut > 0 {
		if direction := strings.ToLower(term[cut+1:]); direction == "asc" || direction == "desc" {
			return strings.TrimSpace(term[:cut]), direction == "desc"
		}
	}
	return term, false
}

// selecting returns the link with other columns, unsorted if its order's is not among them.
func selecting(link api.Link, columns []string) api.Link {
	sorted, _ := sortedBy(link.OrderBy)
	if columns != nil && !slices.ContainsFunc(columns, func(name string) bool { return api.QuoteName(name) == sorted }) {
		link.OrderBy = ""
	}
	return link.With("select", api.JoinList(columns))
}

// nextOrder is what a click on a header gives: ascending, descending, unsorted.
func nextOrder(orderBy, column string) string {
	switch name, descending := sortedBy(orderBy); {
	case name != api.QuoteName(column):
		return api.QuoteName(column)
	case !descending:
		return name + " desc"
	}
	return ""
}

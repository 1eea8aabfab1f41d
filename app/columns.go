package app

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func fieldNamed(fields []api.Field, name string) (api.Field, bool) {
	if at := slices.IndexFunc(fields, func(f api.Field) bool { return f.Name == name }); at >= 0 {
		return fields[at], true
	}
	return api.Field{}, false
}

// renames maps the names of one schema to those that the same fields have in
// another, where they differ.
func renames(from, to []api.Field) map[string]string {
	names := make(map[int]string, len(to))
	for _, field := range to {
		names[field.ID] = field.Name
	}
	renamed := map[string]string{}
	for _, field := range from {
		if name, kept := names[field.ID]; kept && name != field.Name {
			renamed[field.Name] = name
		}
	}
	return renamed
}

// renameInFilter rewrites the column names of a filter, and leaves its literals.
func renameInFilter(where string, renamed map[string]string) string {
	if len(renamed) == 0 {
		return where
	}
	const part = `(?:"(?:[^"]|"")*"|[\pL_][\pL\pN_]*)`
	tokens := regexp.MustCompile(`'(?:[^']|'')*'|[0-9][\w.]*|` + part + `(?:\.` + part + `)*`)
	unquote := strings.NewReplacer(`""`, `"`, `"`, ``)
	return tokens.ReplaceAllStringFunc(where, func(token string) string {
		name, ok := renamed[unquote.Replace(token)]
		if !ok {
			return token
		}
		return api.QuotePath(name)
	})
}

// followColumns carries a rows link from one schema to another by field id.
// Chosen columns that the other schema lacks stay in select, and are listed
// under the absent key, so that they come back with a later step.
func followColumns(link api.Link, from, to []api.Field) api.Link {
	renamed, wasAbsent := renames(from, to), api.SplitList(link.Get("absent"))
	var absent []string
	follow := func(name string) string {
		_, known := fieldNamed(from, name)
		if now, ok := renamed[name]; ok {
			name = now
		}
		if _, exists := fieldNamed(to, name); !exists && (known || slices.Contains(wasAbsent, name)) && !slices.Contains(absent, name) {
			absent = append(absent, name)
		}
		return name
	}
	request := link.Request(api.OpRows)
	for i, name := range request.Select {
		request.Select[i] = follow(name)
	}
	casts := map[string]string{}
	for name, typeName := range request.Cast {
		casts[follow(name)] = typeName
	}
	slices.Sort(absent)
	link.Select, link.Cast, link.Where = api.JoinList(request.Select), joinCasts(casts), renameInFilter(link.Where, renamed)
	link.OrderBy = renameInFilter(link.OrderBy, renamed)
	if sorted, _ := sortedBy(link.OrderBy); !strings.HasPrefix(sorted, "_") && !slices.ContainsFunc(to, func(f api.Field) bool { return api.QuoteName(f.Name) == sorted }) {
		link.OrderBy = ""
	}
	return link.With("absent", api.JoinList(absent))
}

func joinCasts(casts map[string]string) string {
	var items []string
	for name, typeName := range casts {
		items = append(items, name+"="+typeName)
	}
	slices.Sort(items)
	return api.JoinList(items)
}

// both joins two filters, of which the first may be empty.
func both(where, and string) string {
	switch {
	case where == "":
		return and
	case strings.Contains(strings.ToLower(where), "or"):
		return "(" + where + ") AND " + and
	}
	return where + " AND " + and
}

func fieldWithID(fields []api.Field, id int) (api.Field, bool) {
	if at := slices.IndexFunc(fields, func(f api.Field) bool { return f.ID == id }); at >= 0 {
		return fields[at], true
	}
	return api.Field{}, false
}

package api

import "strings"

// QuoteName spells a column's name for a filter or an order.
func QuoteName(name string) string {
	odd := func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	const keywords = " and or not in is between like null true false asc desc "
	if name == "" || name[0] <= '9' || strings.ContainsFunc(name, odd) || strings.Contains(keywords, " "+name+" ") {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

// QuotePath is [QuoteName] for each part of a dotted name.
func QuotePath(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = QuoteName(part)
	}
	return strings.Join(parts, ".")
}

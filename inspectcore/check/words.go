package check

import (
	"fmt"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func sentence(cause string) string {
	if cause == "" {
		return ""
	}
	return strings.ToUpper(cause[:1]) + strings.TrimSuffix(cause[1:], ".") + "."
}

func sizeEvidence(actual int64, field string, recorded int64) string {
	return fmt.Sprintf("It has %s, and its %s is %s.", api.Plural(actual, "byte"), field, api.Count(recorded))
}

func times(n int) string {
	if n == 2 {
		return "twice"
	}
	return api.Count(n) + " times"
}

// some lists the first few names.
func some(names []string) string {
	const most = 3
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + api.Count(len(names)-most) + " more"
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

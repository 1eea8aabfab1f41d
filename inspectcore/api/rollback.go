package api

import (
	"regexp"
	"strings"
)

// RollbackRequest is the body of a POST to [RollbackPath].
type RollbackRequest struct {
	Table    string `json:"table"`
	Snapshot string `json:"snapshot"`
	// ExpectCurrent is the current snapshot as the page showed it, or empty if
	// it showed none. If the table has moved on, the answer is a Conflict.
	ExpectCurrent string `json:"expectCurrent"`
}

// RollbackReply answers a [RollbackRequest].
type RollbackReply struct {
	// Changed is false if the snapshot was current already.
	Changed bool `json:"changed"`
}

// RollbackCommand is a `bergscope rollback` to show to the user.
type RollbackCommand struct {
	Table, Catalog          string
	Allow                   []string
	Snapshot, ExpectCurrent string
}

// For returns the command for a table, named as a command line names it.
func (c RollbackCommand) For(table Resolved) RollbackCommand {
	if c.Table, c.Catalog = table.Location, table.CatalogArg; c.Catalog != "" {
		c.Table = table.Name
	} else {
		c.Allow = table.Allow // a catalog's table also lists what the catalog grants, which needs no flag
	}
	return c
}

// String spells the command for a POSIX shell, in which a name stays text.
func (c RollbackCommand) String() string {
	var flags []string
	if c.Catalog != "" {
		flags = append(flags, "--catalog", c.Catalog)
	}
	for _, prefix := range c.Allow {
		flags = append(flags, "--allow", prefix)
	}
	if c.ExpectCurrent != "" {
		flags = append(flags, "--expect-current", c.ExpectCurrent)
	}
	words := append([]string{c.Table, c.Snapshot}, flags...)
	if strings.HasPrefix(c.Table, "-") || strings.HasPrefix(c.Snapshot, "-") {
		words = append(flags, "--", c.Table, c.Snapshot)
	}
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(Printable(word), "'", `'\''`) + "'"
		}
	}
	return "bergscope rollback " + strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// RollbackEffect says what a rollback would do to the rows, given the diff
// from the current snapshot to its target.
func RollbackEffect(diff DiffTotals) string {
	var effects []string
	for _, effect := range []struct {
		rows int64
		verb string
	}{{diff.Deleted, "remove "}, {diff.Inserted, "restore "}, {diff.Updated, "change "}} {
		if effect.rows > 0 {
			effects = append(effects, effect.verb+Plural(effect.rows, "row"))
		}
	}
	switch last := len(effects) - 1; last {
	case -1:
		return "No row would change."
	case 0:
		return "It would " + effects[0] + "."
	default:
		return "It would " + strings.Join(effects[:last], ", ") + " and " + effects[last] + "."
	}
}

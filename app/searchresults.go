package app

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// choice is one line of the search box.
type choice struct {
	kind, title, detail string
	do                  func()
}

// results is what the search box has found so far.
type results struct {
	choices        []choice
	notes          []string
	err            error
	waiting        bool
	firstMayChange bool
	progress       string
}

const (
	maxTableChoices = 20
	// maxTypedBytes is the length past which a text is a message, and no table's or command's name.
	maxTypedBytes = 300
)

// await notes a job's state, and reports whether its answer is there.
func (r *results) await(j tracked) bool {
	job := j.state()
	if r.err = cmp.Or(r.err, job.Err); job.running {
		r.waiting, r.progress = true, strings.Replace(progressText(job.progress), "Loading", "Searching", 1)
	}
	return job.Ready()
}

func (r *results) take(p *page, found api.Found) (choices []choice) {
	for _, note := range found.Notes {
		r.notes = append(r.notes, api.Printable(note))
	}
	for _, hit := range found.Hits {
		choices = append(choices, choice{hit.Kind, api.Printable(hit.Title), api.Printable(hit.Detail), func() { p.land(p.within(hit.Link)) }})
	}
	return choices
}

// land goes to what was found, and leaves the keyboard there.
func (p *page) land(link api.Link) {
	p.navigate(link)
	p.After(func() { ui.Focus("main") })
}

func (b *searchBox) find(p *page) (r results) {
	text := strings.TrimSpace(b.text)
	paths := api.PathsIn(text)
	var named, files, elsewhere []choice
	if p.table != nil && text != "" {
		asked := p.ask[api.Found](api.Request{Op: api.OpSearch}.WithArgs(api.SearchArgs{Text: text}))
		if r.firstMayChange = !r.await(asked); asked.Ready() {
			named = r.take(p, asked.Value)
		}
	}
	commands, tables := commandChoices(p, text), b.tableChoices(p, &r, text)
	others := slices.Concat(named, tables, commands)
	slices.SortStableFunc(others, func(a, b choice) int { return closeness(a, text) - closeness(b, text) })

	// Manifests can be large, so they are read only for a text that looks like a path or finds nothing else.
	wantsFiles := len(paths) > 0 || b.deep || strings.ContainsAny(text, "/=") || len(others) == 0 && !r.firstMayChange
	switch {
	case p.table == nil:
		elsewhere = otherTables(p, paths)
	case text == "":
	case wantsFiles:
		files, elsewhere = b.fileChoices(p, &r, text)
		r.firstMayChange = r.firstMayChange || r.waiting && len(files) == 0
	case len(text) >= 3 && len(text) <= maxTypedBytes && !r.firstMayChange:
		elsewhere = []choice{{kind: "command", title: "Search file paths for this", do: func() { b.deep = true }}}
	}
	if r.choices = slices.Concat(files, others, elsewhere); len(paths) == 0 {
		r.choices = slices.Concat(others, files, elsewhere)
	}
	return r
}

func (b *searchBox) fileChoices(p *page, r *results, text string) (files, further []choice) {
	if b.settled != b.text {
		r.waiting, r.progress = true, "Searching…"
		return nil, nil
	}
	asked := p.ask[api.Found](api.Request{Op: api.OpSearchFiles}.WithArgs(api.SearchArgs{Text: text, AllSnapshots: b.deep}))
	if !r.await(asked) {
		return nil, nil
	}
	found := asked.Value
	for _, path := range found.Absent[:min(len(found.Absent), 3)] {
		r.notes = append(r.notes, "No snapshot of this table has "+api.Printable(path)+".")
	}
	if further = otherTables(p, found.Absent); found.Unsearched > 0 {
		further = append(further, choice{kind: "command", title: "Search the files of " + api.Plural(found.Unsearched, "earlier snapshot"), do: func() { b.deep = true }})
	}
	return r.take(p, found), further
}

// closeness puts first what has the very name that was typed, then a command with that word.
func closeness(c choice, text string) int {
	switch {
	case strings.EqualFold(c.title, text):
		return 0
	case c.kind == "command" && slices.Contains(strings.Fields(strings.ToLower(c.title)), strings.ToLower(text)):
		return 1
	}
	return 2
}

func holdsEveryWord(name, text string) bool {
	name = strings.ToLower(name)
	return len(text) <= maxTypedBytes && !slices.ContainsFunc(strings.Fields(strings.ToLower(text)), func(word string) bool { return !strings.Contains(name, word) })
}

func commandChoices(p *page, text string) (choices []choice) {
	for _, command := range p.commands() {
		if holdsEveryWord(command.Label, text) {
			choices = append(choices, choice{kind: "command", title: command.Label, do: func() {
				p.Close()
				command.Do()
			}})
		}
	}
	return choices
}

// tableChoices finds the tables that the site lists, those seen lately, and those that the server knows.
func (b *searchBox) tableChoices(p *page, r *results, text string) (choices []choice) {
	var links []api.Link
	for _, table := range p.site.Value.Tables {
		links = append(links, api.Link{Table: table.Name})
	}
	for _, fragment := range p.start.recent {
		if link, err := api.ParseLink(fragment); err == nil {
			links = append(links, link)
		}
	}
	if p.site.Value.Browse && text != "" && len(text) <= maxTypedBytes {
		links = append(links, b.servedTables(p, r, text)...)
	}
	for _, link := range links {
		name := api.Printable(api.TableLabel(link.Table))
		known := slices.ContainsFunc(choices, func(c choice) bool { return c.title == name })
		if !known && holdsEveryWord(name, text) && (text != "" || p.table == nil) && len(choices) < maxTableChoices {
			choices = append(choices, choice{kind: "table", title: name, do: func() { p.land(link) }})
		}
	}
	return choices
}

func (b *searchBox) servedTables(p *page, r *results, text string) (links []api.Link) {
	if b.settled != b.text {
		r.waiting, r.progress = true, "Searching…"
		return nil
	}
	engine, again := p.client, b.asked > 0
	asked := p.load(p.tableKey("tables", text, b.asked), func(ctx context.Context) (api.Nodes, error) {
		if again {
			time.Sleep(searchAgain)
		}
		return engine.Server[api.Nodes](ctx, api.SearchPath+"?q="+url.QueryEscape(text), nil)
	})
	if r.await(asked) {
		if b.served = asked.Value.Nodes; asked.Value.Searching {
			b.asked, r.waiting, r.progress = b.asked+1, true, "Finding tables…"
			p.Again()
		}
	}
	for _, node := range b.served {
		links = append(links, api.Link{Table: node.Name})
	}
	return links
}

// otherTables offers to look for each file in the table that its path suggests.
func otherTables(p *page, paths []string) (choices []choice) {
	for _, path := range paths {
		folder := api.TableOfPath(path)
		if folder == "" || p.overview != nil && sameFolderName(folder, p.overview.RecordedLocation, 2) {
			continue
		}
		link := api.Link{Table: folder, View: api.ViewFiles}.With("path", path)
		// A table that the site lists may have been copied, so the end of its location is enough.
		for _, names := range []int{1, 2} {
			if i := slices.IndexFunc(p.site.Value.Tables, func(t api.SiteTable) bool { return sameFolderName(folder, t.Location, names) }); i >= 0 {
				link.Table = p.site.Value.Tables[i].Name
			}
		}
		if link.Table != p.link.Table && len(choices) < maxTableChoices {
			choices = append(choices, choice{"file", api.Printable(path[len(folder)+1:]), "in the table " + api.Printable(link.Table), func() { p.land(link) }})
		}
	}
	return choices
}

// sameFolderName reports whether two locations end in the same few names.
func sameFolderName(a, b string, names int) bool {
	last := func(location string) []string {
		all := strings.Split(strings.TrimRight(location, "/"), "/")
		return all[max(len(all)-names, 0):]
	}
	return slices.Equal(last(a), last(b))
}

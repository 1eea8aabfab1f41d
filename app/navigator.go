package app

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// navigator lists the site's tables at the top of the left pane: as a tree of
// namespaces that are loaded as they are opened, or as what a search finds.
type navigator struct {
	list tableList
	open map[string]bool // by namespace, once the user or a link has said

	query    string
	found    *api.Nodes
	searches int  // counts the times that the server was asked again
	waiting  bool // to ask again
	followed string
}

const (
	// fewTables need no search box.
	fewTables = 8
	// searchAgain spaces the questions to a server that is still finding its tables.
	searchAgain = 400 * time.Millisecond
)

func (n *navigator) render(p *page) ui.Node {
	site := p.site.Value
	if embedded() || len(site.Tables) == 0 && !site.Browse {
		return nil
	}
	if n.open == nil {
		n.open = map[string]bool{}
	}
	n.list.lines = n.list.lines[:0]
	switch {
	case !site.Browse:
		n.addListed(site.Tables)
	case strings.TrimSpace(n.query) != "":
		n.addFound(p)
	default:
		n.found = nil
		if n.addLevel(p, "", 0) && n.followed != p.link.Table {
			n.followed = p.link.Table
			n.list.moveTo(p.link.Table)
		}
	}
	var search ui.Node
	if site.Browse || len(site.Tables) > fewTables {
		search = ui.Div("filter-box", ui.Icon("search"), n.list.steered(p, ui.Input("Find a table", "Find a table", n.query, n.search)),
			ui.If(n.query != "", ui.IconButton("close", "Clear search", func() { n.search("") }).Class("inline")))
	}
	section := ui.Div("nav-tables", ui.El("h2", "nav-heading", ui.Text("Tables")), search, n.list.draw(p))
	if p.hasTable() {
		section.Class("beside-table")
	}
	return section
}

func (n *navigator) search(query string) {
	n.query, n.followed = query, ""
	n.list.restart()
}

func (n *navigator) addListed(tables []api.SiteTable) {
	for _, table := range tables {
		if holdsEveryWord(table.Name, n.query) {
			n.list.add(tableListLine{node: &api.Node{Name: table.Name, Label: table.Name, Table: true}})
		}
	}
	if len(n.list.lines) == 0 {
		n.list.add(tableListLine{remark: "No table has such a name"})
	}
}

// askForNodes keeps an open table's view from waiting on a slow catalog.
func askForNodes(p *page, path string, query url.Values) *answer[api.Nodes] {
	path += "?" + query.Encode()
	nodes := p.load(path, func(ctx context.Context) (api.Nodes, error) {
		return p.client.Server[api.Nodes](ctx, path, nil)
	})
	if p.hasTable() {
		nodes.Quietly()
	}
	return nodes
}

// addLevel adds what lies in a namespace, and reports whether all that is open has loaded.
func (n *navigator) addLevel(p *page, in string, depth int) (loaded bool) {
	level := askForNodes(p, api.BrowsePath, url.Values{"in": {in}})
	if level.running {
		n.list.add(tableListLine{depth: depth, remark: "Loading…"})
		return false
	}
	loaded = true
	nodes := level.Value.Nodes
	for i := range nodes {
		node := &nodes[i]
		if node.Table {
			n.list.add(tableListLine{node: node, depth: depth})
			continue
		}
		open, chosen := n.open[node.Name]
		if n.followed != p.link.Table && strings.HasPrefix(p.link.Table, node.Name+".") || !chosen && len(nodes) == 1 {
			open, n.open[node.Name] = true, true
		}
		n.list.add(tableListLine{node: node, depth: depth, open: open})
		loaded = (!open || n.addLevel(p, node.Name, depth+1)) && loaded
	}
	if !n.addProblems(level, depth) && len(nodes) == 0 {
		n.list.add(tableListLine{depth: depth, remark: "No tables"})
	}
	return loaded
}

func (n *navigator) addProblems(nodes *answer[api.Nodes], depth int) (some bool) {
	if nodes.Err != nil {
		n.list.add(tableListLine{depth: depth, problem: api.AsError(nodes.Err), job: nodes.key})
	}
	for _, problem := range nodes.Value.Problems {
		n.list.add(tableListLine{depth: depth, problem: problem, job: nodes.key})
	}
	return nodes.Err != nil || len(nodes.Value.Problems) > 0
}

// addFound shows what the server has found so far, and asks until it has looked everywhere.
func (n *navigator) addFound(p *page) {
	search := askForNodes(p, api.SearchPath, url.Values{"q": {n.query}, "n": {strconv.Itoa(n.searches)}})
	if search.Value.Searching && !n.waiting {
		n.waiting = true
		p.Later(searchAgain, func() { n.searches, n.waiting = n.searches+1, false })
	}
	found := latest(&n.found, search)
	if found != nil {
		for i := range found.Nodes {
			n.list.add(tableListLine{node: &found.Nodes[i], found: true})
		}
	}
	switch {
	case search.Err != nil:
	case found == nil || found.Searching:
		n.list.add(tableListLine{remark: "Searching…"})
	case found.More > 0:
		n.list.add(tableListLine{remark: api.Count(found.More) + " more: narrow the search"})
	case len(found.Nodes) == 0:
		n.list.add(tableListLine{remark: "No table has such a name"})
	}
	n.addProblems(search, 0)
}

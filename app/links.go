package app

import (
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// commitLink opens a commit in the timeline.
func (p *page) commitLink(id string) api.Link { return p.link.Open(api.ViewTimeline).At(id) }

// fileLink opens any file of the table in the tree.
func (p *page) fileLink(path string) api.Link { return p.link.Open(api.ViewFiles).With("path", path) }

func (p *page) fieldLink(id int) api.Link {
	return p.link.Open(api.ViewField).With("field", strconv.Itoa(id))
}

func (p *page) diffLink(from, to string) api.Link {
	return p.link.Open(api.ViewDiff).At("").With("from", from).With("to", to)
}

func (p *page) versionsLink(part string, from, to int) api.Link {
	return p.link.Open(api.ViewSchema).With("part", part).With("from", strconv.Itoa(from)).With("to", strconv.Itoa(to))
}

// within makes a link that the engine gave one into the open table.
func (p *page) within(fragment string) api.Link {
	link, _ := api.ParseLink(fragment) // the engine made it
	home := p.link.Open("")
	link.Table, link.Share = home.Table, home.Share
	return link.With("allow", home.Get("allow")).With("times", home.Get("times"))
}

// flag is how a link spells a switch.
func flag(on bool) string {
	if on {
		return "1"
	}
	return ""
}

func clearFilter(link api.Link) ui.Node {
	return ui.LinkButton(link.Without("where"), "Clear filter")
}

package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// growthChart draws the table's totals over commits. The link's commit key
// names the one whose files are listed.
type growthChart struct {
	plot  commitPlot
	shown *api.Growth
}

func (c *growthChart) render(p *page, list *fileList) ui.Node {
	unmarked := p.link.Without("commit")
	if commit := p.link.Get("commit"); commit != "" {
		list.show(p, "Data files at "+api.ShortID(commit), listRequest(api.Selector{Snapshot: commit}, api.FileListArgs{}), unmarked)
	}
	asked := p.ask[api.Growth](withCommits(p, api.Request{Op: api.OpGrowth, Selector: p.link.Selector}))
	growth := latest(&c.shown, asked)
	if growth == nil {
		return p.pending(asked)
	}
	commits := growth.Commits
	total := func(name string, text func(int64) string, of func(api.Totals) *int64) strip {
		var most int64
		for _, commit := range commits {
			if n := of(commit.Totals); n != nil {
				most = max(most, *n)
			}
		}
		top := ""
		if most > 0 {
			top = text(most)
		}
		return strip{name: name, top: top,
			shapes: []ui.Node{bars("total", len(commits), 0.08, func(i int) (low, high float64, ok bool) {
				if n := of(commits[i].Totals); n != nil && *n > 0 {
					return 0, float64(*n) / float64(most), true
				}
				return 0, 0, false
			})},
			reading: func(i int) (string, string) {
				n := of(commits[i].Totals)
				if n == nil {
					return api.NotRecorded, ""
				}
				if i == 0 || of(commits[i-1].Totals) == nil {
					return text(*n), ""
				}
				return text(*n), signedChange(*n-*of(commits[i-1].Totals), text)
			}}
	}
	marks := make([]plotCommit, len(commits))
	for i, commit := range commits {
		marks[i] = plotCommit{CommitStamp: commit.CommitStamp, operation: commit.Operation}
	}
	return ui.Scroll("Growth", ui.Div("pictures", ui.Section("The table after each commit", ui.Div("stack",
		c.plot.draw(p, marks, "Enter lists its files", func(id string) { p.navigate(unmarked.With("commit", id)) },
			total("Size", api.Size, func(t api.Totals) *int64 { return t.Bytes }),
			total("Rows, before deletes", api.Count, func(t api.Totals) *int64 { return t.Records }),
			total("Data files", api.Count, func(t api.Totals) *int64 { return t.DataFiles }),
			total("Delete files", api.Count, func(t api.Totals) *int64 { return t.DeleteFiles })),
		ui.Div("row muted small", ui.Text("As each commit's summary records it. Choose a commit to list its data files."), ui.Spacer(),
			moreCommits(p, len(commits), growth.Ancestors))))))
}

func signedChange(by int64, text func(int64) string) string {
	switch {
	case by > 0:
		return "+" + text(by)
	case by < 0:
		return "−" + text(-by)
	}
	return "unchanged"
}

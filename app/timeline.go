package app

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// timelineView lists the commits, newest first. The selected snapshot is the
// link's, and opens in the drawer.
type timelineView struct {
	grid     ui.Grid
	debut    ui.Debut
	drawer   commitDrawer
	filter   string
	blocks   map[int][]api.TimelineRow
	specs    map[string]api.SpecChange // by snapshot id
	specsErr error                     // why specs lacks some of those in view
	total    int
	lanes    int
	cursor   string // the snapshot that the grid's cursor was last moved to
	picking  bool   // the next commit chosen is compared with the selected one
}

const timelineBlock = 64

func timelineWindow(op api.Op, block int, filter string) api.Request {
	return api.Request{Op: op}.WithArgs(api.TimelineArgs{Offset: block * timelineBlock, Count: timelineBlock, Filter: filter})
}

// fetch asks for a block of commits unless it is here.
func (v *timelineView) fetch(p *page, block int, quietly bool) *job {
	if _, here := v.blocks[block]; here {
		return &job{}
	}
	a := p.ask[api.Timeline](timelineWindow(api.OpTimeline, block, v.filter))
	a.quiet = quietly
	if a.Ready() {
		v.blocks[block], v.total, v.lanes = a.Value.Rows, a.Value.Total, a.Value.Lanes
	}
	return a.job
}

// cover fetches the commits in view and near it, and notes the first failure.
func (v *timelineView) cover(p *page, first, end int, failed *error) bool {
	from, to := first/timelineBlock, max(end-1, 0)/timelineBlock
	for block := from; block <= to; block++ {
		*failed = cmp.Or(*failed, v.fetch(p, block, false).Err)
	}
	if v.blocks[from] == nil || v.blocks[to] == nil {
		return false
	}
	if !v.debut.Over(&p.Screen, nil) {
		return true
	}
	// These marks need the manifest lists, and the timeline stands without them.
	for block := from; block <= to; block++ {
		changes := p.ask[[]api.SpecChange](timelineWindow(api.OpSpecChanges, block, v.filter))
		v.specsErr = cmp.Or(v.specsErr, changes.Err)
		for _, change := range changes.Value {
			v.specs[change.SnapshotID] = change
		}
	}
	for _, block := range []int{(first - timelineBlock/2) / timelineBlock, (end + timelineBlock/2) / timelineBlock} {
		if block*timelineBlock < v.total {
			v.fetch(p, block, true)
		}
	}
	dropFar(v.blocks, from, to)
	return true
}

func (v *timelineView) row(at int) *api.TimelineRow {
	if block := v.blocks[at/timelineBlock]; at%timelineBlock < len(block) {
		return &block[at%timelineBlock]
	}
	return nil
}

func (v *timelineView) render(p *page) ui.Node {
	v.specsErr = nil
	filter := strings.TrimSpace(p.link.Get("filter"))
	// The rows of the old filter stay until those of the new one are here.
	if v.blocks == nil || v.filter != filter && !p.ask[api.Timeline](timelineWindow(api.OpTimeline, 0, filter)).running {
		v.filter, v.blocks, v.specs, v.cursor = filter, map[int][]api.TimelineRow{}, map[string]api.SpecChange{}, ""
	}
	body := p.pending(v.fetch(p, 0, false))
	summary := ""
	if body == nil {
		body = v.drawGrid(p)
		if summary = api.Plural(p.overview.Snapshots, "snapshot"); v.filter != "" {
			summary = api.Count(v.total) + " of " + summary
		}
	}
	if p.link.Travels() && p.overview.Commit != nil {
		v.drawer.render(p, v)
	}
	return ui.Pane(ui.Toolbar(
		p.textFilter("Filter by id, operation, ref or job"),
		ui.If(v.picking, ui.Badge("accent", ui.Text("Choose the snapshot to compare with"))),
		ui.If(v.specsErr != nil, p.errorButton("Spec changes not shown", v.specsErr)),
		ui.Span("muted summary", summary).Attr("role", "status")), body)
}

// commitLook is all that a row of the timeline depends on.
type commitLook struct {
	row    *api.TimelineRow
	spec   bool
	times  string
	minute int64
}

func (v *timelineView) drawGrid(p *page) ui.Node {
	v.follow(p)
	var failed error
	now, times := time.Now(), p.link.Get("times")
	table := ui.Table{
		Label: "Snapshots", Key: v.filter, Rows: v.total, WholeRows: true, Columns: timelineColumns(p, v.lanes),
		Load: func(first, end int) bool { return v.cover(p, first, end, &failed) },
		Cell: func(at, column int) ui.Cell {
			if row := v.row(at); row != nil {
				return v.cell(p, row, column, now)
			}
			return ui.Cell{}
		},
		RowKey: func(at int) any {
			look := commitLook{row: v.row(at), times: times, minute: now.Unix() / 60}
			if look.row != nil {
				_, look.spec = v.specs[look.row.ID]
			}
			return look
		},
		OnClick: func(at, _ int) { v.choose(p, at) }, OnOpen: func(at, _ int) { v.choose(p, at) },
		OnCompare: func(at, _ int) { v.compare(p, at) },
		Empty:     p.nothingCommitted(),
	}
	if v.filter != "" {
		table.Empty = ui.Empty("No snapshot matches this filter.", ui.LinkButton(p.link.Without("filter"), "Clear filter"))
	}
	if p.link.Travels() && !v.picking {
		table.OnSelect = func(at, _ int) { v.choose(p, at) }
	}
	grid := v.grid.Render(&p.Screen, table)
	if failed != nil {
		return p.failure(failed)
	}
	return ui.Pane(grid).Class("timeline")
}

// follow moves the cursor to the snapshot that the link selects.
func (v *timelineView) follow(p *page) {
	if !p.link.Travels() || p.overview.Commit == nil {
		v.cursor, v.picking = "", false
		return
	}
	id := cmp.Or(p.link.Snapshot, p.overview.Commit.ID)
	if v.cursor == id {
		return
	}
	found := p.ask[api.Timeline](api.Request{Op: api.OpTimeline}.WithArgs(api.TimelineArgs{Filter: v.filter, Find: id}))
	if !found.Ready() {
		return
	}
	if v.cursor = id; found.Value.Found >= 0 {
		v.grid.Select(found.Value.Found)
	} else {
		v.grid.Deselect()
	}
}

func (v *timelineView) choose(p *page, at int) {
	row := v.row(at)
	switch {
	case row == nil: // a jump has outrun the loading
		p.Later(20*time.Millisecond, func() {
			if cursor, _, ok := v.grid.Cursor(); ok && cursor == at && p.view == view(v) {
				v.choose(p, at)
			}
		})
	case v.picking:
		v.compare(p, at)
	case p.link.Travels():
		v.cursor = row.ID
		p.replace(p.link.At(row.ID))
	default:
		v.cursor = row.ID
		p.navigate(p.link.At(row.ID))
	}
}

// compare opens the diff between a row and the selected snapshot, older first.
func (v *timelineView) compare(p *page, at int) {
	row, selected := v.row(at), p.overview.Commit
	if row == nil || selected == nil || row.ID == selected.ID {
		return
	}
	sides := []api.Commit{row.Commit, *selected}
	slices.SortFunc(sides, func(a, b api.Commit) int {
		return cmp.Or(cmp.Compare(a.SequenceNumber, b.SequenceNumber), cmp.Compare(a.TimestampMs, b.TimestampMs))
	})
	p.navigate(p.diffLink(sides[0].ID, sides[1].ID))
}

package app

import (
	"context"

	"github.com/bergscope/bergscope/app/client"
	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	// blockRows is a little more than a tall window shows.
	blockRows = 64
	// keptBlocks is how far from the view a block stays in the page.
	keptBlocks = 16
	// readAhead is how many more rows a lazy result reads as its end comes near.
	readAhead = 1000
)

// A feed holds the few blocks of a result that are near the view. The result
// itself stays in the engine.
type feed struct {
	key    string
	result *client.Result
	view   api.Arrangement

	columns []api.ResultColumn
	blocks  map[int][]api.Row
	matched int64
	loaded  int64
	done    bool
	notes   []string
	err     error // of the rows that this frame wants, or will next
}

// result returns the records that answer request, which the engine holds for
// as long as frames name them, and the key that tells them from others.
func (p *page) result(request api.Request) (*client.Result, string) {
	key := p.tableKey("result", request)
	held, ok := p.jobs[key].(*answer[*client.Result])
	if !ok {
		result := p.table.Start(request)
		held = &answer[*client.Result]{job: &job{key: p.NewID(), cancel: func() {}, release: result.Close}, Value: result}
		p.jobs[key] = held
	}
	held.named = true
	return held.Value, held.key
}

func (f *feed) row(at int) (api.Row, bool) {
	if block := f.blocks[at/blockRows]; at >= 0 && at%blockRows < len(block) {
		return block[at%blockRows], true
	}
	return api.Row{}, false
}

// started reports whether there is anything to show yet.
func (f *feed) started() bool { return f.blocks != nil }

// absorb takes in what a job has brought.
func (f *feed) absorb(a *answer[api.Window]) {
	f.notes = withNotes(f.notes, a.Notes...)
	if a.Err != nil {
		f.err = a.Err
	}
	if !a.Ready() {
		return
	}
	window := a.Value
	f.columns, f.notes = window.Columns, withNotes(f.notes, window.Notes...)
	f.matched, f.loaded, f.done = max(f.matched, window.Matched), max(f.loaded, window.Loaded), f.done || window.Done
}

// fetch asks for a block unless it is here, and reports whether it is. count
// is blockRows, or fewer to show the first rows of a slow result.
func (f *feed) fetch(p *page, block, count int, quietly bool) bool {
	offset := int64(block) * blockRows
	if f.done {
		count = int(min(int64(count), f.matched-offset))
	}
	if rows, ok := f.blocks[block]; ok && len(rows) >= count {
		return true
	}
	result, query := f.result, api.WindowQuery{Arrangement: f.view, Offset: offset, Count: max(count, 1)}
	a := load(p, p.tableKey(f.key, block, count), func(ctx context.Context) (api.Window, error) {
		return result.Window(ctx, query)
	})
	a.quiet = quietly
	f.absorb(a)
	if !a.Ready() {
		return false
	}
	if f.blocks == nil {
		f.blocks = map[int][]api.Row{}
	}
	f.blocks[block] = a.Value.Rows
	if !quietly || block == 0 {
		p.Again() // what is now known may call for more
	} else {
		p.Post(nil)
	}
	return true
}

// cover fetches the blocks that hold some rows, and then their neighbours.
func (f *feed) cover(p *page, first, end int) (ready bool) {
	from, to := first/blockRows, max(end-1, first)/blockRows
	ready = true
	for block := from; block <= to; block++ {
		ready = f.fetch(p, block, blockRows, false) && ready
	}
	if !ready {
		return false
	}
	if next := int64(to+1) * blockRows; !f.done || next < f.matched {
		atEnd := int64(end) >= f.matched // the user is waiting for more rows
		f.fetch(p, to+1, blockRows, !atEnd)
	}
	if ahead := ((end+readAhead/2)/readAhead+1)*readAhead - 1; !f.done && f.matched <= int64(ahead) {
		f.fetch(p, ahead/blockRows, blockRows, true)
	}
	if from > 0 {
		f.fetch(p, from-1, blockRows, true)
	}
	for block := range f.blocks {
		if block > 0 && (block < from-keptBlocks || block > to+keptBlocks) {
			delete(f.blocks, block)
		}
	}
	return true
}

// finish pulls the whole result, showing its first rows as they come.
func (f *feed) finish(p *page) {
	asItComes := f.view == api.Arrangement{}
	if asItComes && !f.done && len(f.blocks[0]) < blockRows {
		f.fetch(p, 0, len(f.blocks[0])+1, false)
	}
	// The rest waits for the first rows, which it would otherwise hold up.
	if f.done || asItComes && len(f.blocks[0]) < blockRows {
		return
	}
	result, view := f.result, f.view
	a := load(p, p.tableKey(f.key, "all"), func(ctx context.Context) (api.Window, error) { return result.Load(ctx, view) })
	if a.progress.Stage == "rows loaded" {
		f.loaded = max(f.loaded, a.progress.Done)
	}
	if f.absorb(a); asItComes {
		f.matched = max(f.matched, f.loaded)
	}
}

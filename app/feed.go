package app

import (
	"context"
	"maps"

	"github.com/bergscope/bergscope/app/client"
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	// blockRows is about what a window shows.
	blockRows = 40
	// keptBlocks is how far from the view a block stays in the page.
	keptBlocks = 32
	// readAhead is how many more rows a lazy result reads as its end comes near.
	readAhead = 1000
	// bandStep is how many columns of a wide result are fetched beyond those drawn.
	bandStep = 16
)

// A feed holds the few blocks of a result that are near the view. The result
// itself stays in the engine.
type feed struct {
	key    string
	result *client.Result
	view   api.Arrangement
	brief  bool // its nested values are only shown, not compared

	columns []api.ResultColumn
	blocks  map[int]*block
	band    band // the columns that blocks must have
	matched int64
	loaded  int64
	done    bool
	debut   ui.Debut // reading on would hold up the first rows
	onward  ui.Debut // and reading ahead, those that were scrolled to
	notes   []string
	err     error // of the rows that this frame wants, or will next
}

// A block is some rows of a result.
type block struct {
	rows []api.Row
	band band // the columns in their Cells
}

// A band is a run of columns. The zero value is all of them.
type band struct{ first, end int }

func (b band) holds(other band) bool {
	return b == band{} || other != band{} && b.first <= other.first && other.end <= b.end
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

// row returns a row that is at hand. Of a feed with a band, read its cells by text.
func (f *feed) row(at int) (api.Row, bool) {
	if at < 0 || at%blockRows >= f.size(at/blockRows) {
		return api.Row{}, false
	}
	return f.blocks[at/blockRows].rows[at%blockRows], true
}

// text returns a cell's line, or nil for null, if it is at hand.
func (f *feed) text(at, column int) (*string, bool) {
	row, ok := f.row(at)
	if !ok {
		return nil, false
	}
	if column -= f.blocks[at/blockRows].band.first; column < 0 || column >= len(row.Cells) {
		return nil, false
	}
	return row.Cells[column], true
}

// size is how many rows of a block are at hand.
func (f *feed) size(index int) int {
	if held := f.blocks[index]; held != nil {
		return len(held.rows)
	}
	return 0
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
	if f.notes = withNotes(f.notes, window.Notes...); window.Columns != nil {
		f.columns = window.Columns
	}
	f.matched, f.loaded, f.done = max(f.matched, window.Matched), max(f.loaded, window.Loaded), f.done || window.Done
}

// fetch asks for a block unless it is here, and reports whether it is. count
// is blockRows, or fewer to show the first rows of a slow result.
func (f *feed) fetch(p *page, index, count int, quietly bool) bool {
	offset := int64(index) * blockRows
	if f.done {
		count = int(min(int64(count), f.matched-offset))
	}
	if held := f.blocks[index]; held != nil && len(held.rows) >= count && held.band.holds(f.band) {
		return true
	}
	query, wanted := api.WindowQuery{Offset: offset, Count: max(count, 1)}, band{}
	if f.band != wanted {
		wanted = band{max(f.band.first/bandStep*bandStep-bandStep/2, 0), min((f.band.end/bandStep+1)*bandStep+bandStep/2, len(f.columns))}
		for column := wanted.first; column < wanted.end; column++ {
			query.Columns = append(query.Columns, column)
		}
	}
	a := f.ask(p, query, quietly)
	if !a.Ready() {
		return false
	}
	if f.blocks == nil {
		f.blocks = map[int]*block{}
	}
	f.blocks[index] = &block{a.Value.Rows, wanted}
	if !quietly || index == 0 {
		p.Again() // what is now known may call for more
	} else {
		p.Post(nil)
	}
	return true
}

func (f *feed) ask(p *page, query api.WindowQuery, quietly bool) *answer[api.Window] {
	result, key := f.result, p.tableKey(f.key, query)
	query.Arrangement, query.Brief, query.Headless = f.view, f.brief, f.columns != nil
	a := p.load(key, func(ctx context.Context) (api.Window, error) { return result.Window(ctx, query) })
	a.quiet, a.reads, a.resumable = quietly, result, f.started()
	a.quick = !query.ToEnd && query.Offset+int64(query.Count) <= f.matched
	f.absorb(a)
	return a
}

// cover fetches the blocks that hold some rows, and then their neighbours.
func (f *feed) cover(p *page, first, end int) (ready bool) {
	from, to := first/blockRows, max(end-1, first)/blockRows
	ready = true
	for index := from; index <= to; index++ {
		ready = f.fetch(p, index, blockRows, false) && ready
	}
	if !ready || !f.debut.Over(&p.Screen, nil) {
		return ready
	}
	if next := int64(to+1) * blockRows; !f.done || next < f.matched {
		atEnd := int64(end) >= f.matched // the user is waiting for more rows
		f.fetch(p, to+1, blockRows, !atEnd)
	}
	if ahead := int64((end+readAhead/2)/readAhead+1) * readAhead; !f.done && f.matched < ahead && f.onward.Over(&p.Screen, ahead) {
		if f.ask(p, api.WindowQuery{Offset: ahead}, true).Ready() {
			p.Post(nil)
		}
	}
	if from > 0 {
		f.fetch(p, from-1, blockRows, true)
	}
	dropFar(f.blocks, from, to)
	return true
}

// record asks for the whole of a row. It returns nil until the row is at hand.
func (f *feed) record(p *page, at int) (api.Row, *answer[[]api.Value]) {
	f.fetch(p, at/blockRows, blockRows, false)
	row, ok := f.row(at)
	if !ok {
		return row, nil
	}
	result := f.result
	a := p.load(p.tableKey(f.key, "record", row.Index), func(ctx context.Context) ([]api.Value, error) {
		return result.Record(ctx, row.Index)
	})
	a.quick = true
	return row, a
}

// dropFar frees the blocks that lie far from those in view.
func dropFar[T any](blocks map[int]T, from, to int) {
	maps.DeleteFunc(blocks, func(index int, _ T) bool { return index > 0 && (index < from-keptBlocks || index > to+keptBlocks) })
}

// finish pulls the whole result, showing its first rows as they come.
func (f *feed) finish(p *page) {
	asItComes := f.view == api.Arrangement{}
	if asItComes && !f.done && f.size(0) < blockRows {
		f.fetch(p, 0, f.size(0)+1, false)
	}
	if f.done || asItComes && (f.size(0) < blockRows || !f.debut.Over(&p.Screen, nil)) {
		return
	}
	a := f.ask(p, api.WindowQuery{ToEnd: true}, false)
	if a.progress.Stage == "rows loaded" {
		f.loaded = max(f.loaded, a.progress.Done)
	}
	if asItComes {
		f.matched = max(f.matched, f.loaded)
	}
}

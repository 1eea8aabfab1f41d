package ui

// RowHeight is the height of every grid row, in pixels.
const RowHeight = 24

const (
	// Browsers cap an element's height, Firefox near 17 million pixels. Past
	// this, one pixel of scrolling stands for several.
	maxBodyHeight = 8_000_000
	// The rows in the document change in steps, with a step to spare each side.
	rowStep = 3
	// Up to this many columns are all drawn; of more, only those near the view.
	fewColumns = 40
	columnStep = 128 // pixels
)

// viewport is the part of a grid's body that is in view, in pixels.
type viewport struct {
	top, left, width, height int
	tallest                  int // its greatest height so far: rows outlast the drawer that covers them
}

// window is what a grid has in the document.
type window struct {
	firstRow, endRow       int
	firstColumn, endColumn int
	top                    int // where firstRow lies in the body
}

func (w window) overlaps(other window) bool {
	return w.firstRow < other.endRow && other.firstRow < w.endRow
}

func bodyHeight(rows int) int { return min(rows*RowHeight, maxBodyHeight) }

// scale is how many pixels of rows one pixel of scrolling stands for.
func (v viewport) scale(rows int) float64 {
	if rows*RowHeight <= maxBodyHeight {
		return 1
	}
	return float64(rows*RowHeight-v.height) / float64(maxBodyHeight-v.height)
}

// offset is how far the top of the view lies below the first row.
func (v viewport) offset(rows int) int {
	return min(int(float64(v.top)*v.scale(rows)+0.5), max(rows*RowHeight-v.height, 0))
}

func (v viewport) window(rows int, widths []int) window {
	offset := v.offset(rows)
	count := min(max(v.height, v.tallest)/RowHeight+3*rowStep, rows)
	first := min(max(offset/RowHeight/rowStep-1, 0)*rowStep, rows-count)
	w := window{firstRow: first, endRow: first + count, endColumn: len(widths), top: first * RowHeight}
	if v.scale(rows) > 1 {
		w.top += v.top - offset
	}
	if len(widths) <= fewColumns {
		return w
	}
	from := (v.left/columnStep - 1) * columnStep
	x := 0
	for i, width := range widths {
		if x+width <= from {
			w.firstColumn = min(i+1, len(widths)-1)
		}
		if x += width; x >= from+v.width+3*columnStep {
			w.endColumn = i + 1
			break
		}
	}
	return w
}

// showing returns the least scrolling that brings a row into view.
func (v viewport) showing(row, rows int) int {
	offset, scale := v.offset(rows), v.scale(rows)
	switch top := row * RowHeight; {
	case top < offset:
		return int(float64(top) / scale)
	case top+RowHeight > offset+v.height:
		return int(float64(top+RowHeight-v.height)/scale + 0.999)
	}
	return v.top
}

func sum(widths []int) (total int) {
	for _, width := range widths {
		total += width
	}
	return total
}

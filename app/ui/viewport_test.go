package ui

import (
	"math/rand/v2"
	"testing"
)

func TestEveryRowCanBeScrolledToAndIsThenDrawnInView(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{1, 30, 1000, 333_333, 333_334, 1_000_000, 50_000_000} {
		view := viewport{height: 100 + random.IntN(1200)}
		for _, row := range []int{rows - 1, 0, random.IntN(rows), random.IntN(rows), rows - 1} {
			view.top = min(view.showing(row, rows), max(bodyHeight(rows)-view.height, 0))
			w := view.window(rows, nil)
			y := w.top + (row-w.firstRow)*RowHeight - view.top
			if row < w.firstRow || row >= w.endRow || y < 0 || y+RowHeight > view.height {
				t.Errorf("row %d of %d is at y=%d in %+v, drawn %+v", row, rows, y, view, w)
			}
			if drawn := w.endRow - w.firstRow; drawn > view.height/RowHeight+3*rowStep {
				t.Errorf("%d rows are drawn for a view %d high", drawn, view.height)
			}
		}
	}
}

func TestWideGridsDrawTheColumnsInViewAndFewOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	widths := make([]int, 500)
	for i := range widths {
		widths[i] = minColumnWidth + random.IntN(maxFittedWidth)
	}
	for left := 0; left < sum(widths); left += 317 {
		view := viewport{left: left, width: 1180, height: 600}
		w := view.window(10, widths)
		start, end := sum(widths[:w.firstColumn]), sum(widths[:w.endColumn])
		if start > left || end < min(left+view.width, sum(widths)) || w.endColumn-w.firstColumn > fewColumns {
			t.Fatalf("at %d the columns %d to %d span %d to %d", left, w.firstColumn, w.endColumn, start, end)
		}
	}
}

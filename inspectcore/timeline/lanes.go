package timeline

import "math/bits"

// maxLanes bounds the graph's width. A line of commits that finds no free lane
// is drawn in one more, as dots alone.
const maxLanes = 12

type graph struct {
	rows  []graphRow // by place among the commits
	width int
}

type graphRow struct {
	lane          uint8
	down          bool
	through, into laneSet
}

type laneSet uint16

func (s laneSet) list() (lanes []int) {
	for ; s != 0; s &= s - 1 {
		lanes = append(lanes, bits.TrailingZeros16(uint16(s)))
	}
	return lanes
}

// layOut walks from the newest commit down. Each open lane waits for the parent
// of the last commit drawn in it. Lane 0 is kept for the current ancestry.
func (t *Timeline) layOut() graph {
	g := graph{rows: make([]graphRow, len(t.commits)), width: 1}
	var open laneSet
	var awaited [maxLanes]int64
	for place := len(t.commits) - 1; place >= 0; place-- {
		c, row := t.commits[place], &g.rows[place]
		for lane, id := range awaited {
			if open&(1<<lane) != 0 && id == c.ID {
				row.into |= 1 << lane
			}
		}
		row.through = open &^ row.into
		switch {
		case c.ancestor:
		case row.into != 0:
			row.lane = uint8(bits.TrailingZeros16(uint16(row.into)))
		default:
			row.lane = uint8(min(bits.TrailingZeros16(^uint16(open|1)), maxLanes))
		}
		open = row.through
		if row.down = t.meta.Parent(c.Snapshot) != nil && row.lane < maxLanes; row.down {
			open |= 1 << row.lane
			awaited[row.lane] = *c.ParentID
		}
		g.width = max(g.width, int(row.lane)+1)
	}
	return g
}

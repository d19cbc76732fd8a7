package sketch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/sorter"
)

// table holds the cells of a pass. Only cells with values exist, so a tail costs no more than its
// values do. Most values are counted straight into their cell, through the index. The others
// wait, and are sorted and merged in from time to time.
//
// The level rises until the cells fit the room. Where it stops depends on the set of values
// alone, and so not on the order of adding and merging.
type table struct {
	room
	level    int
	weighted bool
	cells    []cell // in the order of their bits

	waiting      sorter.Run // values that the index did not find
	waitingCells []cell     // runs of such values, and cells of other tables; of no higher level

	index  index
	sorter sorter.Sorter
	spare  sorter.Run
	fresh  []cell
}

// emptied returns a table of the same kind and level.
func (t *table) emptied() table { return table{room: t.room, level: t.level, weighted: t.weighted} }

// settled returns the cells of t with nothing waiting, and their level. It changes nothing, and
// the cells may be those of t.
func (t *table) settled() ([]cell, int) {
	if len(t.waiting.X)+len(t.waitingCells) == 0 {
		return t.cells, t.level
	}
	twin := t.emptied()
	twin.cells = slices.Clone(t.cells)
	twin.waiting = sorter.Run{X: slices.Clone(t.waiting.X), W: slices.Clone(t.waiting.W)}
	twin.waitingCells = slices.Clone(t.waitingCells)
	twin.settle()
	return twin.cells, twin.level
}

// wait takes in a finite value that is not −0. Its weight counts only if the table is weighted.
// In sorted data the index finds few values, but they come in runs, and a run waits as a cell.
func (t *table) wait(v, weight float64) {
	value := math.Float64bits(v)
	x, cells := t.waiting.X, t.waitingCells
	switch {
	case len(cells) > 0 && sameCell(cells[len(cells)-1].near, value, t.level):
		cells[len(cells)-1].add(value, weight, t.weighted)
	case len(x) > 0 && sameCell(math.Float64bits(x[len(x)-1]), value, t.level):
		t.waitingCells = append(cells, single(value, weight, t.weighted))
	case t.weighted:
		t.waiting = sorter.Run{X: append(x, v), W: append(t.waiting.W, weight)}
	default:
		t.waiting.X = append(x, v)
	}
}

// settleIfDue settles once so much waits that the time for the cells is amortised.
func (t *table) settleIfDue() {
	if len(t.waiting.X)+len(t.waitingCells) > t.distinct {
		t.settle()
	}
}

// merge takes in the cells of a table at the given level, in amortised O(log n) time for each.
func (t *table) merge(cells []cell, level int) {
	const fewShare = 8 // a table that is this many times smaller waits
	t.waitingCells = append(t.waitingCells, cells...)
	if level > t.level || fewShare*len(t.waitingCells) >= len(t.cells) {
		t.level = max(t.level, level)
		t.settle()
	}
}

// settle takes all that waits into the cells, and raises the level until they fit.
func (t *table) settle() {
	t.index.stale = true
	slices.SortFunc(t.waitingCells, func(a, b cell) int { return cmp.Compare(a.near, b.near) })
	t.interleave(t.waitingCells)
	t.waitingCells = t.waitingCells[:0]
	t.interleave(t.cellsOfWaiting())

	t.regroup()
	if len(t.cells) > t.at(t.level) {
		var met meetings
		for i := 1; i < len(t.cells); i++ {
			met.add(t.cells[i-1].near, t.cells[i].near)
		}
		t.level = met.lowestLevel(len(t.cells), t.level, t.room)
		t.regroup()
	}
}

// cellsOfWaiting turns the waiting values into cells, at a level where they alone would fit.
func (t *table) cellsOfWaiting() []cell {
	t.sortWaiting()
	x, w := t.waiting.X, t.waiting.W
	t.waiting = sorter.Run{X: x[:0], W: w[:0]}
	if len(x) > t.at(t.level) {
		var met meetings
		for i := 1; i < len(x); i++ {
			met.add(math.Float64bits(x[i-1]), math.Float64bits(x[i]))
		}
		t.level = met.lowestLevel(len(x), t.level, t.room)
	}
	grow.Empty(&t.fresh, min(len(x), t.at(t.level)))
	cells := t.fresh
	for i, v := range x {
		weight := 1.0
		if t.weighted {
			weight = w[i]
		}
		value := math.Float64bits(v)
		if i > 0 && sameCell(cells[len(cells)-1].near, value, t.level) {
			cells[len(cells)-1].add(value, weight, t.weighted)
		} else {
			cells = append(cells, single(value, weight, t.weighted))
		}
	}
	return cells
}

// sortWaiting puts the waiting values in the order of their bits.
func (t *table) sortWaiting() {
	x, w := t.waiting.X, t.waiting.W
	grow.To(&t.spare.X, len(x))
	if t.weighted {
		grow.To(&t.spare.W, len(x))
	}
	_ = t.sorter.Sort(context.Background(), 1, t.waiting, t.spare) // only its context could fail it

	// Reversed, the negative values come last and in order. The others are then turned back.
	negatives, _ := slices.BinarySearch(x, 0)
	slices.Reverse(x)
	slices.Reverse(x[:len(x)-negatives])
	if t.weighted {
		slices.Reverse(w)
		slices.Reverse(w[:len(x)-negatives])
	}
}

// interleave merges other cells into the order of the table's, from the far end, and joins none.
func (t *table) interleave(others []cell) {
	own := len(t.cells)
	t.cells = append(t.cells, others...)
	for left := len(others); left > 0 && own > 0; {
		if t.cells[own-1].near > others[left-1].near {
			t.cells[own+left-1] = t.cells[own-1]
			own--
		} else {
			t.cells[own+left-1] = others[left-1]
			left--
		}
		if own == 0 {
			copy(t.cells, others[:left])
		}
	}
}

// regroup joins the cells that meet at the table's level.
func (t *table) regroup() {
	if len(t.cells) == 0 {
		return
	}
	last := 0
	for i := 1; i < len(t.cells); i++ {
		if sameCell(t.cells[last].near, t.cells[i].near, t.level) {
			t.cells[last].join(&t.cells[i], t.weighted)
		} else {
			last++
			t.cells[last] = t.cells[i]
		}
	}
	t.cells = t.cells[:last+1]
}

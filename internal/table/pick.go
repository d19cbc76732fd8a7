package table

import (
	"context"

	"golang.org/x/sync/errgroup"
)

const (
	// batchSize rows share the cost of one handover between goroutines.
	batchSize = 4096
	// batchText ends a batch of long rows early: a cell keeps its whole row in memory.
	batchText = 1 << 20
	// batches are in flight at most, which evens out the pace of the two goroutines.
	batches = 4
)

// batch is what Read needs of some rows: the same few cells of each, and its line.
type batch struct {
	cells []string
	lines []int
}

// eachPicked shows visit some cells of each row under the header that is not blank. Another
// goroutine splits the text meanwhile, so that parsing numbers adds little time.
func (t *Table) eachPicked(columns []int, visit func(cells []string, line int) error) error {
	full, empty := make(chan batch, batches), make(chan batch, batches)
	for range batches - 1 {
		empty <- batch{}
	}
	var splitErr error // of a later row than any that visit sees, so it comes second
	group, running := errgroup.WithContext(context.Background())
	group.Go(func() error {
		defer close(full)
		splitErr = t.splitIntoBatches(running, columns, full, empty)
		return nil
	})
	group.Go(func() error {
		for b := range full {
			for i, line := range b.lines {
				if err := visit(b.cells[i*len(columns):][:len(columns)], line); err != nil {
					return err
				}
			}
			clear(b.cells)
			empty <- batch{b.cells[:0], b.lines[:0]}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return splitErr
}

// splitIntoBatches fills the batches that come back empty. Full has room for them all.
func (t *Table) splitIntoBatches(ctx context.Context, columns []int, full, empty chan batch) error {
	var (
		b    batch
		text int
	)
	err := t.eachRow(func(cells []string, line int) error {
		if line <= t.HeaderLine && !t.part.hasEarlier || isBlank(cells) {
			return nil
		}
		if err := t.checkWidth(cells, line); err != nil {
			return err
		}
		for _, cell := range cells {
			text += len(cell)
		}
		for _, column := range columns {
			b.cells = append(b.cells, cellAt(cells, column))
		}
		b.lines = append(b.lines, line)
		if len(b.lines) < batchSize && text < batchText {
			return nil
		}
		full <- b
		text = 0
		select {
		case b = <-empty:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if ctx.Err() == nil {
		full <- b
	}
	return err
}

// cellAt reads a cell that a short row lacks as empty.
func cellAt(cells []string, index int) string {
	if index < 0 || index >= len(cells) {
		return ""
	}
	return cells[index]
}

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

// picked is what Read needs of a row.
type picked struct {
	cells [2]string // the value and the weight
	label string    // the first cell
	line  int
}

// eachPicked shows visit the rows under the header that are not blank. Another
// goroutine splits the text meanwhile, so that parsing numbers adds little time.
func (t *Table) eachPicked(column, weights int, visit func(*picked) error) error {
	full, empty := make(chan []picked, batches), make(chan []picked, batches)
	for range batches - 1 {
		empty <- nil
	}
	var splitErr error // of a later row than any that visit sees, so it comes second
	group, running := errgroup.WithContext(context.Background())
	group.Go(func() error {
		defer close(full)
		splitErr = t.splitIntoBatches(running, column, weights, full, empty)
		return nil
	})
	group.Go(func() error {
		for batch := range full {
			for i := range batch {
				if err := visit(&batch[i]); err != nil {
					return err
				}
			}
			clear(batch)
			empty <- batch[:0]
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return splitErr
}

// splitIntoBatches fills the batches that come back empty. Full has room for them all.
func (t *Table) splitIntoBatches(ctx context.Context, column, weights int, full, empty chan []picked) error {
	var (
		batch []picked
		text  int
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
		batch = append(batch, picked{[2]string{cellAt(cells, column), cellAt(cells, weights)}, cells[0], line})
		if len(batch) < batchSize && text < batchText {
			return nil
		}
		full <- batch
		text = 0
		select {
		case batch = <-empty:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if ctx.Err() == nil {
		full <- batch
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

package table

import (
	"errors"
	"fmt"
)

const (
	batchSize = 4096
	// batchText ends a batch of long rows early: a cell keeps its whole row in memory.
	batchText = 1 << 20
	batches   = 4
)

var errStopped = errors.New("stopped")

// picked is what Read needs of a row.
type picked struct {
	cells [2]string // the value and the weight
	label string    // the first cell
	line  int
}

// eachPicked shows visit the rows under the header that are not blank. Another
// goroutine splits the text meanwhile, so that parsing numbers adds little time.
func (t *Table) eachPicked(column, weights int, visit func(*picked) error) error {
	full, empty, stop := make(chan []picked, batches), make(chan []picked, batches), make(chan struct{})
	for range batches - 1 {
		empty <- nil
	}
	var splitErr error
	go func() {
		defer close(full)
		var (
			batch []picked
			text  int
		)
		splitErr = t.eachRow(func(cells []string, line int) error {
			if line <= t.HeaderLine || isBlank(cells) {
				return nil
			}
			if len(cells) > len(t.Names) && !isBlank(cells[len(t.Names):]) {
				return fmt.Errorf("line %d: %d cells, but the header on line %d has %d; put quotes around a cell that holds %q, or give --separator",
					line, len(cells), t.HeaderLine, len(t.Names), t.separator)
			}
			for _, cell := range cells {
				text += len(cell)
			}
			batch = append(batch, picked{[2]string{cellAt(cells, column), cellAt(cells, weights)}, cells[0], line})
			if len(batch) < batchSize && text < batchText {
				return nil
			}
			full <- batch
			batch, text = nil, 0
			select {
			case batch = <-empty:
				return nil
			case <-stop:
				return errStopped
			}
		})
		full <- batch
	}()
	for batch := range full {
		for i := range batch {
			if err := visit(&batch[i]); err != nil {
				close(stop)
				for range full { // until the other goroutine has left the file
				}
				return err
			}
		}
		clear(batch)
		empty <- batch[:0]
	}
	return splitErr
}

// cellAt reads a cell that a short row lacks as empty.
func cellAt(cells []string, index int) string {
	if index < 0 || index >= len(cells) {
		return ""
	}
	return cells[index]
}

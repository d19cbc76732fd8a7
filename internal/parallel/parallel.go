// Package parallel spreads numbered pieces of work over goroutines in a way
// that keeps results independent of their number.
package parallel

import (
	"context"
	"sync"
)

// Task is work in pieces. A worker, numbered from 0, has one piece at a time.
type Task interface {
	Run(worker, piece int) error
}

// Merger is a Task that keeps the outcome of a piece in slot piece%slots.
type Merger interface {
	Task
	// Merge empties a slot. It is called for one piece at a time, in order.
	Merge(piece int) error
}

// Bounds returns where a piece starts and stops, when n items go size to a piece.
func Bounds(piece, size, n int) (lo, hi int) {
	lo = piece * size
	return lo, lo + min(size, n-lo)
}

// Slots returns enough slots for workers not to wait on a slower one at once.
func Slots(workers int) int { return 2*workers - 1 }

// Do runs every piece and returns the error of the first that fails. With one
// worker it allocates nothing.
func Do(ctx context.Context, workers, pieces int, task Task) error {
	return run(ctx, workers, pieces, pieces, task, nil)
}

// For is [Do] for a function, which allocates.
func For(ctx context.Context, workers, pieces int, run func(worker, piece int) error) error {
	return Do(ctx, workers, pieces, taskFunc(run))
}

type taskFunc func(worker, piece int) error

func (f taskFunc) Run(worker, piece int) error { return f(worker, piece) }

// InOrder is [Do] with each piece merged.
func InOrder(ctx context.Context, workers, slots, pieces int, task Merger) error {
	return run(ctx, workers, slots, pieces, task, task)
}

func run(ctx context.Context, workers, slots, pieces int, task Task, merger Merger) error {
	if min(workers, pieces) > 1 {
		c := &crew{ctx: ctx, task: task, merger: merger, end: pieces, ready: make([]bool, slots)}
		return c.start(min(workers, pieces))
	}
	for piece := range pieces {
		err := attempt(ctx, task, 0, piece)
		if err == nil && merger != nil {
			err = merger.Merge(piece)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func attempt(ctx context.Context, task Task, worker, piece int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return task.Run(worker, piece)
}

type crew struct {
	ctx    context.Context
	task   Task
	merger Merger

	changed      sync.Cond // guards the rest
	next, merged int
	ready        []bool // by slot, run but not merged
	end          int    // the number of pieces, or the first that failed
	err          error
}

func (c *crew) start(workers int) error {
	c.changed.L = new(sync.Mutex)
	var running sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { c.work(worker) })
	}
	c.work(0)
	running.Wait()
	return c.err
}

func (c *crew) work(worker int) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for c.next < c.end {
		if c.next >= c.merged+len(c.ready) {
			c.changed.Wait()
			continue
		}
		piece := c.next
		c.next++
		c.changed.L.Unlock()
		err := attempt(c.ctx, c.task, worker, piece)
		c.changed.L.Lock()

		c.ready[piece%len(c.ready)] = true
		for c.note(piece, err); c.merger != nil && c.merged < c.end && c.ready[c.merged%len(c.ready)]; c.merged++ {
			c.ready[c.merged%len(c.ready)] = false
			c.note(c.merged, c.merger.Merge(c.merged))
		}
		c.changed.Broadcast()
	}
}

func (c *crew) note(piece int, err error) {
	if err != nil && piece < c.end {
		c.end, c.err = piece, err
	}
}

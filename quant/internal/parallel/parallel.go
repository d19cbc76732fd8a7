// Package parallel spreads numbered pieces of work over goroutines in a way
// that keeps results independent of their number.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Task is work in pieces. A worker, numbered from 0, has one piece at a time.
type Task interface {
	Run(worker, piece int) error
}

// Merger is a Task whose workers hand in each piece when they have run it.
type Merger interface {
	Task
	// Merge is called for one piece at a time, in the order of the pieces.
	Merge(worker, piece int) error
}

// Do runs every piece and returns the error of the first that fails. With one
// worker it allocates nothing.
func Do(ctx context.Context, workers, pieces int, task Task) error {
	return run(ctx, workers, pieces, task, nil)
}

// InOrder is [Do] with each piece merged.
func InOrder(ctx context.Context, workers, pieces int, task Merger) error {
	return run(ctx, workers, pieces, task, task)
}

func run(ctx context.Context, workers, pieces int, task Task, merger Merger) error {
	if min(workers, pieces) > 1 {
		c := &crew{ctx: ctx, task: task, merger: merger, failed: pieces}
		return c.start(min(workers, pieces), pieces)
	}
	for piece := range pieces {
		err := attempt(ctx, task, 0, piece)
		if err == nil && merger != nil {
			err = merger.Merge(0, piece)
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
	next   atomic.Int64

	turn   sync.Cond // guards the rest
	merged int
	failed int // the first piece that failed
	err    error
}

func (c *crew) start(workers, pieces int) error {
	c.turn.L = new(sync.Mutex)
	var running sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { c.work(worker, pieces) })
	}
	c.work(0, pieces)
	running.Wait()
	return c.err
}

func (c *crew) work(worker, pieces int) {
	for {
		piece := int(c.next.Add(1) - 1)
		if piece >= pieces || !c.finish(worker, piece, attempt(c.ctx, c.task, worker, piece)) {
			return
		}
	}
}

// finish hands in a piece and reports whether to go on.
func (c *crew) finish(worker, piece int, err error) bool {
	c.turn.L.Lock()
	defer c.turn.L.Unlock()
	if c.merger != nil {
		for c.merged != piece {
			c.turn.Wait()
		}
		if err == nil && c.err == nil {
			err = c.merger.Merge(worker, piece)
		}
		c.merged++
		c.turn.Broadcast()
	}
	if err != nil && piece < c.failed {
		c.failed, c.err = piece, err
	}
	return c.err == nil
}

// Bounds returns where a piece starts and stops, when n items go size to a piece.
func Bounds(piece, size, n int) (lo, hi int) {
	lo = piece * size
	return lo, lo + min(size, n-lo)
}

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

// Slots returns how many slots [InOrder] should have, so that while one worker is slow,
// each of the others can finish a piece and start another.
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

// InOrder is [Do] with each piece merged, in order. At most slots pieces are started and not merged.
func InOrder(ctx context.Context, workers, slots, pieces int, task Merger) error {
	return run(ctx, workers, slots, pieces, task, task)
}

func run(ctx context.Context, workers, slots, pieces int, task Task, merger Merger) error {
	if min(workers, pieces) > 1 {
		p := &pool{ctx: ctx, task: task, merger: merger, end: pieces, ready: make([]bool, slots)}
		return p.run(min(workers, pieces))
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

// pool is the state that the workers of one call share.
type pool struct {
	ctx    context.Context
	task   Task
	merger Merger // nil if there is nothing to merge

	changed      sync.Cond // its lock guards the rest
	next, merged int       // the first pieces not yet started, and not yet merged
	ready        []bool    // by slot, run but not merged
	end          int       // the number of pieces, or the first that failed
	err          error
}

// run makes the calling goroutine worker 0, and waits for the others.
func (p *pool) run(workers int) error {
	p.changed.L = new(sync.Mutex)
	var running sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { p.work(worker) })
	}
	p.work(0)
	running.Wait()
	return p.err
}

// work takes pieces until none is left. It holds the lock, except while it waits or runs one.
func (p *pool) work(worker int) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	for p.next < p.end {
		if p.next >= p.merged+len(p.ready) { // the piece's slot is still in use
			p.changed.Wait()
			continue
		}
		piece := p.next
		p.next++
		p.changed.L.Unlock()
		err := attempt(p.ctx, p.task, worker, piece)
		p.changed.L.Lock()

		p.ready[piece%len(p.ready)] = true
		p.recordError(piece, err)
		p.mergeReady()
		p.changed.Broadcast()
	}
}

// mergeReady merges pieces up to the first that has not been run, or that failed.
func (p *pool) mergeReady() {
	for p.merger != nil && p.merged < p.end && p.ready[p.merged%len(p.ready)] {
		p.ready[p.merged%len(p.ready)] = false
		p.recordError(p.merged, p.merger.Merge(p.merged))
		p.merged++
	}
}

// recordError keeps the error of the lowest piece, which is the one that a single worker would meet.
func (p *pool) recordError(piece int, err error) {
	if err != nil && piece < p.end {
		p.end, p.err = piece, err
	}
}

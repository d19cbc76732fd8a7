package main

import (
	"context"
	"runtime"
	"sync"
)

// collectAbove is the size of tensor after which garbage is collected at once,
// so that the next one reuses its memory.
const collectAbove = 1 << 22

// eachInOrder calls work for several tensors at once, and use for each result in
// order. A tensor gets threads in proportion to its size, all for the largest,
// so the tensors in memory together are no larger than that one.
func eachInOrder[R any](ctx context.Context, tensors []*packTensor, threads int,
	work func(ctx context.Context, t *packTensor, threads int) (R, error), use func(*packTensor, R) error,
) error {
	type outcome struct {
		result R
		err    error
	}
	sizes, largest := make([]int64, len(tensors)), int64(collectAbove/16)
	for i, t := range tensors {
		if t.reason == "" {
			sizes[i] = t.array.Len()
			largest = max(largest, sizes[i])
		}
	}
	threads = min(threads, 4*runtime.NumCPU())
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	busy, pending := make(chan struct{}, threads), make(chan chan outcome, 2*threads)
	running.Go(func() {
		for i, t := range tensors {
			share := int(max(1, (sizes[i]*int64(threads)+largest-1)/largest))
			for range share {
				busy <- struct{}{}
			}
			done := make(chan outcome, 1)
			select {
			case pending <- done:
			case <-ctx.Done():
				return
			}
			running.Go(func() {
				result, err := work(ctx, t, share)
				done <- outcome{result, err}
				if sizes[i] >= collectAbove {
					runtime.GC()
				}
				for range share {
					<-busy
				}
			})
		}
	})
	for _, t := range tensors {
		select {
		case done := <-pending:
			o := <-done
			if o.err == nil {
				o.err = use(t, o.result)
			}
			if o.err != nil {
				return o.err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ctx.Err()
}

package packed

import "github.com/condense-go/condense/internal/parallel"

// inParallel runs jobs 0 to count-1, until the context ends. Each thread calls
// newWorker once, so that a worker can own its buffers.
func (s *settings) inParallel(count int, newWorker func() func(job int)) error {
	threads := max(1, min(s.threads, count))
	workers := make([]func(job int), threads)
	return parallel.For(s.ctx, threads, count, func(worker, job int) error {
		if workers[worker] == nil {
			workers[worker] = newWorker()
		}
		workers[worker](job)
		return nil
	})
}

// ceilDiv returns how many parts of a size it takes to hold n, which is not negative.
func ceilDiv(n, size int) int { return n/size + min(n%size, 1) }

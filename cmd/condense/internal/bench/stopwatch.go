package bench

import (
	"context"
	"math"
	"time"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/internal/synth"
)

// stopwatch times work, and shows what it is timing.
type stopwatch struct {
	ctx    context.Context
	budget time.Duration
	rounds int // the least number of timings to take the best of; there is always one
	meter  *console.Meter
}

// time returns the least seconds that f takes. Short calls are timed in
// batches, each long enough for a coarse clock.
func (s *stopwatch) time(label string, f func() error) (float64, error) {
	const shortestBatch = 2 * time.Millisecond
	s.meter.Label(label)
	best, calls := math.Inf(1), 1
	begun := time.Now()
	for done := 0; done < max(s.rounds, 1) || time.Since(begun) < s.budget; {
		if err := s.ctx.Err(); err != nil {
			return 0, err
		}
		start := time.Now()
		for range calls {
			if err := f(); err != nil {
				return 0, err
			}
		}
		if took := time.Since(start); took < shortestBatch {
			calls *= 2
		} else {
			best = min(best, took.Seconds()/float64(calls))
			done++
		}
	}
	return best, nil
}

// sample returns seeded values, which differ from row to row, unless the command has been stopped.
func (s *stopwatch) sample(distribution string, n, row int) ([]float64, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	return synth.Values(distribution, n, sampleSeed+uint64(row))
}

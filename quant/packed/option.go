package packed

import (
	"context"
	"fmt"
	"runtime"

	"github.com/condense-go/condense/internal/packfile"
)

// Option changes how [Pack] works. The zero Option does nothing, and the last
// of [WithBlock], [WithOneTable] and [WithRowTables] decides the layout.
type Option struct{ apply func(*settings) }

type layout int

const (
	scaledBlocks layout = iota
	oneTable
	rowTables
)

type settings struct {
	ctx        context.Context
	layout     layout
	size       int // weights in a block, or rows to a table
	zero       bool
	importance []float32
	threads    int

	calibration *Calibration
	report      *Report
}

// WithBlock gives a scale to every size weights, in row-major order, at a cost
// of 16/size bits a weight. The size is a multiple of 8 up to 4,096; the
// default is 32.
func WithBlock(size int) Option {
	return Option{func(s *settings) { s.layout, s.size = scaledBlocks, size }}
}

// WithOneTable uses the optimal table for the whole tensor, and no scales.
func WithOneTable() Option {
	return Option{func(s *settings) { s.layout = oneTable }}
}

// WithRowTables uses the optimal table for each group of so many rows, and no
// scales. The last group may be shorter.
func WithRowTables(rows int) Option {
	return Option{func(s *settings) { s.layout, s.size = rowTables, rows }}
}

// WithZero makes one level of every table exactly 0, so that a weight that is
// zero stays zero.
func WithZero() Option { return Option{func(s *settings) { s.zero = true }} }

// WithImportance weights the squared error. There is one finite, non-negative
// value for each weight, or for each column. A stack of matrices, such as experts, may also
// have one for each matrix and input: its shape without the last dimension but one.
func WithImportance(w []float32) Option { return Option{func(s *settings) { s.importance = w }} }

// WithCalibration chooses codes and levels for the least error in the layer's output, in place of that in
// its weights. Any importance is then ignored.
func WithCalibration(c *Calibration) Option { return Option{func(s *settings) { s.calibration = c }} }

// WithReport makes [Pack] fill in r.
func WithReport(r *Report) Option { return Option{func(s *settings) { s.report = r }} }

// WithThreads uses at most n threads, or all if n is 0, the default. The result
// does not depend on it.
func WithThreads(n int) Option { return Option{func(s *settings) { s.threads = n }} }

// WithContext makes Pack return ctx's error soon after ctx ends.
func WithContext(ctx context.Context) Option { return Option{func(s *settings) { s.ctx = ctx }} }

func readOptions(opts []Option) (*settings, error) {
	s := &settings{size: packfile.DefaultBlock}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(s)
		}
	}
	switch {
	case s.layout == scaledBlocks && !packfile.IsBlock(s.size):
		return nil, fmt.Errorf("a block must be a multiple of 8 from 8 to %d, not %d", packfile.MaxBlock, s.size)
	case s.layout == rowTables && s.size < 1:
		return nil, fmt.Errorf("a table must serve at least one row, not %d", s.size)
	case s.threads < 0:
		return nil, fmt.Errorf("the number of threads must not be negative, but is %d", s.threads)
	case s.threads == 0:
		s.threads = runtime.GOMAXPROCS(0)
	}
	if s.ctx == nil {
		s.ctx = context.Background()
	}
	return s, nil
}

package histogram

import (
	"errors"

	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

// solveOther serves the objectives whose levels are input values. Each bucket that was not gathered
// is a point of its own, since a longer block would make a cheap level that is no value.
func (f *Front) solveOther() (*points.Result, error) {
	f.makeBuckets()
	f.completePoints()
	result, err := f.points.Solve(f.job)
	if errors.Is(err, job.ErrTooLarge) { // for exact arithmetic, which all the values may not need
		return nil, ErrUnfit
	}
	if err != nil {
		return nil, err
	}
	if f.job.Objective == dp.Stochastic {
		if err := f.measureStochastic(result); err != nil {
			return nil, err
		}
	}
	for _, c := range result.Clusters {
		if !f.isSurrounded(c.Level) {
			return nil, ErrUnfit
		}
	}
	return f.finish(result)
}

// isSurrounded reports whether the bucket of v and those beside it were gathered. Every other
// value is then a bucket away, so rounding changes its cost by under 2⁻³² of that.
func (f *Front) isSurrounded(v float64) bool {
	bucket, _ := f.locate(v)
	return bucket == f.view.buckets || f.isChosen(max(bucket-1, 0)) && f.isChosen(bucket) && f.isChosen(bucket+1)
}

// measureStochastic measures the result again. A cluster is the values nearest to a level, so it ends
// at a midpoint, which was not known in time. A third pass gathers the values around those.
func (f *Front) measureStochastic(result *points.Result) error {
	f.levels = f.levels[:0]
	for _, c := range result.Clusters {
		if !f.isSurrounded(c.Level) {
			return ErrUnfit
		}
		f.levels = append(f.levels, c.Level)
	}
	f.chooseTails()
	for _, s := range f.view.segments {
		f.markToWeight(s.lo, s.hi, 1)
		f.markToWeight(s.hi-1, s.lo-1, -1)
	}
	for i, level := range f.levels {
		f.markAround(level)
		if i > 0 {
			f.markAround(float64(f.levels[i-1]/2) + float64(level/2))
		}
	}
	if err := f.gatherChosen(); err != nil {
		return err
	}
	f.makeBuckets()
	f.completePoints()
	if !f.points.MeasureStochastic(f.levels) {
		return job.ErrChanged
	}
	return nil
}

// markAround marks the bucket of v, and the nearest with any weight on each side.
func (f *Front) markAround(v float64) {
	bucket, _ := f.locate(v)
	if bucket < f.view.buckets {
		f.mark(bucket)
		f.markToWeight(bucket+1, f.view.buckets, 1)
		f.markToWeight(bucket-1, -1, -1)
	}
}

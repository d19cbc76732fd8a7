package files

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/quant"
)

// fitLoadedWhole does for arrays and plain numbers what needs them all in memory.
func (j *fitJob) fitLoadedWhole(ctx context.Context) (*FitResult, error) {
	r, start := j.newResult(), time.Now()
	j.streams, j.widens = false, true
	values, counts, err := loadDataset[float64](ctx, j)
	if errors.Is(err, errTooBigToLoad) {
		return nil, remedy.AskForPlainFit.Mark(fmt.Errorf("%s: %w", j.data, err))
	}
	if err != nil {
		return nil, err
	}
	r.Count = int64(len(values.x))
	return r, j.locateIn(counts, j.fitWhole(ctx, values, r, start))
}

// fitWhole fits the values, or applies a saved codebook to them.
func (j *fitJob) fitWhole(ctx context.Context, values fitBuffer[float64], r *FitResult, start time.Time) error {
	r.Passes, r.Loading = 1, time.Since(start)
	startStage(j.Progress, "fitting", 0)
	opts := j.options(ctx, 8*int64(cap(values.x)+cap(values.w)), values.weights())
	find := j.choose
	if j.Saved != nil {
		find = j.applySaved
	}
	j.release()
	defer j.release()
	if err := find(values.x, opts, r); err != nil {
		return j.explain(err)
	}
	j.release()
	explained, err := quant.Explained(values.x, r.Classes.Classing(), opts...)
	r.Explained, r.Elapsed = &explained, time.Since(start)
	if j.KeepValues || j.WriteBack {
		r.Values, r.Weights = values.x, values.w
	}
	return j.explain(err)
}

// choose sets the result's codebook, its breaks and, for a range of k, its curve.
func (j *fitJob) choose(x []float64, opts []quant.Option, r *FitResult) error {
	book, err := j.fitChosen(x, opts)
	if err == nil && j.hasTarget() && len(book.Levels) < j.MinK {
		r.RaisedToMinK = true
		j.release()
		book, err = quant.Fit(x, j.MinK, opts...)
	}
	if err != nil {
		return err
	}
	r.Classes.Codebook = *book
	if r.IsTable && book.Objective != quant.Stochastic {
		r.Classes.Breaks = book.RoundBreaks()
	}
	if j.MinK != 0 {
		j.release()
		r.Curve, err = quant.Curve(x, j.MinK, j.levels(), opts...)
	}
	return err
}

func (j *fitJob) fitChosen(x []float64, opts []quant.Option) (book *quant.Codebook, err error) {
	switch {
	case j.MaxError != nil:
		book, err = quant.FitWithin(x, *j.MaxError, j.levels(), opts...)
	case j.Explain != nil:
		book, err = quant.FitExplaining(x, *j.Explain, j.levels(), opts...)
	case j.MinK != 0:
		return quant.FitByBIC(x, j.MinK, j.levels(), opts...)
	default:
		return quant.Fit(x, j.levels(), opts...)
	}
	if errors.Is(err, quant.ErrLevels) {
		err = remedy.RaiseLevels.With(strconv.Itoa(j.levels()), err)
	}
	return book, err
}

// applySaved gives r the saved levels and breaks, with the counts, ranges and errors of x.
func (j *fitJob) applySaved(x []float64, opts []quant.Option, r *FitResult) error {
	book, err := quant.Describe(x, j.Saved.Classing(), opts...)
	if err != nil {
		return err
	}
	fitted := &j.Saved.Codebook
	book.Thresholds = fitted.Thresholds
	r.Classes.Codebook, r.Classes.Breaks = *book, j.Saved.Breaks
	if j.Saved.Breaks == nil && r.IsTable && fitted.Objective != quant.Stochastic {
		r.Classes.Breaks = fitted.Thresholds
	}
	r.Outside = new(int64(0))
	if len(fitted.Min) == 0 || len(fitted.Max) == 0 {
		return nil
	}
	for _, v := range x {
		if isFinite(v) && (v < fitted.Min[0] || v > fitted.Max[len(fitted.Max)-1]) {
			*r.Outside++
		}
	}
	return nil
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

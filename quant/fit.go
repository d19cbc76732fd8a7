package quant

import (
	"errors"
	"sync"

	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/halves"
	"github.com/condense-go/condense/quant/internal/histogram"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

// Workspace is the memory of a fit, kept for the next. Its zero value is ready.
// It serves one fit at a time, and never changes a result.
type Workspace struct {
	job       job.Job
	column    column.Column
	points    points.Points
	halves    halves.Counter
	histogram histogram.Front
	census    census.Taker
	draft     Codebook // the result, until it is sure that no error follows
}

// Workspaces for up to pooledPoints points and buckets wait in the pool, where they take about 10 MB
// at most. Larger ones are cheap to make, next to their fit, and costly to keep.
const pooledPoints = 1 << 17

var pool = sync.Pool{New: func() any { return new(Workspace) }}

// Fit returns the k levels that represent x with least squared error. If x has
// fewer distinct values, there are that many levels, and any that a constraint demands.
func Fit[T Value](x []T, k int, opts ...Option) (*Codebook, error) {
	book := new(Codebook)
	if err := FitInto(book, nil, x, k, opts...); err != nil {
		return nil, err
	}
	return book, nil
}

// FitInto is [Fit] in the memory of book and ws. Once they have grown to size, a fit
// on one thread allocates nothing. After an error, book is as it was. Either may be
// nil: without a book, only the error is kept.
func FitInto[T Value](book *Codebook, ws *Workspace, x []T, k int, opts ...Option) error {
	r, err := newRequest(k, opts)
	if err != nil {
		return err
	}
	c := columnOf(x)
	if err := r.attach(&c); err != nil {
		return err
	}
	switch {
	case ws != nil:
	case r.Method != job.Pruned:
		ws = new(Workspace)
	default:
		ws = pool.Get().(*Workspace)
		defer ws.release()
	}
	return exported(ws.fit(book, &r.Job, &c))
}

// release returns ws to the pool, unless it has grown too large.
func (ws *Workspace) release() {
	if max(cap(ws.points.X), ws.histogram.Buckets()) <= pooledPoints {
		pool.Put(ws)
	}
}

func (ws *Workspace) fit(book *Codebook, j *job.Job, c *column.Column) error {
	if c.Len() == 0 {
		return ErrEmpty
	}
	ws.job, ws.column = *j, *c
	// A workspace that is kept must not keep the caller's data alive.
	defer func() { ws.job, ws.column = job.Job{}, column.Column{} }()

	result, counted, err := ws.solve()
	if err != nil {
		return err
	}
	ws.draft.setLevels(result, j.Abs)
	if err := ws.countDraft(result, counted); err != nil {
		return err
	}
	if book != nil {
		book.set(&ws.draft)
	}
	return nil
}

// countDraft gives the draft its counts and bounds. Weights hide the counts from the clusters,
// and symmetry the signs. Those come from the counters of 16-bit values, or from one more pass.
func (ws *Workspace) countDraft(result *points.Result, counted bool) error {
	switch {
	case !ws.column.Weighted && !ws.job.Abs:
		ws.draft.countClusters(result)
	case ws.pointsAreValues():
		ws.draft.countPoints(result)
	case counted:
		ws.draft.count(ws.halves.Census(ws.draft.Thresholds))
	default:
		boundsKnown := ws.points.Whole && !ws.job.Abs
		tallies, err := ws.census.Take(&ws.job, &ws.column, ws.draft.Thresholds, boundsKnown)
		if err != nil {
			return err
		}
		if boundsKnown {
			for i := range tallies {
				tallies[i].Min, tallies[i].Max = result.Clusters[i].Min, result.Clusters[i].Max
			}
		}
		ws.draft.count(tallies)
	}
	return nil
}

// pointsAreValues reports whether the ends of the runs count values: none was merged, added or left out.
func (ws *Workspace) pointsAreValues() bool {
	j, p := &ws.job, &ws.points
	return p.Whole && len(p.X) == ws.column.Len() && !j.Abs && !j.Pin && Objective(j.Objective) != Stochastic
}

// solve takes the quickest front end that can give an exact answer, and reports
// whether that was the counters of 16-bit values.
func (ws *Workspace) solve() (result *points.Result, counted bool, err error) {
	j, c := &ws.job, &ws.column
	p := &ws.points
	switch {
	case c.Kind >= column.Float16 && c.Len() >= halves.MinLength:
		counted, err = ws.halves.Load(j, c, p)
		if err != nil {
			return nil, counted, err
		}
	case c.Len() >= histogram.MinLength && j.Method == job.Pruned:
		result, err = ws.histogram.Solve(j, c, p)
		if !errors.Is(err, histogram.ErrUnfit) {
			return result, false, err
		}
	}
	if !counted { // all the values are sorted
		if err := p.Load(j, c); err != nil {
			return nil, false, err
		}
	}
	result, err = p.Solve(j)
	return result, counted, err
}

package quant

import (
	"fmt"
	"sort"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/score"
)

// Score describes the optimal codebook of K levels.
type Score struct {
	K int
	// Cost is [Codebook.Cost], and Explained is what [Explained] returns.
	Cost, Explained float64
	// BIC is 2·log likelihood − (3k−1)·ln n for a mixture of one Gaussian a cluster,
	// as in Ckmeans.1d.dp; greater is better. Weights count as numbers of values.
	// Its last digits may differ between architectures.
	BIC float64
}

// Curve scores each k from minK to maxK that the options allow. It stops early at
// a k that leaves no error.
func Curve[T Value](x []T, minK, maxK int, opts ...Option) ([]Score, error) {
	s, err := newSeries(columnOf(x), minK, maxK, opts)
	if err != nil {
		return nil, err
	}
	scores, _, err := s.curve()
	return scores, err
}

// FitByBIC fits the k from minK to maxK with the greatest [Score.BIC], the least
// such k on a tie.
func FitByBIC[T Value](x []T, minK, maxK int, opts ...Option) (*Codebook, error) {
	s, err := newSeries(columnOf(x), minK, maxK, opts)
	if err != nil {
		return nil, err
	}
	_, best, err := s.curve()
	return best, err
}

// FitWithin fits the least k whose [Codebook.Cost] is at most cost. If maxK is
// not enough, the error wraps [ErrLevels].
func FitWithin[T Value](x []T, cost float64, maxK int, opts ...Option) (*Codebook, error) {
	if allowed := cost >= 0; !allowed {
		return nil, fmt.Errorf("the cost to meet is %v, and must be at least 0", cost)
	}
	s, err := newSeries(columnOf(x), 1, maxK, opts)
	if err != nil {
		return nil, err
	}
	return s.least(true, fmt.Sprintf("a cost of at most %v", cost), func(b *Codebook) bool { return b.Cost <= cost })
}

// FitExplaining fits the least k for which [Explained] is at least share, which is
// from 0 to 1. If maxK is not enough, the error wraps [ErrLevels].
func FitExplaining[T Value](x []T, share float64, maxK int, opts ...Option) (*Codebook, error) {
	if allowed := share >= 0 && share <= 1; !allowed {
		return nil, fmt.Errorf("the share to explain is %v, and must be from 0 to 1", share)
	}
	s, err := newSeries(columnOf(x), 1, maxK, opts)
	if err != nil {
		return nil, err
	}
	data, err := s.data()
	if err != nil {
		return nil, err
	}
	return s.least(Objective(s.base.Objective) == Mean, fmt.Sprintf("a share of %v explained", share), func(b *Codebook) bool {
		// Rounding can put a share that is met exactly, such as 0 by the mean, just short.
		return b.SSE == 0 || share < 1 && data.Explained(b.Levels, b.Thresholds) >= share-score.Rounding
	})
}

// Explained returns the share of the variance of x that book's levels explain:
// 1 less the squared error about them over that about the mean. It is below 0 if
// they do worse than the mean.
func Explained[T Value](x []T, book *Codebook, opts ...Option) (float64, error) {
	if err := book.checkCoding(); err != nil {
		return 0, err
	}
	s, err := newSeries(columnOf(x), 3, 3, opts)
	if err != nil {
		return 0, err
	}
	data, err := s.data()
	if err != nil {
		return 0, err
	}
	return data.Explained(book.Levels, book.Thresholds), nil
}

// series fits one input at each k from first to last that the options allow.
type series struct {
	column            column.Column
	opts              []Option
	base              request
	first, last, step int
	ws                Workspace
}

func newSeries(c column.Column, minK, maxK int, opts []Option) (*series, error) {
	base, err := newRequestFor(&c, opts)
	if err != nil {
		return nil, err
	}
	if minK < 1 || minK > maxK || maxK > MaxLevels {
		return nil, fmt.Errorf("%w: the range %d to %d must ascend within 1 to %d", ErrLevels, minK, maxK, MaxLevels)
	}
	s := &series{column: c, opts: opts, base: base, first: minK, last: maxK, step: 1}
	if _, err := newRequest(minK, opts); err != nil && minK < maxK {
		s.first++
	}
	if _, err := newRequest(2, opts); err != nil {
		s.step = 2
	}
	return s, nil
}

func (s *series) fit(k int) (*Codebook, error) {
	r, err := newRequest(k, s.opts)
	book := new(Codebook)
	if err == nil {
		r.Limit = s.base.Limit
		err = s.ws.fit(book, &r.Job, &s.column)
	}
	if err != nil {
		return nil, exported(err)
	}
	return book, nil
}

// data sorts the values with their signs, whatever the constraints. Later fits have that
// much less of the memory limit.
func (s *series) data() (*score.Data, error) {
	var p points.Points
	j := s.base.Job
	j.Abs = false
	if err := p.Load(&j, &s.column); err != nil {
		return nil, exported(err)
	}
	if len(p.X) == 0 {
		return nil, ErrEmpty
	}
	held := score.Size * int64(s.column.Len())
	if s.column.Weighted {
		held *= 2 // the sort's spare room may not be collected in time
	}
	if s.base.Limit > 0 {
		s.base.Limit -= held
	}
	return score.Of(&p), nil
}

// curve also returns the codebook with the greatest BIC.
func (s *series) curve() (scores []Score, best *Codebook, err error) {
	data, err := s.data()
	if err != nil {
		return nil, nil, err
	}
	var bestMerit float64
	for k := s.first; k <= s.last; k += s.step {
		book, err := s.fit(k)
		if err != nil {
			return nil, nil, err
		}
		bic, merit := data.BIC(book.Thresholds)
		if best == nil || merit > bestMerit {
			best, bestMerit = book, merit
		}
		scores = append(scores, Score{k, book.Cost, data.Explained(book.Levels, book.Thresholds), bic})
		if book.Cost == 0 {
			scores[len(scores)-1].K = len(book.Levels)
			break
		}
	}
	return scores, best, nil
}

// least returns the first fit that is enough. If more levels never do worse, it
// doubles and bisects. Under symmetry that holds only among odd, or even, numbers.
func (s *series) least(monotone bool, goal string, enough func(*Codebook) bool) (best *Codebook, err error) {
	step, last := s.step, s.last
	if s.base.Abs {
		step = 2
	}
	try := func(k int) bool {
		var book *Codebook
		if err == nil {
			book, err = s.fit(k)
		}
		if err == nil && enough(book) {
			best, last = book, k-1
		}
		return err != nil || best == book
	}
	for first := s.first; first < s.first+step; first += s.step {
		for lo, stride := first, 1; lo <= last; {
			hi := lo + min(stride-1, (last-lo)/step)*step
			if try(hi) {
				sort.Search((hi-lo)/step, func(i int) bool { return try(lo + i*step) })
				break
			}
			if lo = hi + step; monotone {
				stride *= 2
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if best == nil {
		return nil, fmt.Errorf("%w: %d levels do not reach %s", ErrLevels, s.last, goal)
	}
	return best, nil
}

package quant

import (
	"fmt"
	"github.com/condense-go/condense/quant/internal/score"
	"math"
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
	if cost < 0 || math.IsNaN(cost) {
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
	if share < 0 || share > 1 || math.IsNaN(share) {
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
	// Under another objective, more levels can have a greater squared error.
	monotone := Objective(s.base.Objective) == Mean
	return s.least(monotone, fmt.Sprintf("a share of %v explained", share), func(b *Codebook) bool {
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
	s, err := newSeries(columnOf(x), anyK, anyK, opts)
	if err != nil {
		return 0, err
	}
	data, err := s.data()
	if err != nil {
		return 0, err
	}
	return data.Explained(book.Levels, book.Thresholds), nil
}

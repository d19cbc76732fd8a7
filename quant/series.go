package quant

import (
	"fmt"
	"sort"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/score"
)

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
	if !allows(opts, minK) && minK < maxK {
		s.first++
	}
	if !allows(opts, 2) { // only an odd k will do
		s.step = 2
	}
	return s, nil
}

// allows reports whether the options can be met with k levels.
func allows(opts []Option, k int) bool {
	_, err := newRequest(k, opts)
	return err == nil
}

func (s *series) fit(k int) (*Codebook, error) {
	r, err := newRequest(k, s.opts)
	if err != nil {
		return nil, err
	}
	r.Limit = s.base.Limit
	book := new(Codebook)
	if err := s.ws.fit(book, &r.Job, &s.column); err != nil {
		return nil, exported(err)
	}
	return book, nil
}

// spareSize is the spare room that sorting takes for a value and its weight, in bytes.
const spareSize = 16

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
		held += spareSize * int64(s.column.Len()) // it may not be collected in time
	}
	if s.base.Limit > 0 {
		s.base.Limit -= held
	}
	return score.Of(j.Ctx, &p)
}

// curve scores each k, and also returns the codebook with the greatest BIC.
func (s *series) curve() (scores []Score, best *Codebook, err error) {
	data, err := s.data()
	if err != nil {
		return nil, nil, err
	}
	var bestBIC float64
	for k := s.first; k <= s.last; k += s.step {
		book, err := s.fit(k)
		if err != nil {
			return nil, nil, err
		}
		bic, normalised, err := data.BIC(s.base.Ctx, book.Thresholds)
		if err != nil {
			return nil, nil, err
		}
		if best == nil || normalised > bestBIC {
			best, bestBIC = book, normalised
		}
		scores = append(scores, Score{k, book.Cost, data.Explained(book.Levels, book.Thresholds), bic})
		if book.Cost == 0 {
			scores[len(scores)-1].K = len(book.Levels)
			break
		}
	}
	return scores, best, nil
}

// least returns the fit of least k that is enough. If more levels never do worse, which is what
// monotone says, it is an exponential search, in O(log k) fits. Otherwise it tries each k.
// Under symmetry the odd and the even numbers are searched apart, as only each of them is monotone.
func (s *series) least(monotone bool, goal string, enough func(*Codebook) bool) (best *Codebook, err error) {
	step, last := s.step, s.last
	if s.base.Abs {
		step = 2
	}
	// try reports whether k ends a search, by being enough or by failing. A k that is enough
	// becomes the best, and only lower ones are tried after it.
	try := func(k int) bool {
		if err != nil {
			return true
		}
		var book *Codebook
		book, err = s.fit(k)
		if err == nil && enough(book) {
			best, last = book, k-1
			return true
		}
		return err != nil
	}
	for first := s.first; first < s.first+step; first += s.step {
		for lo, stride := first, 1; lo <= last; {
			hi := lo + min(stride-1, (last-lo)/step)*step
			if try(hi) {
				sort.Search((hi-lo)/step, func(i int) bool { return try(lo + i*step) })
				break
			}
			lo = hi + step
			if monotone {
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

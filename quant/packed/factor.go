package packed

import (
	"errors"

	"github.com/condense-go/condense/kernels"
)

// With moments H = Lᵀ·D·L, where L is unit lower triangular, an error e costs Σ D[j]·(L·e)[j]². So input j is
// best aimed at its weight plus Σ L⁻¹[j][i]·r[i], where r[i] is how far each earlier input landed from its own
// aim. Only D[j]·r[j]² is then lost. This is GPTQ (Frantar et al., 2022).

// A matrix is kept in strips of columns, each as wide as kernels.AddRows holds in registers.
const wideStrip, narrowStrip = 32, 64 // of float64, and of float32

var errIndefinite = errors.New("the moments are not those of any inputs: the matrix is not positive semidefinite")

func (c *Calibration) factor(set *settings) error {
	n := len(c.order)
	strips := make([][]float64, ceilDiv(n, wideStrip))
	for s := range strips {
		first := s * wideStrip
		strips[s] = make([]float64, (n-first)*wideStrip)
		for j := first; j < n; j++ {
			for i, v := range c.moments[j*n:][first:min(first+wideStrip, j+1)] {
				strips[s][(j-first)*wideStrip+i] = float64(v)
			}
		}
	}
	c.curvature, c.feedback = make([]float32, n), make([][]float32, n)
	for j := range c.feedback {
		c.feedback[j] = make([]float32, j)
	}
	factors := make([]float64, n*wideStrip)
	for last := len(strips) - 1; last >= 0; last-- {
		if err := c.eliminate(strips[:last+1], factors, set); err != nil {
			return err
		}
		strips[last] = nil
	}
	return c.invert(set)
}

// eliminate finishes the rows that meet the last strip's diagonal, and takes them out of the rows above.
// A finished row is that of D·L, and its row of −L goes into feedback.
func (c *Calibration) eliminate(strips [][]float64, factors []float64, set *settings) error {
	lo := (len(strips) - 1) * wideStrip
	hi := min(lo+wideStrip, len(c.order))
	rowsOf := func(s, from, to int) []float64 {
		return strips[s][(from-s*wideStrip)*wideStrip : (to-s*wideStrip)*wideStrip]
	}
	// factors[i·wideStrip + j−lo] is −L[j][i].
	factorsOf := func(i, from int) []float64 { return factors[i*wideStrip:][from-lo : hi-lo] }
	var pivots [wideStrip]float64
	finish := func(s int) {
		for j := hi - 1; j >= lo; j-- {
			row := rowsOf(s, j, j+1)
			kernels.AddRows(row, rowsOf(s, j+1, hi), factorsOf(j, j+1))
			if s*wideStrip == lo {
				pivots[j-lo], row = row[j-lo], row[:j-lo]
			}
			for i, v := range row {
				factor := -v / pivots[j-lo]
				factors[(s*wideStrip+i)*wideStrip+j-lo] = factor
				c.feedback[j][s*wideStrip+i] = float32(factor)
			}
		}
	}
	finish(len(strips) - 1)
	for j := lo; j < hi; j++ {
		c.curvature[c.order[j]] = float32(pivots[j-lo])
		if !(c.curvature[c.order[j]] > 0) {
			return errIndefinite
		}
	}
	if err := set.inParallel(len(strips)-1, func() func(int) { return finish }); err != nil {
		return err
	}
	update := func(s int) {
		for j := s * wideStrip; j < lo; j++ {
			kernels.AddRows(rowsOf(s, j, j+1), rowsOf(s, lo, hi), factorsOf(j, lo))
		}
	}
	return set.inParallel(len(strips)-1, func() func(int) { return update })
}

// invert turns feedback from −L into L⁻¹, by forward substitution on each strip of the identity.
func (c *Calibration) invert(set *settings) error {
	n := len(c.order)
	inverse := make([][]float32, n)
	for j := range inverse {
		inverse[j] = make([]float32, j)
	}
	err := set.inParallel(ceilDiv(n, narrowStrip), func() func(int) {
		strip := make([]float32, n*narrowStrip)
		return func(s int) {
			first := s * narrowStrip
			clear(strip)
			for i := first; i < min(first+narrowStrip, n); i++ {
				strip[i*narrowStrip+i-first] = 1
			}
			for lo := first; lo < n; lo += panel {
				for j := lo; j < n; j++ {
					hi := min(j, lo+panel)
					row, above := strip[j*narrowStrip:][:narrowStrip], strip[lo*narrowStrip:hi*narrowStrip]
					kernels.AddRows(row, above, c.feedback[j][lo:hi])
				}
			}
			for j := first; j < n; j++ {
				copy(inverse[j][first:], strip[j*narrowStrip:][:narrowStrip])
			}
		}
	})
	c.feedback = inverse
	return err
}

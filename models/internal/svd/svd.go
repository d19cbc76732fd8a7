// Package svd finds the greatest singular values of a sparse matrix, and their vectors.
//
// The method is randomized subspace iteration on AᵀA (Halko, Martinsson and Tropp, 2011), with a Rayleigh–Ritz
// step at the end. With l = Rank + Spare, a pass takes O(l·entries + l²·columns) time, and the memory is two
// float32 matrices of columns × l.
package svd

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// leastShare is the least singular value that is kept, over the greatest. AᵀA is applied in float32, so a
// square below a millionth of the greatest is mostly rounding.
const leastShare = 1e-3

// Settings control [Truncated].
type Settings struct {
	// Rank is the most singular values to find.
	Rank int
	// Spare is the least number of further columns in the subspace, which hasten the last values.
	Spare int
	// Iterations is the number of power iterations. There is one more pass than that.
	Iterations int
	// Threads is the most to use, or 0 for all. The result does not depend on it.
	Threads int
	// Progress, if set, is called before each pass, counted from 0.
	Progress func(pass int)
}

// Factors is a truncated SVD, A ≈ U·diag(Values)·Vᵀ. U is A·V·diag(Values)⁻¹.
type Factors struct {
	// Values descend. Those below a thousandth of the first are left out, so there may be fewer than Rank.
	Values []float64
	// V has a row of len(Values) for each column of A.
	V []float32
}

// width is the number of columns of the subspace. The rest of the last panel comes free.
func (s Settings) width(columns int) int { return min(panelsFor(s.Rank+s.Spare)*panelWidth, columns) }

// Bytes is about the most memory that [Truncated] takes for a matrix of so many columns.
func (s Settings) Bytes(columns int) int64 {
	const smallMatrices = 6 // of float64, alive at once
	width := int64(panelsFor(s.width(columns)) * panelWidth)
	return 2*4*int64(columns)*width + smallMatrices*8*width*width
}

// Truncated factors a matrix. The same input gives the same result.
func Truncated(ctx context.Context, a *Sparse, s Settings) (Factors, error) {
	width := s.width(a.Columns)
	if s.Rank < 1 || width == 0 {
		return Factors{}, nil
	}
	w := workers{ctx, s.Threads}
	if w.threads == 0 {
		w.threads = runtime.GOMAXPROCS(0)
	}
	basis := randomStart(a, width)
	image := newTall(a.Columns, width)
	for pass := 0; ; pass++ {
		if s.Progress != nil {
			s.Progress(pass)
		}
		if err := w.orthonormalize(basis, image); err != nil {
			return Factors{}, err
		}
		if err := w.normalProduct(image, a, basis); err != nil {
			return Factors{}, err
		}
		if pass >= s.Iterations {
			return w.rayleighRitz(basis, image, min(s.Rank, width))
		}
		basis, image = image, basis
	}
}

// workers is what the parallel steps share.
type workers struct {
	ctx     context.Context
	threads int
}

// randomStart scales each random row by the square of its entry on the diagonal of AᵀA, as two passes with the diagonal
// alone would. Where the columns differ much in length, as those of words do, that gains as much as two real passes.
// The greatest entries are cut to one size, which keeps the start well conditioned.
func randomStart(a *Sparse, width int) *tall {
	diagonal := make([]float64, a.Columns)
	for i, column := range a.Indexes {
		diagonal[column] += float64(a.Values[i]) * float64(a.Values[i])
	}
	greatest := max(slices.Sorted(slices.Values(diagonal))[a.Columns-width], math.SmallestNonzeroFloat64)
	r := rand.New(rand.NewPCG(1, 2))
	t := newTall(a.Columns, width)
	for p, panel := range t.panels {
		for row := range panel {
			share := float32(min(diagonal[row]/greatest, 1))
			for column := range min(panelWidth, width-p*panelWidth) {
				panel[row][column] = (r.Float32() - 0.5) * share * share
			}
		}
	}
	return t
}

var errNotFinite = errors.New("the matrix has values that are too large, or not finite")

// rayleighRitz finds the best vectors within the span of an orthonormal basis, whose image under AᵀA it overwrites.
func (w workers) rayleighRitz(basis, image *tall, rank int) (Factors, error) {
	projected, err := w.symmetricProduct(basis, image)
	if err != nil {
		return Factors{}, err
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(projected, true) {
		return Factors{}, errNotFinite
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	squares, last := eigen.Values(nil), basis.width-1 // ascending
	var f Factors
	rotation := mat.NewDense(basis.width, rank, nil)
	for i := 0; i < rank && squares[last-i] > leastShare*leastShare*squares[last]; i++ {
		f.Values = append(f.Values, math.Sqrt(squares[last-i]))
		rotation.SetCol(i, mat.Col(nil, last-i, &vectors))
	}
	if err := w.multiply(image, basis, rotation); err != nil {
		return Factors{}, err
	}
	basis.panels = nil // so that V can have its memory
	f.V = image.rowMajor(len(f.Values))
	return f, nil
}

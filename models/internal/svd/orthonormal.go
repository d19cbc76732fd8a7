package svd

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

const (
	// maxRounds is enough for all that float32 holds, as a round divides the condition number by about 1,000.
	maxRounds = 4
	// soundPivot bounds the loss of orthogonality in a last round, which is about 10⁻⁷ over a pivot's square.
	soundPivot = 0.1
	// leastShift is a little above the rounding error of the scaled Gram matrix.
	leastShift = 1e-6
)

// orthonormalize replaces x's columns by an orthonormal basis of their span, and overwrites spare.
//
// It is shifted Cholesky QR (Fukaya and others, 2020), repeated until x was well conditioned. A round takes
// O(rows·width²) time, all in matrix products. Where x lacks rank, the last columns are noise or zero.
func (w workers) orthonormalize(x, spare *tall) error {
	for range maxRounds {
		gram, err := w.symmetricProduct(x, x)
		if err != nil {
			return err
		}
		inverse, leastPivot := inverseFactor(gram)
		if err := w.multiply(spare, x, inverse); err != nil {
			return err
		}
		x.panels, spare.panels = spare.panels, x.panels
		if leastPivot >= soundPivot {
			break
		}
	}
	return nil
}

// inverseFactor returns R⁻¹, where RᵀR is about gram, which it overwrites. The pivot is that of gram scaled to a
// unit diagonal.
func inverseFactor(gram *mat.SymDense) (inverse *mat.TriDense, leastPivot float64) {
	n := gram.SymmetricDim()
	scales := make([]float64, n)
	for i := range scales {
		if square := gram.At(i, i); square > 0 {
			scales[i] = 1 / math.Sqrt(square)
		}
	}
	for i := range n {
		for j := i + 1; j < n; j++ {
			gram.SetSym(i, j, gram.At(i, j)*scales[i]*scales[j])
		}
	}
	var cholesky mat.Cholesky
	for shift, done := leastShift, false; !done; shift *= 10 { // it ends once the diagonal dominates
		for i := range n {
			gram.SetSym(i, i, 1+shift)
		}
		done = cholesky.Factorize(gram)
	}
	factor := cholesky.RawU()
	inverse = new(mat.TriDense)
	_ = inverse.InverseTri(factor) // only a warning of ill conditioning, which the next round mends
	leastPivot = 1
	for i := range n {
		leastPivot = min(leastPivot, factor.At(i, i))
		for j := i; j < n; j++ {
			inverse.SetTri(i, j, inverse.At(i, j)*scales[i])
		}
	}
	return inverse, leastPivot
}

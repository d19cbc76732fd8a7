package svd

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func sparseOf(dense *mat.Dense) *Sparse {
	rows, columns := dense.Dims()
	a := &Sparse{Columns: columns}
	for i := range rows {
		for j, value := range dense.RawRowView(i) {
			if value != 0 {
				a.Indexes, a.Values = append(a.Indexes, uint32(j)), append(a.Values, float32(value))
			}
		}
		a.Ends = append(a.Ends, len(a.Values))
	}
	return a
}

// counts are like those of words: later columns are rarer.
func counts(rows, columns int) *mat.Dense {
	r := rand.New(rand.NewPCG(1, 2))
	dense := mat.NewDense(rows, columns, nil)
	for range 8 * rows {
		row, column := r.IntN(rows), int(math.Pow(float64(columns+1), r.Float64()))-1
		dense.Set(row, column, dense.At(row, column)+1)
	}
	return dense
}

func TestAgreesWithADenseSVD(t *testing.T) {
	var lowRank mat.Dense
	lowRank.Mul(counts(90, 3), counts(3, 100))
	for name, c := range map[string]struct {
		matrix      *mat.Dense
		rank, found int
	}{
		"wider than the subspace": {counts(300, 150), 10, 10},
		"several panels":          {counts(200, 150), 70, 70},
		"fewer columns than rank": {counts(40, 5), 20, 5},
		"fewer rows than rank":    {counts(4, 90), 20, 4},
		"low rank":                {&lowRank, 20, 3},
		"one entry":               {mat.NewDense(1, 1, []float64{-2}), 1, 1},
	} {
		f, err := Truncated(t.Context(), sparseOf(c.matrix), Settings{Rank: c.rank, Spare: 20, Iterations: 5})
		require.NoError(t, err, name)
		var exact mat.SVD
		require.True(t, exact.Factorize(c.matrix, mat.SVDNone))
		require.Len(t, f.Values, c.found, name)
		require.InEpsilonSlice(t, exact.Values(nil)[:c.found], f.Values, 1e-3, name)

		// V is orthonormal, and the columns of A·V are orthogonal, with the singular values for lengths.
		v := mat.NewDense(len(f.V)/c.found, c.found, nil)
		for i, value := range f.V {
			v.RawMatrix().Data[i] = float64(value)
		}
		var u mat.Dense
		u.Mul(c.matrix, v)
		u.Apply(func(_, j int, value float64) float64 { return value / f.Values[j] }, &u)
		requireOrthonormal(t, v, name)
		requireOrthonormal(t, &u, name)
	}
}

func requireOrthonormal(t *testing.T, m *mat.Dense, name string) {
	var gram mat.Dense
	gram.Mul(m.T(), m)
	for i := range gram.RawMatrix().Rows {
		gram.Set(i, i, gram.At(i, i)-1)
	}
	require.Less(t, max(mat.Max(&gram), -mat.Min(&gram)), 2e-3, name)
}

func TestThreadsDoNotChangeTheFactors(t *testing.T) {
	a := sparseOf(counts(400, 300))
	one, err := Truncated(t.Context(), a, Settings{Rank: 70, Iterations: 1, Threads: 1})
	require.NoError(t, err)
	three, err := Truncated(t.Context(), a, Settings{Rank: 70, Iterations: 1, Threads: 3})
	require.NoError(t, err)
	require.Equal(t, one, three)
}

func TestNothingToFactor(t *testing.T) {
	for _, a := range []*Sparse{{}, {Columns: 3}, sparseOf(mat.NewDense(2, 2, nil))} {
		f, err := Truncated(t.Context(), a, Settings{Rank: 2})
		require.NoError(t, err)
		require.Empty(t, f.Values)
	}
}

func TestFailures(t *testing.T) {
	for _, value := range []float64{math.NaN(), math.Inf(1), 1e30} {
		_, err := Truncated(t.Context(), sparseOf(mat.NewDense(1, 2, []float64{1, value})), Settings{Rank: 1})
		require.ErrorIs(t, err, errNotFinite)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Truncated(ctx, sparseOf(counts(9, 9)), Settings{Rank: 1})
	require.ErrorIs(t, err, context.Canceled)
}

func TestTimesAgreesWithADenseProduct(t *testing.T) {
	a, x := counts(30, 20), counts(20, 3)
	var want mat.Dense
	want.Mul(a, x)
	var narrow []float32
	for _, v := range x.RawMatrix().Data {
		narrow = append(narrow, float32(v))
	}
	require.InDeltaSlice(t, want.RawMatrix().Data, sparseOf(a).Times(narrow, 3), 0)
}

func TestBytesIsNearWhatIsAllocated(t *testing.T) {
	a, s := sparseOf(counts(100, 3000)), Settings{Rank: 20, Spare: 10, Iterations: 1, Threads: 1}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Truncated(t.Context(), a, s)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.InEpsilon(t, s.Bytes(a.Columns), after.TotalAlloc-before.TotalAlloc, 0.5)
}

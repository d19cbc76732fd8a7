package quant

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func sourceOf[T Value](x []T, weights []float64) Source[T] {
	read := func(into []T, w []float64, start int64) error {
		copy(into, x[start:])
		if weights != nil {
			copy(w, weights[start:])
		}
		return nil
	}
	return Source[T]{Len: int64(len(x)), Weighted: weights != nil, Read: read}
}

func requireSourceAsFit[T Value](t *testing.T, x []T, w []float64, k int, opts ...Option) {
	want, err := Fit(x, k, append(opts, WithWeights(w), WithThreads(1))...)
	require.NoError(t, err)
	got, err := FitSource(sourceOf(x, w), k, append(opts, WithThreads(3))...)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestASourceGivesTheBitsOfFit(t *testing.T) {
	lengths := []int{1, 100, 1 << 15, 600_001}
	if testing.Short() {
		lengths = []int{1, 33_000}
	}
	for _, n := range lengths {
		x, w := sample(t, "normal", n), sample(t, "uniform", n)
		slices.Reverse(w)
		halves := make([]BFloat16, n)
		for i, v := range x {
			halves[i] = BFloat16(math.Float32bits(float32(v)) >> 16)
		}
		requireSourceAsFit(t, x, nil, 16)
		requireSourceAsFit(t, x, nil, 2000)
		requireSourceAsFit(t, narrow(x), w, 9, WithSymmetry())
		requireSourceAsFit(t, halves, w, 5)
		requireSourceAsFit(t, x, w, 5, WithObjective(Stochastic))
		requireSourceAsFit(t, sample(t, "groups", n), nil, 6, WithObjective(Median))
		requireSourceAsFit(t, sample(t, "sorted", n), nil, 6, WithZero())
		requireSourceAsFit(t, sample(t, "few", n), nil, 300)
	}
}

func TestASourceThatFails(t *testing.T) {
	const n = 100_000
	x := sample(t, "normal", n)
	good := sourceOf(x, nil)

	// One bit changes, in a value that the second pass does not gather.
	var read atomic.Int64
	changing := good
	changing.Read = func(into, w []float64, start int64) error {
		if read.Add(int64(len(into))) > n*3/2 {
			x[n-1] = math.Nextafter(x[n-1], 9)
		}
		return good.Read(into, w, start)
	}
	_, err := FitSource(changing, 4)
	require.ErrorIs(t, err, ErrChanged)

	for _, limit := range []int64{0, n / 2, n * 3 / 2} {
		failure, failing := errors.New("the disk failed"), good
		read.Store(0)
		failing.Read = func(into, w []float64, start int64) error {
			if read.Add(int64(len(into))) > limit {
				return failure
			}
			return good.Read(into, w, start)
		}
		_, err = FitSource(failing, 4)
		require.Equal(t, failure, err)
	}

	x[70_001] = math.NaN()
	for _, k := range []int{4, 5000} {
		_, err = FitSource(good, k)
		require.Equal(t, &InputError{70_001, ErrNotFinite}, err)
	}
	_, err = FitSource(good, 5000, WithMemoryLimit(1<<20))
	require.ErrorIs(t, err, ErrMemoryLimit)
	_, err = FitSource(good, 4, WithWeights(x))
	require.ErrorContains(t, err, "its own weights")
	_, err = FitSource(Source[float32]{}, 4)
	require.ErrorIs(t, err, ErrEmpty)
	_, err = FitSource(Source[float32]{Len: 1}, 4)
	require.ErrorContains(t, err, "a Read")
	good.Len = math.MaxInt64
	_, err = FitSource(good, 4)
	require.ErrorIs(t, err, ErrTooLarge)
}

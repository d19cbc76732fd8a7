package packed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoRowOrChannelIsWorseThanZeros(t *testing.T) {
	r, rounds := rand.New(rand.NewPCG(1, 2)), 300
	if testing.Short() {
		rounds = 12
	}
	for round := range rounds {
		rows, columns := 8+r.IntN(100), 1+r.IntN(70)
		sizes := mapped(make([]float32, rows+columns), func(int, float32) float32 {
			return []float32{1, 1, 1, 1, 0.03, 1e-4, 0}[r.IntN(7)]
		})
		offset := float32(round % 3 * round % 5) // some tensors are of one sign but for a few rows
		x := mapped(normal(uint64(round), rows*columns), func(i int, v float32) float32 {
			return (v + offset) * sizes[i/columns] * max(sizes[rows+i%columns], float32(round%2))
		})
		var report Report
		tensor, _, err := Pack(x, []int{rows, columns}, 1+round%5, WithBlock(8<<r.IntN(5)), WithReport(&report))
		require.NoError(t, err)
		gains := make([]float64, rows+columns)
		for i, y := range decoded(t, tensor) {
			gain := math.Pow(float64(x[i]), 2) - math.Pow(float64(x[i])-float64(y), 2)
			gains[i/columns] += gain
			gains[rows+i%columns] += gain
		}
		require.GreaterOrEqual(t, slices.Min(gains), 0.0, "round %d", round)
		require.Zero(t, report.RowsWorseThanZeros)
	}
}

func TestAnOutliersNeighboursAreNotHarmed(t *testing.T) {
	x := normal(1, 64*64) // one row, so that no column's sum speaks for them
	for i := range 64 {
		x[64*i+i%32] = 3000 * float32(1+i*i)
		x[64*i+(i+7)%32] = -x[64*i+i%32] * float32(i%4) / 4
	}
	for bits := 1; bits <= 8; bits++ {
		y := roundTrip(t, x, bits)
		for i := range x {
			require.False(t, i%64 < 32 && magnitude(y[i]-x[i]) > magnitude(x[i]), "%d bits, weight %d", bits, i)
		}
	}
}

func TestReportFindsTheWorstRow(t *testing.T) {
	for _, columns := range []int{7, measureBatch + 1} {
		x := mapped(normal(1, 5*columns), func(i int, v float32) float32 {
			return (v + 9) * []float32{1, 0, 1, 0.01, 1}[i/columns]
		})
		var report Report
		tensor, _, err := Pack(x, []int{5, columns}, 1, WithOneTable(), WithReport(&report))
		require.NoError(t, err)
		y := decoded(t, tensor)
		require.Equal(t, 1, report.RowsWorseThanZeros, "the row of zeros")
		require.Equal(t, 3, report.WorstRow)
		require.InEpsilon(t, relativeError(x[3*columns:4*columns], y[3*columns:], nil), report.WorstRowError, 1e-9)
	}
}

func TestSmallTensorsLoseNothing(t *testing.T) {
	const q4k = 0.00509 // ggml's error on normal values
	tensor, relativeError, err := Pack(normal(1, 128*128), []int{128, 128}, 4)
	require.NoError(t, err)
	require.InDelta(t, 4.5, tensor.BitsPerWeight(), 0.01)
	require.Less(t, relativeError, 0.75*q4k)
}

func TestEachShapeFindsItsFamily(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for family, shapes := range familyShapes {
		x := make([]float32, 1<<14)
		for values := range slices.Chunk(x, 32) {
			next := shapes[r.IntN(len(shapes))](r)
			for i := range values {
				values[i] = float32(next())
			}
		}
		j, err := newJob(x, []int{len(x)}, 4, nil)
		require.NoError(t, err)
		s, err := newScaled(j.src, j.header, j.settings)
		require.NoError(t, err)
		best, isPoor, err := s.tryFamilies()
		require.NoError(t, err)
		require.Contains(t, [][]int{{0, 1}, {1, 2, 4}, {2}, {3, 4}, {1, 2, 4}}[family], best.family) // they overlap
		require.False(t, isPoor && family != 3, "family %d", family)
	}
}

func TestSteadyColumnsKeepTheirDetail(t *testing.T) {
	const steady = 37
	x := mapped(normal(1, 30_000), func(i int, v float32) float32 {
		if i%100 == steady {
			return -1.7 + v/100
		}
		return v
	})
	only := make([]float32, 100)
	only[steady] = 1
	y, unfavoured := roundTrip(t, x, 4), roundTrip(t, x, 4, WithImportance(slices.Repeat([]float32{1}, 100)))
	require.Less(t, relativeError(x, y, only), relativeError(x, unfavoured, only)/20)
	require.Less(t, relativeError(x, y, nil), 1.2*relativeError(x, unfavoured, nil))
	require.Nil(t, steadyColumns(newSource(normal(1, 30_000)), 300, 100))
}

func TestImportanceForEachExpertAndInput(t *testing.T) {
	x, byExpert := normal(1, 3*5*40), mapped(normal(2, 3*40), func(_ int, v float32) float32 { return v * v })
	whole := mapped(x, func(i int, _ float32) float32 { return byExpert[i/200*40+i%40] })
	short, _, err := Pack(x, []int{3, 5, 40}, 4, WithImportance(byExpert))
	require.NoError(t, err)
	long, _, err := Pack(x, []int{3, 5, 40}, 4, WithImportance(whole))
	require.NoError(t, err)
	require.Equal(t, long.data, short.data)
}

func TestOutliersCannotHideAnError(t *testing.T) {
	x := normal(1, 4000)
	usual, err := Try(x, []int{40, 100}, 3)
	require.NoError(t, err)
	require.InEpsilon(t, relativeError(x, roundTrip(t, x, 3), nil), usual.Error, 0.4)
	x[5], x[900] = 1e3, -1e5
	spiked, err := Try(x, []int{40, 100}, 3)
	require.NoError(t, err)
	require.Greater(t, spiked.Error, usual.Error)
	require.Less(t, spiked.Error, 3*usual.Error)
}

func smallStack(t testing.TB) (stack *Tensor, bands []*Tensor) {
	for i, layout := range []Option{{}, WithRowTables(2), WithBlock(8)} {
		band, _, err := Pack(normal(uint64(i), (7-i)*33), []int{7 - i, 3, 11}, 2+2*i, layout)
		require.NoError(t, err)
		bands = append(bands, band)
	}
	stack, err := Stack(bands...)
	require.NoError(t, err)
	return stack, bands
}

func TestAStackIsItsBands(t *testing.T) {
	stack, bands := smallStack(t)
	want := slices.Concat(decoded(t, bands[0]), decoded(t, bands[1]), decoded(t, bands[2]))
	stack, err := OpenTensor(stack.data)
	require.NoError(t, err)
	require.Equal(t, []int{18, 3, 11}, stack.Shape())
	require.Equal(t, 6, stack.Bits())
	require.Equal(t, want, decoded(t, stack))

	vectors := normal(9, 5*33)
	one, batch := make([]float32, 18), make([]float32, 5*18)
	require.NoError(t, stack.MulVec(one, vectors[:33]))
	require.NoError(t, stack.MulBatch(batch, vectors))
	for row := range one {
		var product float64
		for i, v := range vectors[:33] {
			product += float64(v * want[33*row+i])
		}
		dot, err := stack.Dot(row, vectors[:33])
		require.NoError(t, err)
		require.InDeltaSlice(t, []float64{product, product, product}, []float32{dot, one[row], batch[row]}, 1e-4)
	}

	for want, bands := range map[string][]*Tensor{
		"not 0": nil, "not packed": {nil}, "stack itself": {stack}, "does not go on": {bands[0], smallTensor(t)},
	} {
		_, err := Stack(bands...)
		require.ErrorContains(t, err, want)
	}
	for end := range stack.data {
		_, err := OpenTensor(stack.data[:end])
		require.Error(t, err)
	}
}

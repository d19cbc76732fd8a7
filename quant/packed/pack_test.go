package packed

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

var layouts = map[string]Option{"blocks": {}, "one table": WithOneTable(), "row tables": WithRowTables(3)}

// normal returns the same values on every machine, as NormFloat64 might not.
func normal(seed uint64, n int) []float32 {
	r, x := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range x {
		sum := -6 << 16
		for range 3 {
			v := r.Uint64()
			sum += int(v&0xffff + v>>16&0xffff + v>>32&0xffff + v>>48)
		}
		x[i] = float32(sum) / (1 << 16)
	}
	return x
}

func mapped[T any](x []float32, f func(i int, v float32) T) []T {
	y := make([]T, len(x))
	for i, v := range x {
		y[i] = f(i, v)
	}
	return y
}

func decoded(t require.TestingT, tensor *Tensor) []float32 {
	rows, columns := tensor.Dims()
	y := make([]float32, rows*columns)
	require.NoError(t, tensor.Decode(y))
	return y
}

func relativeError(x, y, importance []float32) float64 {
	var miss, total float64
	for i := range x {
		w, d := 1.0, float64(x[i])-float64(y[i])
		if importance != nil {
			w = float64(importance[i%len(importance)])
		}
		miss, total = miss+w*d*d, total+w*float64(x[i])*float64(x[i])
	}
	if total == 0 {
		return miss
	}
	return miss / total
}

// roundTrip packs x as rows of 100 or as one, and checks the error that Pack reports.
func roundTrip(t *testing.T, x []float32, bits int, opts ...Option) []float32 {
	t.Helper()
	shape := []int{len(x)}
	if len(x)%100 == 0 {
		shape = []int{len(x) / 100, 100}
	}
	tensor, reported, err := Pack(x, shape, bits, opts...)
	require.NoError(t, err)
	y := decoded(t, tensor)
	require.InDelta(t, relativeError(x, y, nil), reported, 1e-9*reported)
	return y
}

func marshalled[T quant.Value](t *testing.T, x []T, opts ...Option) []byte {
	tensor, _, err := Pack(x, []int{len(x) / 100, 100}, 3, opts...)
	require.NoError(t, err)
	data, err := tensor.MarshalBinary()
	require.NoError(t, err)
	return data
}

func TestEveryShapeDecodesAndMultiplies(t *testing.T) {
	r, rounds := rand.New(rand.NewPCG(1, 2)), 600
	if testing.Short() {
		rounds = 16
	}
	for round := range rounds {
		shape, n := make([]int, r.IntN(4)), 1
		for i := range shape {
			shape[i] = 1 + r.IntN([]int{20, 90, 3}[i])
			n *= shape[i]
		}
		bits, x := 1+round%8, normal(uint64(round), n)
		layout := []Option{
			{}, WithBlock(8 * (1 + r.IntN(20))), WithOneTable(), WithRowTables(1 + r.IntN(25)),
		}[r.IntN(4)]
		tensor, reported, err := Pack(x, shape, bits, layout)
		require.NoError(t, err)
		require.Equal(t, shape, tensor.Shape())
		require.Equal(t, bits, tensor.Bits())
		all := decoded(t, tensor)
		require.InDelta(t, relativeError(x, all, nil), reported, 1e-9)
		require.Less(t, reported, 4/math.Pow(4, float64(bits)), "round %d", round)

		rows, columns := tensor.Dims()
		vector := normal(7, columns)
		row := make([]float32, columns)
		products := make([]float32, rows)
		require.NoError(t, tensor.MulVec(products, vector))
		for i := range rows {
			require.NoError(t, tensor.Row(row, i))
			require.True(t, slices.Equal(all[i*columns:][:columns], row))
			var want float64
			for j := range row {
				want += float64(row[j]) * float64(vector[j])
			}
			got, err := tensor.Dot(i, vector)
			require.NoError(t, err)
			require.InDelta(t, want, got, 1e-4)
			require.InDelta(t, want, products[i], 1e-4)
		}
	}
}

func TestTablesAreOptimal(t *testing.T) {
	for _, offset := range []float32{0, 5000} { // float16 levels cannot serve the second
		x := mapped(normal(1, 1000), func(_ int, v float32) float32 { return v + offset })
		for rows, layout := range map[int]Option{10: WithOneTable(), 1: WithRowTables(1), 3: WithRowTables(3)} {
			var optimum, got float64
			for group := range slices.Chunk(x, 100*rows) {
				book, err := quant.Fit(group, 8)
				require.NoError(t, err)
				optimum += book.SSE
			}
			for i, v := range roundTrip(t, x, 3, layout) {
				got += math.Pow(float64(v-x[i]), 2)
			}
			require.InEpsilon(t, optimum, got, roundingAllowance)
		}
	}
}

func TestFewValuesAreExact(t *testing.T) {
	for name, layout := range layouts {
		for _, a := range []float32{0, 0.1, -7e-30, 1e-44, math.MaxFloat32} {
			constant := slices.Repeat([]float32{a}, 700)
			require.Zero(t, relativeError(constant, roundTrip(t, constant, 1, layout), nil), "%s of %g", name, a)
			ternary := mapped(constant, func(i int, v float32) float32 { return v * float32(i*i%7%3-1) })
			require.Zero(t, relativeError(ternary, roundTrip(t, ternary, 2, layout), nil), "%s of %g", name, a)
		}
	}
}

func TestAnyMagnitude(t *testing.T) {
	x := normal(1, 2000)
	for name, layout := range layouts {
		usual := relativeError(x, roundTrip(t, x, 4, layout), nil)
		for _, factor := range []float32{
			1e-41, 1e-30, 1e-7, 1e6, 1e30, math.MaxFloat32 / 1.0001 / magnitude(kernels.Extreme(x)),
		} {
			scaled := mapped(x, func(_ int, v float32) float32 { return v * factor })
			require.InEpsilon(t, usual, relativeError(scaled, roundTrip(t, scaled, 4, layout), nil),
				0.1, "%s times %g", name, factor)
		}
	}
}

func TestOddBlocksSpareTheOthers(t *testing.T) {
	n := 200_000
	if testing.Short() {
		n = 4000
	}
	x := normal(1, n)
	usual := relativeError(x, roundTrip(t, x, 4), nil)
	for _, odd := range []float32{0, 1e-38, 1e-9, 300, -1e9, 1e30, -math.MaxFloat32} {
		for _, length := range []int{1, 32, 320} {
			changed := slices.Clone(x)
			for i := range length {
				changed[i] = odd
			}
			y := roundTrip(t, changed, 4)
			require.Less(t, relativeError(x[320:], y[320:], nil), 1.25*usual, "%d of %g", length, odd)
			require.InDelta(t, odd, y[0], 0.3+0.03*math.Abs(float64(odd)))
			if odd == 0 && length > 1 {
				require.Equal(t, changed[:length], y[:length])
			}
		}
	}
}

func TestZerosStayZero(t *testing.T) {
	noise := normal(2, 3000)
	for _, threshold := range []float32{-2, 0, 1.5} {
		x := mapped(normal(1, len(noise)), func(i int, v float32) float32 {
			if noise[i] < threshold {
				return 0
			}
			return v + 0.3
		})
		for name, layout := range layouts {
			for _, bits := range []int{1, 2, 4, 7} {
				y := roundTrip(t, x, bits, layout, WithZero())
				require.Less(t, relativeError(x, y, nil), 6/math.Pow(4, float64(bits)))
				for i := range x {
					if x[i] == 0 && math.Float32bits(y[i]) != 0 {
						t.Fatalf("%s, %d bits: weight %d became %g", name, bits, i, y[i])
					}
				}
			}
		}
	}
}

func TestImportanceMovesTheError(t *testing.T) {
	x := normal(1, 4000)
	byColumn := mapped(x[:100], func(i int, _ float32) float32 {
		return []float32{1e20, 0, 1e17, 1e17, 0, 0, 0, 0, 0, 0}[i%10]
	})
	for name, layout := range layouts {
		y := roundTrip(t, x, 4, layout, WithImportance(byColumn))
		require.Less(t, relativeError(x, y, byColumn),
			0.85*relativeError(x, roundTrip(t, x, 4, layout), byColumn), name)
		require.Equal(t, y, roundTrip(t, x, 4, layout, WithImportance(slices.Repeat(byColumn, 40))))
		require.Equal(t, roundTrip(t, x, 4, layout), roundTrip(t, x, 4, layout, WithImportance(make([]float32, 100))))
	}
}

func TestTypesAgree(t *testing.T) {
	type named float32
	x := mapped(normal(1, 2100), func(_ int, v float32) float32 {
		return float32(int(v*32)) / 32
	}) // exact in every type
	want := marshalled(t, x)
	require.Equal(t, want, marshalled(t, mapped(x, func(_ int, v float32) float64 { return float64(v) })))
	require.Equal(t, want, marshalled(t, mapped(x, func(_ int, v float32) named { return named(v) })))
	require.Equal(t, want,
		marshalled(t, mapped(x, func(_ int, v float32) quant.Float16 { return quant.Float16(float16.Fromfloat32(v)) })))
	require.Equal(t, want, marshalled(t,
		mapped(x, func(_ int, v float32) quant.BFloat16 { return quant.BFloat16(math.Float32bits(v) >> 16) })))
}

func TestSameBytesOnAnyThreadsAndBackend(t *testing.T) {
	defer func(b kernels.Backend) { require.NoError(t, kernels.Use(b)) }(kernels.Active())
	x := normal(1, 20_900)
	original := slices.Clone(x)
	for name, layout := range layouts {
		want := marshalled(t, x, layout, WithThreads(1))
		for _, backend := range kernels.Detected().Backends {
			require.NoError(t, kernels.Use(backend))
			require.Equal(t, want, marshalled(t, x, layout, WithThreads(5)), name)
		}
	}
	require.Equal(t, original, x)
}

func TestRefusals(t *testing.T) {
	x := normal(1, 200)
	refusal := func(shape []int, bits int, opts ...Option) error {
		_, _, err := Pack(x, shape, bits, opts...)
		return err
	}
	shape := []int{2, 100}
	for want, err := range map[string]error{
		"1 to 8 bits, not 0":       refusal(shape, 0),
		"1 to 8 bits, not 9":       refusal(shape, 9),
		"holds 6 weights, not 200": refusal([]int{2, 3}, 4),
		"negative dimension":       refusal([]int{-2, -100}, 4),
		"multiple of 8":            refusal(shape, 4, WithBlock(12)),
		"at least one row":         refusal(shape, 4, WithRowTables(0)),
		"threads":                  refusal(shape, 4, WithThreads(-1)),
		"3 importances":            refusal(shape, 4, WithImportance(x[:3])),
	} {
		require.ErrorContains(t, err, want)
	}
	require.ErrorIs(t, refusal(shape, 4, WithImportance(x)), quant.ErrWeight)
	_, _, err := Pack([]float32{}, []int{3, 0}, 4)
	require.ErrorIs(t, err, quant.ErrEmpty)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, layout := range layouts {
		require.ErrorIs(t, refusal(shape, 4, layout, WithContext(ctx)), context.Canceled)
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			_, _, err = Pack([]float64{1, 1e300, bad}, []int{3}, 4, layout)
			require.Equal(t, &quant.InputError{Index: 2, Err: quant.ErrNotFinite}, err)
		}
		for _, beyond := range []float64{1e39, -1e-40, 1e-300} {
			_, _, err = Pack([]float64{0, beyond}, []int{2}, 4, layout)
			require.ErrorIs(t, err, ErrRange, fmt.Sprint(beyond))
		}
	}
}

func TestUseIsCheckedAndAllocatesNothing(t *testing.T) {
	for _, layout := range layouts {
		tensor, _, err := Pack(normal(1, 400), []int{4, 100}, 4, layout)
		require.NoError(t, err)
		row, products := make([]float32, 100), make([]float32, 4)
		require.ErrorContains(t, tensor.Row(row, 4), "no row 4")
		require.ErrorContains(t, tensor.Row(row, -1), "no row -1")
		require.ErrorContains(t, tensor.Decode(row), "room for 100")
		require.ErrorContains(t, tensor.MulVec(row, products), "takes 100 values to 4")
		_, err = tensor.Dot(0, products)
		require.ErrorContains(t, err, "100 weights, not 4")
		require.Zero(t, testing.AllocsPerRun(5, func() { _, _ = tensor.Row(row, 1), tensor.MulVec(products, row) }))
	}
}

// FuzzPack packs any bits as float32 weights.
func FuzzPack(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x00\xff\xff\x7f\x7f\x00\x00\x80\xbf"), uint8(3), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, bits, flags uint8) {
		x := make([]float32, len(data)/4)
		for i := range x {
			x[i] = math.Float32frombits(le.Uint32(data[4*i:]))
		}
		opts := []Option{WithBlock(8), WithThreads(1)}
		for i, opt := range []Option{WithZero(), WithOneTable(), WithImportance(
			mapped(x, func(i int, _ float32) float32 { return magnitude(x[len(x)-1-i]) }))} {
			if flags>>i&1 == 1 {
				opts = append(opts, opt)
			}
		}
		_, reported, err := Pack(x, []int{len(x)}, 1+int(bits%8), opts...)
		if len(x) == 0 || !(magnitude(kernels.Extreme(x)) <= math.MaxFloat32) {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		require.False(t, math.IsNaN(reported) || math.IsInf(reported, 0))
		if flags&4 == 0 {
			require.LessOrEqual(t, reported, 1.01)
		}
	})
}

func TestOffsetWeightsKeepTheirDetail(t *testing.T) {
	noise := normal(1, 6000)
	for _, offset := range []float32{4, -10, 100, 1000} {
		x := mapped(noise, func(_ int, v float32) float32 { return v + offset })
		for bits, most := range map[int]float64{2: 0.2, 3: 0.05, 4: 0.01, 6: 0.001} {
			detail := mapped(roundTrip(t, x, bits), func(_ int, v float32) float32 { return v - offset })
			require.Less(t, relativeError(noise, detail, nil), most, "offset %g, %d bits", offset, bits)
		}
	}
}

func TestRareBlocksAreServed(t *testing.T) {
	noise := normal(1, 32_000)
	for _, common := range []func(float32) float32{func(float32) float32 { return 2 }, magnitude} {
		for _, at := range []int{320, 9600, 30_016} {
			x := mapped(noise, func(_ int, v float32) float32 { return common(v) })
			copy(x[at:at+32], noise)
			require.Less(t, relativeError(noise[:32], roundTrip(t, x, 4)[at:], nil), 0.2)
			if testing.Short() {
				break
			}
		}
	}
}

package quant

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/condense-go/condense/quant/internal/column"
)

func fitThroughJSON(t require.TestingT, p problem) (back Codebook) {
	book, err := Fit(p.x, p.k, p.options()...)
	require.NoError(t, err)
	data, err := json.Marshal(book)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &back))
	require.Equal(t, *book, back)
	return back
}

func TestCodebookSurvivesJSON(t *testing.T) {
	require.Equal(t, math.Inf(1), fitThroughJSON(t, problem{x: []float64{-1e200, 1e200}, k: 1}).SSE)
	rapid.Check(t, func(t *rapid.T) { fitThroughJSON(t, drawProblem(t, 1, 30, 4, len(weightShapes))) })
}

func storedCodebook(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/codebook-v1.json")
	require.NoError(t, err)
	return data
}

func TestStoredCodebookOfVersion1(t *testing.T) {
	var book Codebook
	require.NoError(t, json.Unmarshal(storedCodebook(t), &book))
	require.Equal(t, Codebook{
		Levels: []float64{5, 19}, Thresholds: []float64{12}, Counts: []int64{4, 1},
		Min: []float64{2, 19}, Max: []float64{8, 19}, SSE: math.Inf(1), Skipped: 3, Objective: Median, Cost: 10,
	}, book)
}

func TestBadCodebooksAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"levels":"new"}`:                     "version 2",
		`{"levels":[1]}`:                                   `no "version"`,
		`{"version":1}`:                                    "no levels",
		`{"version":1,"levels":[1,2]}`:                     "0 thresholds",
		`{"version":1,"levels":[2,1],"thresholds":[1.5]}`:  "threshold 0",
		`{"version":1,"levels":[1],"counts":[1],"min":[]}`: "0 minima",
		`{"version":1,"levels":[1],"sse":"big"}`:           "not a codebook",
	} {
		require.ErrorContains(t, json.Unmarshal([]byte(text), new(Codebook)), want)
	}
}

func FuzzCodebook(f *testing.F) {
	f.Add(storedCodebook(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		var book Codebook
		if json.Unmarshal(data, &book) != nil || book.Levels == nil {
			return
		}
		codes, back := make([]uint16, len(book.Levels)), make([]float64, len(book.Levels))
		require.NoError(t, Encode(codes, book.Levels, &book))
		require.NoError(t, Decode(back, codes, &book))
		require.Equal(t, book.Levels, back)
	})
}

func TestEncodeFollowsThresholdsInEveryType(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 1, 400, 300, 2)
		book, err := Fit(p.x, p.k, p.options()...)
		require.NoError(t, err)
		x := []float32{
			float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), math.MaxFloat32, -math.MaxFloat32,
		}
		for _, threshold := range book.Thresholds {
			near := roundDown(threshold)
			x = append(x, near, math.Nextafter32(near, math.MaxFloat32), math.Nextafter32(near, -math.MaxFloat32))
		}
		want := make([]uint16, len(x))
		wide := make([]float64, len(x))
		codes := make([]uint16, len(x))
		for i, v := range x {
			want[i], wide[i] = uint16(codeOf(book, float64(v))), float64(v)
		}
		require.Zero(t, want[0])
		require.NoError(t, Encode(codes, x, book))
		require.Equal(t, want, codes)
		require.NoError(t, Encode(codes, wide, book))
		require.Equal(t, want, codes)
	})
}

func TestCodingHalves(t *testing.T) {
	book := &Codebook{Levels: []float64{-1e6, 0.1, 2}, Thresholds: []float64{-9, 1}}
	codes, back := make([]uint8, 3), make([]Float16, 3)
	require.NoError(t, Encode(codes, []Float16{0x3c00, 0x3c01, 0xfbff}, book))
	require.Equal(t, []uint8{1, 2, 0}, codes)
	require.NoError(t, Decode(back, codes, book))
	require.Equal(t, []Float16{0x2e66, 0x4000, 0xfc00}, back)
}

func TestCodingRefusals(t *testing.T) {
	x := sample(t, "even", 300)
	book, err := Fit(x, 257)
	require.NoError(t, err)
	require.ErrorIs(t, Encode(make([]uint8, 300), x, book), ErrLevels)
	require.ErrorContains(t, Encode(make([]uint16, 299), x, book), "length 299")
	require.ErrorContains(t, Decode(x[:2], []uint16{0, 257}, book), "index 1: code 257")
	require.ErrorContains(t, Encode(make([]uint16, 300), x, nil), "no levels")
	slices.Reverse(book.Thresholds)
	require.ErrorContains(t, Encode(make([]uint16, 300), x, book), "threshold 0")
}

func TestEveryHalfConvertsBothWays(t *testing.T) {
	for i := range 1 << 16 {
		bits := uint16(i)
		want, got := float16.Frombits(bits).Float32(), Float16(bits).Float32()
		if got != want && !math.IsNaN(float64(want)) {
			t.Fatalf("%04x is %v, not %v", bits, want, got)
		}
		for _, kind := range []column.Kind{column.Float16, column.BFloat16} {
			v, next := float64(kind.Widen(bits)), float64(kind.Widen(bits+1))
			if !column.Finite(next-v) || bits == math.MaxUint16 {
				continue
			}
			tie := (v + next) / 2
			if kind.Narrow(v) != bits || kind.Narrow(tie) != bits+bits%2 ||
				kind.Narrow(math.Nextafter(tie, v)) != bits || kind.Narrow(math.Nextafter(tie, next)) != bits+1 {
				t.Fatalf("values near %v round wrongly to kind %d", v, kind)
			}
		}
	}
}

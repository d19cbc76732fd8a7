package quant

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// storedClasses is the README's counties at k=3, as the first release saved them.
func storedClasses(t testing.TB) (*Classes, string) {
	data, err := os.ReadFile("testdata/codebook-v1-breaks.json")
	require.NoError(t, err)
	classes := new(Classes)
	require.NoError(t, json.Unmarshal(data, classes))
	return classes, string(data)
}

func TestClassesGoByTheBreaks(t *testing.T) {
	classes, _ := storedClasses(t)
	require.Equal(t, "rate", classes.Column)
	x := []float64{math.Inf(-1), 5, 5.1, 10, 10.5, math.Inf(1)}
	codes := make([]uint8, len(x))
	require.NoError(t, Encode(codes, x, classes.Classing()))
	for i, want := range []int{1, 1, 2, 2, 3, 3} {
		require.Equal(t, want, classes.Class(x[i]))
		require.EqualValues(t, want-1, codes[i])
	}
	require.Zero(t, classes.Class(math.NaN()))

	classes.Breaks = nil
	require.Equal(t, 1, classes.Class(5.1), "the threshold is 5.15")
}

func TestClassesAreWrittenBackWhole(t *testing.T) {
	classes, stored := storedClasses(t)
	written, err := json.Marshal(classes)
	require.NoError(t, err)
	require.JSONEq(t, stored, string(written))

	classes.Breaks, classes.Codebook.Skipped = nil, 7
	written, err = json.Marshal(classes)
	require.NoError(t, err)
	require.NotContains(t, string(written), "breaks")
	require.Contains(t, string(written), `"skipped":7`)
}

func TestBadBreaks(t *testing.T) {
	const book = `{"version": 1, "levels": [1, 5], "thresholds": [3], "breaks": BREAKS}`
	for breaks, want := range map[string]string{
		"[2, 3]": "one break fewer",
		"[5]":    "does not lie between",
		`"2"`:    "not a codebook",
	} {
		classes := Classes{Column: "kept"}
		require.ErrorContains(t, json.Unmarshal([]byte(strings.Replace(book, "BREAKS", breaks, 1)), &classes), want)
		require.Equal(t, Classes{Column: "kept"}, classes)
	}
}

func FuzzClasses(f *testing.F) {
	_, stored := storedClasses(f)
	f.Add([]byte(stored), 5.1)
	f.Fuzz(func(t *testing.T, data []byte, v float64) {
		var classes Classes
		if json.Unmarshal(data, &classes) != nil || len(classes.Codebook.Levels) == 0 || math.IsNaN(v) {
			return
		}
		code := make([]uint16, 1)
		require.NoError(t, Encode(code, []float64{v}, classes.Classing()))
		require.Equal(t, int(code[0])+1, classes.Class(v))
	})
}

// Levels that are input values are not rounded, so the errors must be the fit's own.
func TestDescribingTheFittedValuesGivesTheFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawExtreme(t, 2, 30, 6)
		book, err := Fit(p.x, p.k, p.options(WithObjective(objectives[1+p.k%2]))...)
		require.NoError(t, err)
		got, err := Describe(p.x, book, p.options()...)
		require.NoError(t, err)
		requireNear(t, book.Cost, got.Cost, 1e-12)
		requireNear(t, book.SSE, got.SSE, 1e-12)
		got.Cost, got.SSE = book.Cost, book.SSE
		require.Equal(t, book, got)
	})
}

func TestDescribingOtherValues(t *testing.T) {
	book := &Codebook{Levels: []float64{0, 10, 20}, Thresholds: []float64{2, 15}}
	x := []float32{-1, 3, float32(math.NaN()), 12}
	got, err := Describe(x, book, WithSkipNonFinite(), WithWeights([]float64{2, 1, 1, 0}))
	require.NoError(t, err)
	require.Equal(t, &Codebook{
		Levels: book.Levels, Thresholds: book.Thresholds, Counts: []int64{1, 2, 0},
		Min: []float64{-1, 3, 20}, Max: []float64{-1, 12, 20}, SSE: 51, Cost: 51, Skipped: 1,
	}, got)
	_, err = Describe(x, book)
	require.Equal(t, &InputError{2, ErrNotFinite}, err)
}

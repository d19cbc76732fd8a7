//go:build amd64 && !purego && unix

package kernels

import (
	"maps"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/guarded"
)

// faultingAssembly makes a call that touches forbidden memory, and returns the function
// of package asm that did so, or "" if it was Go code.
func faultingAssembly(t *testing.T, call func()) (name string) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		require.Implements(t, (*interface{ Addr() uintptr })(nil), recover(), "the call did not touch its input")
		if frame := regexp.MustCompile(`condense/asm\.(\w+)`).FindSubmatch(debug.Stack()); frame != nil {
			name = string(frame[1])
		}
	}()
	call()
	return ""
}

// assemblyCalls has a call for each function of package asm, on input that cannot be read.
func assemblyCalls(t *testing.T) map[string]func() {
	const n = 64
	x64, x32, rows := guarded.Forbidden[float64](t, n), guarded.Forbidden[float32](t, n), guarded.Forbidden[uint16](t, n)
	f64, f32, bytes, words := make([]float64, n), make([]float32, n), make([]uint8, n), make([]uint16, n)
	flags, grid, sums := make([]uint32, n/32), Grid{Scale: 1, Buckets: 4}, make([][2]float64, 5)
	var counter Counter
	counter.Reset(grid)
	coded := func(bits, block int) *Coded {
		c := &Coded{Codes: make([]byte, 2*n), Bits: bits, Words: make([]byte, n), Block: block, Levels: make([]float32, 1<<bits+8)}
		c.Prepare()
		return c
	}
	return map[string]func(){
		"Bounds":                 func() { Bounds(x64) },
		"PrefixSum":              func() { PrefixSum(f64, x64) },
		"WeightedPrefixSum":      func() { WeightedPrefixSum(f64, x64, x64) },
		"SuffixSum":              func() { SuffixSum(f64, x64) },
		"WeightedSuffixSum":      func() { WeightedSuffixSum(f64, x64, x64) },
		"MeanSteps":              func() { MeanSteps(f64, f64, x64, x64, x64, x64) },
		"BestSplit":              func() { BestSplit(x64, x64, x64, 0, 1) },
		"BestSplits":             func() { BestSplits(f64, make([]int32, n), x64, x64, x64, x64, x64) },
		"Assign32To8":            func() { Assign(bytes, x32, f32) },
		"Assign32To16":           func() { Assign(words, x32, f32) },
		"Assign64To8":            func() { Assign(bytes, x64, f64) },
		"Assign64To16":           func() { Assign(words, x64, f64) },
		"Count32":                func() { Count(&counter, flags, x32) },
		"Count64":                func() { Count(&counter, flags, x64) },
		"Histogram32":            func() { Histogram(sums, flags, x32, f64, grid) },
		"Histogram64":            func() { Histogram(sums, flags, x64, f64, grid) },
		"Select32":               func() { Select(flags, flags[:1], x32, grid) },
		"Select64":               func() { Select(flags, flags[:1], x64, grid) },
		"CheapestColumn":         func() { CheapestColumn(f32, 16, rows, nil) },
		"WeightedCheapestColumn": func() { CheapestColumn(f32, 16, rows, f32) },
		"ExpandCodesNarrow":      func() { ExpandCoded(x32, coded(3, 8), 0) },
		"ExpandCodesFour":        func() { ExpandCoded(x32, coded(4, 8), 0) },
		"ExpandCodesWide":        func() { ExpandCoded(x32, coded(5, 8), 0) },
		"DotCodesNarrow":         func() { DotCoded(x32, coded(3, 8), 0) },
		"DotCodesFour":           func() { DotCoded(x32, coded(4, 8), 0) },
		"DotCodesWide":           func() { DotCoded(x32, coded(5, 8), 0) },
		"DotNibbles":             func() { DotCoded(x32, coded(4, 32), 0) },
		"ExtremeBits":            func() { Extreme(x32) },
		"Normalize":              func() { Normalize(f32, words, x32, 1, 1, 0, 9) },
		"NearestLevels":          func() { NearestLevels(bytes, x32, nil, f32, 4, 1) },
		"WeightedNearestLevels":  func() { NearestLevels(bytes, x32, f32, f32, 4, 1) },
		"SquaredError":           func() { SquaredError(x32, x32) },
	}
}

// Equal bits hide which code ran, so each kernel is made to fault, and the stack tells.
func TestAssemblyRunsWhenChosen(t *testing.T) {
	calls := assemblyCalls(t)
	source, err := os.ReadFile("../asm/avx2_amd64.go")
	require.NoError(t, err)
	var declared []string
	for _, match := range regexp.MustCompile(`(?m)^func (\w+)`).FindAllSubmatch(source, -1) {
		declared = append(declared, string(match[1]))
	}
	require.ElementsMatch(t, declared, slices.Collect(maps.Keys(calls)))

	defer restore(t, Active())
	for _, backend := range []Backend{Generic, AVX2} {
		t.Run(string(backend), func(t *testing.T) {
			if err := Use(backend); err != nil {
				t.Skip(err)
			}
			for want, call := range calls {
				if backend == Generic {
					want = ""
				}
				require.Equal(t, want, faultingAssembly(t, call))
			}
		})
	}
}

// Package synth makes seeded samples for tests, benchmarks and demonstrations.
package synth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A shape draws value i of n, and may then put the values in order.
type shape struct {
	name  string
	draw  func(r *rand.Rand, i, n int) float64
	order func(r *rand.Rand, x []float64)
}

var shapes = []shape{
	{"normal", normal, nil},
	{"lognormal", func(r *rand.Rand, _, _ int) float64 { return math.Exp(r.NormFloat64()) }, nil},
	{"cauchy", func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() / r.NormFloat64() }, nil},
	{"offset", func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() + 1e9 }, nil},
	{"even", func(_ *rand.Rand, i, _ int) float64 { return float64(i) }, shuffle},
	{"periodic", periodic, shuffle},
	{"zeros", zeros, nil},
	{"few", func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(1000)) / 10 }, nil},
	{"sorted", normal, func(_ *rand.Rand, x []float64) { slices.Sort(x) }},
	{"reversed", normal, func(_ *rand.Rand, x []float64) { slices.Sort(x); slices.Reverse(x) }},
	{"uniform", func(r *rand.Rand, _, _ int) float64 { return r.Float64() }, nil},
	{"groups", func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() + float64(r.IntN(2))*1e9 }, nil},
	{"outlier", outlier, shuffle},
	{"octaves", func(r *rand.Rand, _, _ int) float64 { return math.Ldexp(1+r.Float64(), r.IntN(80)-40) }, nil},
	{"student", student, nil},
}

// Names lists the distributions that [Values] knows.
func Names() []string {
	names := make([]string, len(shapes))
	for i, s := range shapes {
		names[i] = s.name
	}
	return names
}

// Values returns n values of the named distribution, the same for the same seed.
func Values(name string, n int, seed uint64) ([]float64, error) {
	at := slices.Index(Names(), name)
	if at < 0 {
		return nil, fmt.Errorf("no distribution is called %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	s := shapes[at]
	r := rand.New(rand.NewPCG(seed, 0))
	x := make([]float64, n)
	for i := range x {
		x[i] = s.draw(r, i, n)
	}
	if s.order != nil {
		s.order(r, x)
	}
	return x, nil
}

func normal(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() }

// student is Student's t with four degrees of freedom, whose tails are like those of trained weights.
func student(r *rand.Rand, _, _ int) float64 {
	return r.NormFloat64() / math.Sqrt((r.ExpFloat64()+r.ExpFloat64())/2)
}

// periodic is 171 identical blocks of even values, each half as wide as its period.
func periodic(_ *rand.Rand, i, n int) float64 {
	const blocks = 171
	return float64(i%blocks) + float64(i/blocks)/float64(2*(n/blocks+1))
}

// zeros is nine tenths zeros, like pruned weights.
func zeros(r *rand.Rand, _, _ int) float64 {
	if r.IntN(10) > 0 {
		return 0
	}
	return r.NormFloat64()
}

func outlier(r *rand.Rand, i, _ int) float64 {
	if i == 0 {
		return -1e9
	}
	return r.NormFloat64()
}

func shuffle(r *rand.Rand, x []float64) {
	r.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
}

package quant

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
)

// Objective is what a fit minimises, exactly. Each term is times its weight.
type Objective int

const (
	// Mean, the default, is the squared error: k-means.
	Mean = Objective(dp.Mean)
	// Median is the absolute error: k-median. A level is its cluster's lower median.
	Median = Objective(dp.Median)
	// Stochastic is the variance of [EncodeStochastic]: (b−x)·(x−a) for a value x
	// between levels a and b. Levels are input values and include both ends.
	Stochastic = Objective(dp.Stochastic)
)

var objectiveNames = []string{"mean", "median", "stochastic"}

// WithObjective minimises something other than [Mean]. The others take weights, but
// no constraint and no other method.
func WithObjective(o Objective) Option { return Option{kind: optObjective, number: int64(o)} }

// String returns the objective's name in lower case.
func (o Objective) String() string {
	if o < Mean || o > Stochastic {
		return fmt.Sprintf("Objective(%d)", int(o))
	}
	return objectiveNames[o]
}

// MarshalText returns the objective's name.
func (o Objective) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an objective's name.
func (o *Objective) UnmarshalText(text []byte) error {
	at := slices.Index(objectiveNames, string(text))
	if at < 0 {
		return fmt.Errorf("objective %q is not one of %v", text, objectiveNames)
	}
	*o = Objective(at)
	return nil
}

func (o Objective) check(j *job.Job) error {
	switch {
	case o == Mean:
	case o < Mean || o > Stochastic:
		return fmt.Errorf("unknown %v", o)
	case j.Abs || j.Pin || j.Method != job.Pruned:
		return fmt.Errorf("the %v objective takes no level at zero, no symmetry and no other method", o)
	case o == Stochastic && j.K < 2:
		return fmt.Errorf("%w: stochastic levels include both ends, so k must be at least 2", ErrLevels)
	}
	return nil
}

// EncodeStochastic rounds each value to the level below or above it, at random,
// so that the expected level is the value. A value beyond the levels gets the
// nearest, and NaN gets code 0. The same seed gives the same codes everywhere, so
// each chunk of a larger input needs its own.
func EncodeStochastic[C Code, T Value](dst []C, x []T, book *Codebook, seed uint64) error {
	if err := checkEncoding(dst, len(x), book); err != nil {
		return err
	}
	var buf [codingBatch]float64
	c, levels, random := columnOf(x), book.Levels, rand.NewPCG(seed, 0)
	for lo := 0; lo < len(x); lo += codingBatch {
		values := c.Values(buf[:min(codingBatch, len(x)-lo)], lo)
		codes := dst[lo:][:len(values)]
		kernels.Assign(codes, values, levels[:len(levels)-1])
		for i, above := range codes {
			draw := float64(random.Uint64()>>11) * 0x1p-53
			if above > 0 && draw >= share(levels[above-1], values[i], levels[above]) {
				codes[i]--
			}
		}
	}
	return nil
}

// share returns how far v lies along the way from a to b.
func share(a, v, b float64) float64 {
	if b-a > 0x1p1023 {
		a, v, b = float64(a/2), float64(v/2), float64(b/2)
	}
	return (v - a) / (b - a)
}

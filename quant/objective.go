package quant

import (
	"fmt"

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
	if !o.isKnown() {
		return fmt.Sprintf("Objective(%d)", int(o))
	}
	return objectiveNames[o]
}

// MarshalText returns the objective's name.
func (o Objective) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an objective's name.
func (o *Objective) UnmarshalText(text []byte) error {
	parsed, err := ParseObjective(string(text))
	if err != nil {
		return err
	}
	*o = parsed
	return nil
}

// ParseObjective returns the objective that [Objective.String] gives that name.
// Its error lists the names.
func ParseObjective(name string) (Objective, error) {
	at, err := indexOfName("objective", name, objectiveNames)
	return Objective(at), err
}

func (o Objective) isKnown() bool { return o >= Mean && o <= Stochastic }

// check returns an error if the job's other settings do not go with o.
func (o Objective) check(j *job.Job) error {
	switch {
	case o == Mean:
	case !o.isKnown():
		return fmt.Errorf("unknown %v", o)
	case j.Abs || j.Pin || j.Method != job.Pruned:
		return fmt.Errorf("the %v objective takes no level at zero, no symmetry and no other method", o)
	case o == Stochastic && j.K < 2:
		return fmt.Errorf("%w: stochastic levels include both ends, so k must be at least 2", ErrLevels)
	}
	return nil
}

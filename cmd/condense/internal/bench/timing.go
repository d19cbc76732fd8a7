package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// fitTiming is a fit to time, and then its results. With rows, each result is the mean for one row.
type fitTiming struct {
	Distribution string `json:"distribution"`
	N            int    `json:"n"`
	K            int    `json:"k"`
	Type         string `json:"type"`
	Weighted     bool   `json:"weighted"`
	Threads      int    `json:"threads"`

	// Rows is the number of different inputs, of N values each; 0 is one.
	Rows int `json:"rows,omitempty"`
	// MinK, unless it is 0, lets BIC choose from MinK to K levels.
	MinK      int             `json:"min_k,omitempty"`
	Objective quant.Objective `json:"objective,omitempty"`
	// Kernels replaces the backend in use, unless it is empty.
	Kernels kernels.Backend `json:"kernels,omitempty"`

	Seconds float64 `json:"seconds"`
	// SortSeconds is for as many shuffled normal values, whatever the distribution.
	SortSeconds float64 `json:"sort_seconds"`
	ReadSeconds float64 `json:"read_seconds"`
	SSE         float64 `json:"sse"`
}

// levels writes k, or its range.
func (f fitTiming) levels() string {
	if f.MinK > 0 {
		return fmt.Sprintf("%d..%d", f.MinK, f.K)
	}
	return strconv.Itoa(f.K)
}

// variant lists how the fit differs from a plain one, with a comma before each item.
func (f fitTiming) variant() (text string) {
	if f.Weighted {
		text += ", weighted"
	}
	if f.Objective != quant.Mean {
		text += ", " + f.Objective.String()
	}
	if f.Kernels != "" {
		text += ", " + string(f.Kernels) + " kernels"
	}
	return text
}

// input names the values, and how they are fitted.
func (f fitTiming) input() string {
	if f.Rows > 1 {
		return fmt.Sprintf("%s rows, %s%s", show.Count(f.Rows), f.Distribution, f.variant())
	}
	return f.Distribution + f.variant()
}

func (f fitTiming) label() string {
	return fmt.Sprintf("%s, n=%s, k=%s", f.input(), show.Count(f.N), f.levels())
}

// layout is what decides a fit's baselines and weights.
type layout struct {
	rows, n  int
	weighted bool
}

// timeCases fills in the results of each case. Neighbours share their values and baselines where they can.
func timeCases[T float32 | float64](watch *stopwatch, cases []fitTiming) (err error) {
	var (
		shape        layout
		base         baselines
		distribution string
		x, weights   []T
	)
	for i := range cases {
		f := &cases[i]
		wanted := layout{max(f.Rows, 1), f.N, f.Weighted}
		if shape != wanted {
			shape, distribution = wanted, ""
			weights = weightsFor[T](shape)
			base, err = timeBaselines(watch, shape.rows, shape.n, weights)
			if err != nil {
				return err
			}
		}
		if distribution != f.Distribution {
			distribution = f.Distribution
			x, err = matrixOf[T](watch, distribution, shape.rows, shape.n)
			if err != nil {
				return err
			}
		}
		f.SortSeconds, f.ReadSeconds = base.sort, base.read
		f.Seconds, f.SSE, err = timeCase(watch, f, x, weights)
		if err != nil {
			return err
		}
	}
	return nil
}

// timeCase gives each row of x a plain fit, with no workspace of its own.
func timeCase[T float32 | float64](watch *stopwatch, f *fitTiming, x, weights []T) (seconds, sse float64, err error) {
	was := kernels.Active()
	defer func() { _ = kernels.Use(was) }() // it ran before
	if err := kernels.Use(cmp.Or(f.Kernels, was)); err != nil {
		return 0, 0, err
	}
	opts := make([]quant.Option, 0, 4) // with room for a row's weights
	opts = append(opts, quant.WithContext(watch.ctx), quant.WithThreads(f.Threads), quant.WithObjective(f.Objective))
	return timeRows(watch, f.label(), len(x)/f.N, func(row int) (*quant.Codebook, error) {
		lo, hi := row*f.N, (row+1)*f.N
		rowOpts := opts
		if f.Weighted {
			rowOpts = append(opts, quant.WithWeights(weights[lo:hi]))
		}
		if f.MinK > 0 {
			return quant.FitByBIC(x[lo:hi], f.MinK, f.K, rowOpts...)
		}
		return quant.Fit(x[lo:hi], f.K, rowOpts...)
	})
}

// timeRows times a fit of every row, and returns the mean time and squared error of one.
func timeRows(
	watch *stopwatch, label string, rows int, fit func(row int) (*quant.Codebook, error),
) (seconds, sse float64, err error) {
	seconds, err = watch.time(label, func() error {
		sse = 0
		for row := range rows {
			book, err := fit(row)
			if err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
			sse += book.SSE
		}
		return nil
	})
	return seconds / float64(rows), sse / float64(rows), err
}

// matrixOf draws each row as a sample of its own, so that each has the distribution's shape.
func matrixOf[T float32 | float64](watch *stopwatch, distribution string, rows, n int) ([]T, error) {
	var x []T
	for row := range rows {
		values, err := watch.sample(distribution, n, row)
		if err != nil {
			return nil, err
		}
		whole, isWide := any(values).([]T)
		if isWide && rows == 1 {
			return whole, nil
		}
		x = slices.Grow(x, rows*n-len(x))
		for _, v := range values {
			x = append(x, T(v))
		}
	}
	return x, nil
}

// weightsFor returns uniform weights above 0, or nil.
func weightsFor[T float32 | float64](shape layout) []T {
	if !shape.weighted {
		return nil
	}
	r := rand.New(rand.NewPCG(sampleSeed, 1))
	return filled(shape.rows*shape.n, func() T { return T(1 - r.Float64()) })
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/condense-go/condense/quant"
)

const (
	defaultLevels = 16
	// defaultSearchLevels bounds the search for the least k that meets a target.
	defaultSearchLevels = 256
)

// choiceFlags say what is minimised, and how k is chosen.
type choiceFlags struct {
	K          levelRange `short:"k" placeholder:"N" help:"The number of levels, 1 to 65536 (default: 16), or a range such as 1..9 to choose from by BIC."`
	MaxError   *float64   `placeholder:"E" help:"Take the least k, up to -k or 256, whose total error is at most this."`
	Explain    *share     `placeholder:"SHARE" help:"Take the least k, up to -k or 256, that explains this share of the variance, such as 95%."`
	Centre     string     `aliases:"center" default:"mean" enum:"mean,median" help:"mean (least squared error) or median (least absolute error)."`
	Stochastic bool       `help:"Find the levels for unbiased stochastic rounding."`
}

// levelRange is a flag such as 5 or 1..9. It is zero if it was not given.
type levelRange struct {
	least, most int
	isRange     bool
}

func (r *levelRange) UnmarshalText(text []byte) error {
	from, to, isRange := strings.Cut(string(text), "..")
	if !isRange {
		to = from
	}
	least, leastErr := strconv.Atoi(strings.TrimSpace(from))
	most, mostErr := strconv.Atoi(strings.TrimSpace(to))
	if leastErr != nil || mostErr != nil || least > most {
		return fmt.Errorf("%q is not a number of levels such as 5, or a range such as 1..9", text)
	}
	*r = levelRange{least, most, isRange}
	return cmp.Or(checkLevels(least), checkLevels(most))
}

func checkLevels(k int) error {
	if k < 1 || k > quant.MaxLevels {
		return fmt.Errorf("-k must be from 1 to %d, not %d", quant.MaxLevels, k)
	}
	return nil
}

// share is a flag such as 0.95 or 95%.
type share float64

func (s *share) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(string(text), "%")
	if percent {
		digits += "e-2"
	}
	value, err := strconv.ParseFloat(digits, 64)
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		return fmt.Errorf("%q is not a share from 0 to 1, such as 0.95 or 95%%", text)
	}
	*s = share(value)
	return nil
}

func (f *choiceFlags) objective() quant.Objective {
	switch {
	case f.Stochastic:
		return quant.Stochastic
	case f.Centre == "median":
		return quant.Median
	}
	return quant.Mean
}

func (f *choiceFlags) hasTarget() bool { return f.MaxError != nil || f.Explain != nil }

// isPlain reports whether the flags ask for k-means at one k.
func (f *choiceFlags) isPlain() bool {
	return !f.K.isRange && !f.hasTarget() && f.objective() == quant.Mean
}

func (f *choiceFlags) check() error {
	switch {
	case f.MaxError != nil && f.Explain != nil:
		return errors.New("give --max-error or --explain, not both")
	case f.MaxError != nil && (*f.MaxError < 0 || math.IsNaN(*f.MaxError)):
		return fmt.Errorf("--max-error must be 0 or more, not %v", *f.MaxError)
	case f.Stochastic && f.Centre == "median":
		return errors.New("give --stochastic or --centre median, not both")
	case f.Stochastic && f.K.most == 1:
		return errors.New("--stochastic needs a k of 2 or more, since both ends are levels")
	}
	return nil
}

// levels is the greatest k that may be chosen.
func (f *choiceFlags) levels() int {
	if f.hasTarget() {
		return cmp.Or(f.K.most, defaultSearchLevels)
	}
	return cmp.Or(f.K.most, defaultLevels)
}

// fit sets the result's codebook and, for a range of k, its curve. It calls release between fits.
func (f *choiceFlags) fit(x []float64, opts []quant.Option, release func(), r *fitResult) (err error) {
	opts = append(opts, quant.WithObjective(f.objective()))
	least, most := f.K.least, f.levels()
	switch {
	case f.MaxError != nil:
		r.chosen = "the fewest with an error of at most " + formatDigits(*f.MaxError, 12)
		r.book, err = quant.FitWithin(x, *f.MaxError, most, opts...)
	case f.Explain != nil:
		r.chosen = fmt.Sprintf("the fewest that explain %s%%", formatDigits(100*float64(*f.Explain), 12))
		r.book, err = quant.FitExplaining(x, float64(*f.Explain), most, opts...)
	case f.K.isRange:
		r.chosen = fmt.Sprintf("the best BIC from %d to %d", least, most)
		r.book, err = quant.FitByBIC(x, least, most, opts...)
	default:
		r.asked = most
		r.book, err = quant.Fit(x, most, opts...)
	}
	if f.hasTarget() && errors.Is(err, quant.ErrLevels) {
		return fmt.Errorf("%w; raise -k from %d, or ask for less", err, most)
	}
	if err != nil || !f.K.isRange {
		return err
	}
	if f.hasTarget() && len(r.book.Levels) < least {
		r.chosen += fmt.Sprintf(", from %d up", least)
		release()
		if r.book, err = quant.Fit(x, least, opts...); err != nil {
			return err
		}
	}
	release()
	r.curve, err = quant.Curve(x, least, most, opts...)
	return err
}

package fit

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

// choiceFlags say what is minimised, and how k is chosen.
type choiceFlags struct {
	K flags.KRange `short:"k" placeholder:"N" help:"The levels, 1 to 65536 (default: 16), or a range for BIC: 1..9."`

	MaxError *float64 `placeholder:"E" help:"Take the least k, up to -k or 256, whose total error is at most this."`
	Explain  *share   `placeholder:"SHARE" help:"Take the least k, up to -k or 256, that explains this, such as 95%."`

	Centre string `aliases:"center" default:"mean" enum:"mean,median" help:"mean, or median for absolute error."`

	Stochastic bool `help:"Find the levels for unbiased stochastic rounding."`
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
	return !f.K.IsRange && !f.hasTarget() && f.objective() == quant.Mean
}

func (f *choiceFlags) check() error {
	switch {
	case f.MaxError != nil && f.Explain != nil:
		return errors.New("give --max-error or --explain, not both")
	case f.MaxError != nil && (*f.MaxError < 0 || math.IsNaN(*f.MaxError)):
		return fmt.Errorf("--max-error must be 0 or more, not %v", *f.MaxError)
	case f.Stochastic && f.Centre == "median":
		return errors.New("give --stochastic or --centre median, not both")
	case f.Stochastic && f.K.Most == 1:
		return errors.New("--stochastic needs a k of 2 or more, since both ends are levels")
	}
	return nil
}

// describeChoice says how k was chosen, or returns "" if it was given.
func (f *choiceFlags) describeChoice(r *files.FitResult) (how string) {
	switch {
	case f.MaxError != nil:
		how = "the fewest with an error of at most " + show.Digits(*f.MaxError, 12)
	case f.Explain != nil:
		how = fmt.Sprintf("the fewest that explain %s%%", show.Digits(100*float64(*f.Explain), 12))
	case f.K.IsRange:
		how = fmt.Sprintf("the best BIC from %d to %d", f.K.Least, f.K.Most)
	}
	if r.RaisedToMinK {
		how += fmt.Sprintf(", from %d up", f.K.Least)
	}
	return how
}

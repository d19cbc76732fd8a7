package fit

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"

	"github.com/condense-go/condense/cmd/condense/internal/show"
)

// roundTicks marks an axis at no more than about count round numbers.
type roundTicks struct {
	count float64
	whole bool
}

// Ticks implements plot.Ticker.
func (t roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	step := roundStep((high - low) / (t.count + 1))
	if t.whole {
		step = max(step, 1)
	}
	for i := range int(t.count) + 2 {
		if v := (math.Ceil(low/step) + float64(i)) * step; v <= high {
			ticks = append(ticks, plot.Tick{Value: v, Label: formatToStep(v, step)})
		}
	}
	return ticks
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least v.
func roundStep(v float64) float64 {
	if v <= 0 || !isFinite(v) {
		return 1
	}
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

// formatToStep writes v with the digits that tell it from numbers a step away.
func formatToStep(v, step float64) string {
	if v == 0 {
		return "0"
	}
	switch size := math.Abs(v); {
	case step >= 1e9 && size >= 1e12:
		return fmt.Sprintf("%.6g", v)
	case step >= 1 && size >= 1e4 && size < 1e12:
		return show.Count(int64(math.Round(v)))
	}
	return show.Digits(v, int(min(max(math.Ceil(math.Log10(math.Abs(v)/step))+1, 1), 17)))
}

package quant

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// RoundBreaks returns, for each threshold, the roundest number that gives the fitted values the
// same codes, such as 10 between 8 and 19. They suit a legend, and [Classes.Breaks].
func (b *Codebook) RoundBreaks() []float64 {
	if b.checkWhole() != nil {
		return nil
	}
	breaks := make([]float64, len(b.Thresholds))
	for i := range breaks {
		low, high := b.Levels[i], b.Levels[i+1]
		if len(b.Min) > 0 {
			low, high = max(low, b.Max[i]), min(high, b.Min[i+1])
		}
		breaks[i] = roundest(low, high)
	}
	return breaks
}

// roundest returns the number that is at least low, is below high, and is a
// multiple of the greatest step out of …, 100, 50, 10, 5, 1, 0.5, …. Of several
// it takes the nearest to the middle. It returns low if there is none.
func roundest(low, high float64) float64 {
	if low <= 0 && 0 < high {
		return 0
	}
	// The middle is split in decimal, since powers of ten overflow and round.
	digits, power, _ := strings.Cut(strconv.FormatFloat(low/2+high/2, 'e', 16, 64), "e")
	mantissa, _ := strconv.ParseFloat(digits, 64)
	exponent, _ := strconv.Atoi(power)
	for decimals := -1; decimals < 16; decimals++ {
		for _, step := range []float64{5, 1} {
			steps := mantissa * math.Pow10(decimals) / step
			nearest := math.Round(steps)
			for _, multiple := range []float64{nearest, nearest + math.Copysign(1, steps-nearest)} {
				v, err := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", multiple*step, exponent-decimals), 64)
				if err == nil && low <= v && v < high {
					return v
				}
			}
		}
	}
	return low
}

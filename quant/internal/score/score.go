// Package score measures how well a codebook describes sorted points, for choosing the
// number of levels. Multiplying the points by a power of two changes no comparison.
package score

import (
	"math"

	"github.com/condense-go/condense/quant/internal/extended"
	"github.com/condense-go/condense/quant/internal/points"
)

// Size is the memory that [Data] keeps for a value, in bytes.
const Size = 16

// Rounding bounds the error of a share that is explained. It allows 512 roundings.
const Rounding = 0x1p-44

// Data is ascending points and their weights.
type Data struct {
	x, w     []float64
	halvings int // of the weights
	all      points.Spread
}

// Of returns the data of p, which has points.
func Of(p *points.Points) *Data {
	return &Data{x: p.X, w: p.W, halvings: p.Halvings, all: points.SpreadOf(p.X, p.W)}
}

// Explained returns 1 less the squared error about the levels over that about the
// mean. Equal values are explained wholly or not at all.
func (d *Data) Explained(levels, thresholds []float64) float64 {
	var sum extended.Sum
	code := 0
	for i, v := range d.x {
		for code < len(thresholds) && thresholds[code] < v {
			code++
		}
		apart := extended.Distance(levels[code], v)
		sum.Add(extended.Of(d.w[i]).Times(apart).Times(apart))
	}
	sse := sum.Total()
	switch {
	case sse.IsZero():
		return 1
	case d.all.Scatter.IsZero():
		return 0
	}
	share := 1 - sse.Over(d.all.Scatter).Float64()
	if math.Abs(share) < Rounding {
		return 0 // as the mean alone explains
	}
	return share
}

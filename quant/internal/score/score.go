// Package score measures how well a codebook describes sorted points, for choosing the
// number of levels. Multiplying the points by a power of two changes no comparison.
//
// A segment tree, built once, sums up the points, so that a score need not visit each of them.
package score

import (
	"context"
	"math"

	"github.com/condense-go/condense/quant/internal/extended"
	"github.com/condense-go/condense/quant/internal/points"
)

// Size is the memory that [Data] keeps for a value, in bytes: 16 for a point, and under 3 for the tree.
const Size = 19

// Rounding bounds the error of a share that is explained. It allows 512 roundings.
const Rounding = 0x1p-44

// Data is ascending points and their weights.
type Data struct {
	x, w     []float64
	halvings int // of the weights
	all      points.Spread
	count    extended.Float // of the values, by their weights
	share    points.Scaler  // brings the sum of the weights below 2

	// These have an entry for each node of the tree. The first BIC makes the rules.
	spreads []points.Spread
	rules   []rule
}

// Of returns the data of p, which has points. It fails only if ctx ends.
func Of(ctx context.Context, p *points.Points) (*Data, error) {
	d := &Data{x: p.X, w: p.W, halvings: p.Halvings}
	d.spreads = make([]points.Spread, d.root().nodes())
	if err := d.summarise(ctx, d.root()); err != nil {
		return nil, err
	}
	d.all = d.spreads[0]
	d.count = extended.Of(d.all.Weight).Scaled(d.halvings)
	d.share = points.By(d.halvings - d.countOctave())
	return d, nil
}

// Explained returns 1 less the squared error about the levels over that about the
// mean. Equal values are explained wholly or not at all.
func (d *Data) Explained(levels, thresholds []float64) float64 {
	var sum extended.Sum
	d.eachCluster(thresholds, func(c cluster) {
		bias := meanFrom(levels[c.code], c.Spread)
		sum.Add(c.Scatter)
		sum.Add(extended.Of(c.Weight).Times(bias).Times(bias))
	})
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

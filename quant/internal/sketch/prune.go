package sketch

import (
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/prune"
)

const (
	// While weights span at most wellScaledOctaves, a run across a gap of gapCap units
	// costs more than cappedCost, so wider gaps can be narrowed to that.
	wellScaledOctaves = 200
	gapCap            = 0x1p160
	cappedCost        = 0x1p110
	// Nearer to 0 than this, float64 has too few digits for a mean.
	leastClosed = 0x1p-960
)

// prunePieces proves which pieces hold no boundary and joins them. It also returns how
// far the best partition of the pieces can be from the optimum.
func prunePieces(j *job.Job, pieces []piece, weighted bool) ([]piece, float64, error) {
	if !slices.ContainsFunc(pieces, isOpen) {
		return pieces, 0, nil
	}
	var bounder prune.Bounder
	u := unitsFor(pieces, j.K)
	rounding := u.makeCells(&bounder.Cells, pieces, j.Pin, weighted)
	bounds, err := bounder.Bound(j.Ctx, j.K, 0, rounding)
	if err != nil || bounds.Upper > cappedCost {
		return pieces, math.Inf(1), err
	}
	// Cell 2i is piece i, and cell 2i+1 the gap after it. Dead pieces of one sign join across dead gaps.
	kept, joinable := pieces[:0], false
	for i, p := range pieces {
		dead := (!p.open || !bounds.Live[2*i]) && min(math.Abs(p.lo), math.Abs(p.hi)) >= leastClosed
		p.open = p.open && !dead
		if dead && joinable && (kept[len(kept)-1].hi < 0) == (p.lo < 0) {
			kept[len(kept)-1].join(p)
		} else {
			kept = append(kept, p)
		}
		joinable = dead && !bounds.Live[2*i+1]
	}
	return kept, math.Ldexp(bounds.Gap, 2*u.length+u.weight), nil
}

func isOpen(p piece) bool { return p.open }

// units are the exponents by which lengths and weights are scaled.
type units struct{ length, weight int }

// unitsFor leaves no open piece, and at most k−1 gaps, much wider than 1.
func unitsFor(pieces []piece, k int) units {
	var gaps points.Octaves
	widest := 0.0
	lightest := math.Inf(1)
	heaviest := 0.0
	for i, p := range pieces {
		if i > 0 {
			gaps.Add(p.mean.High - pieces[i-1].mean.High)
		}
		if p.open {
			widest = max(widest, p.hi-p.lo)
		}
		if p.weight > 0 {
			lightest, heaviest = min(lightest, p.weight), max(heaviest, p.weight)
		}
	}
	u := units{max(gaps.Largest(k), points.Exponent(widest)), points.Exponent(heaviest)}
	if u.weight-points.Exponent(lightest) > wellScaledOctaves {
		u.length = points.Exponent(pieces[len(pieces)-1].hi - pieces[0].lo)
	}
	return u
}

// makeCells makes two cells of each piece: its own, and the gap after it. A piece that
// is not open is a point at its mean. It returns the rounding error in the cells, by generous
// counts of the operations behind them: too many only leave a few more pieces open.
func (u units) makeCells(cells *prune.Cells, pieces []piece, pin, weighted bool) prune.Rounding {
	const weightRoundings, meanRoundings = 64, 8 // beside one for each piece or weighted value
	length, weight := points.By(-u.length), points.By(-u.weight)
	rounding := prune.Rounding{Relative: float64(len(pieces)+weightRoundings) * 0x1p-52}
	cells.Reset(2 * len(pieces))
	for i := range pieces {
		p := &pieces[i]
		w, end := weight.Of(p.weight), p.mean
		if pin && p.lo == 0 {
			w = points.PinWeight
		}
		if p.open {
			width := p.hi - p.lo
			above, below := (p.hi-p.mean.High)-p.mean.Low, (p.mean.High-p.lo)+p.mean.Low
			cells.Add(length.Of(width), w*max(above/width, 0), w*max(below/width, 0))
			roundings := float64(meanRoundings)
			if weighted {
				roundings += float64(p.count())
			}
			off := length.Of(math.SmallestNonzeroFloat64) + float64(length.Of(width)*roundings*0x1p-51)
			rounding.Shift += float64(w * off * off)
			end = points.DoubleDouble{High: p.hi}
		} else {
			cells.Add(0, w, 0)
		}
		next := end
		if i+1 < len(pieces) {
			next = pieces[i+1].mean
			if pieces[i+1].open {
				next = points.DoubleDouble{High: pieces[i+1].lo}
			}
		}
		gap := min(length.Gap(end.High, next.High), gapCap)
		if gap < gapCap {
			gap = max(gap+length.Of(next.Low-end.Low), 0)
		}
		cells.Add(gap, 0, 0)
	}
	return rounding
}

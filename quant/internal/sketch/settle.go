package sketch

import (
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/prune"
)

const (
	// While weights span at most tameOctaves, a run across a gap of gapCap units
	// costs more than cappedCost, so wider gaps can be narrowed to that.
	tameOctaves = 200
	gapCap      = 0x1p160
	cappedCost  = 0x1p110
	// Nearer to 0 than this, float64 has too few digits for a mean.
	leastSettled = 0x1p-960
)

// settle proves which pieces hold no boundary and joins them. It also returns how
// far the best partition of the pieces can be from the optimum.
func settle(j *job.Job, pieces []piece, weighted bool) ([]piece, float64, error) {
	if !slices.ContainsFunc(pieces, isOpen) {
		return pieces, 0, nil
	}
	var judge prune.Judge
	u := unitsFor(pieces, j.K)
	verdict, err := judge.Judge(j.Ctx, j.K, 0, u.lay(&judge.Cells, pieces, j.Pin, weighted))
	if err != nil || verdict.Reached > cappedCost {
		return pieces, math.Inf(1), err
	}
	kept, joinable := pieces[:0], false
	for i, p := range pieces {
		dead := (!p.open || !verdict.Live[2*i]) && min(math.Abs(p.lo), math.Abs(p.hi)) >= leastSettled
		p.open = p.open && !dead
		if dead && joinable && kept[len(kept)-1].hi < 0 == (p.lo < 0) {
			kept[len(kept)-1].join(p)
		} else {
			kept = append(kept, p)
		}
		joinable = dead && !verdict.Live[2*i+1]
	}
	return kept, math.Ldexp(verdict.Excess, 2*u.length+u.weight), nil
}

func isOpen(p piece) bool { return p.open }

// units are the exponents by which lengths and weights are scaled.
type units struct{ length, weight int }

// unitsFor leaves no open piece, and at most k−1 gaps, much wider than 1.
func unitsFor(pieces []piece, k int) units {
	var gaps points.Octaves
	widest, lightest, heaviest := 0.0, math.Inf(1), 0.0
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
	if u.weight-points.Exponent(lightest) > tameOctaves {
		u.length = points.Exponent(pieces[len(pieces)-1].hi - pieces[0].lo)
	}
	return u
}

// lay makes two cells of each piece: its own, and the gap after it. A piece that
// is not open is a point at its mean.
func (u units) lay(cells *prune.Cells, pieces []piece, pin, weighted bool) prune.Doubt {
	length, weight := points.By(-u.length), points.By(-u.weight)
	doubt := prune.Doubt{Relative: float64(len(pieces)+64) * 0x1p-52}
	cells.Reset(2 * len(pieces))
	for i := range pieces {
		p := &pieces[i]
		w, end := weight.Of(p.weight), p.mean
		if pin && p.lo == 0 {
			w = points.PinWeight
		}
		if width := p.hi - p.lo; p.open {
			above, below := (p.hi-p.mean.High)-p.mean.Low, (p.mean.High-p.lo)+p.mean.Low
			cells.Add(length.Of(width), w*max(above/width, 0), w*max(below/width, 0))
			roundings := 8.0
			if weighted {
				roundings += float64(p.count())
			}
			off := length.Of(math.SmallestNonzeroFloat64) + float64(length.Of(width)*roundings*0x1p-51)
			doubt.Shift, end = doubt.Shift+float64(w*off*off), points.Sum{High: p.hi}
		} else {
			cells.Add(0, w, 0)
		}
		next := end
		if i+1 < len(pieces) {
			if next = pieces[i+1].mean; pieces[i+1].open {
				next = points.Sum{High: pieces[i+1].lo}
			}
		}
		gap := min(length.Gap(end.High, next.High), gapCap)
		if gap < gapCap {
			gap = max(gap+length.Of(next.Low-end.Low), 0)
		}
		cells.Add(gap, 0, 0)
	}
	return doubt
}

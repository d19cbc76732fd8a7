package sketch

import (
	"math"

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

// pruner proves which pieces hold no boundary, and joins them.
type pruner struct {
	job      *job.Job
	weighted bool
	bounder  prune.Bounder

	// gap bounds how far the best partition of the pieces can be from the optimum.
	gap float64
	// atFloor is set if most of the gap allows for rounding, so that finer cells would prove no more.
	atFloor bool
	// penalty is where the last search ended, or 0.
	penalty float64
}

// prune goes from coarse to fine. The allowance for rounding grows with the number of cells in a
// round, so many rounds of few cells leave less open than one round of them all.
func (p *pruner) prune(pieces []piece) (_ []piece, err error) {
	// These are tuned. A round on groups leaves about half of them, and is repeated while it
	// removes 1/leastGain of the pieces.
	const groupsPerK2, leastGroups, leastSize, leastGain = 2, 256, 4, 8
	k := int64(p.job.K)
	groups := max(groupsPerK2*k*k, leastGroups)
	for before := math.MaxInt; len(pieces) <= before-before/leastGain; {
		size := int(int64(len(pieces)) / groups)
		if size < leastSize {
			break
		}
		before = len(pieces)
		pieces, err = p.round(pieces, size)
		if err != nil {
			return nil, err
		}
	}
	return p.round(pieces, 1)
}

// round takes up to size open pieces as one cell. It works in place.
func (p *pruner) round(pieces []piece, size int) ([]piece, error) {
	groups, starts := groupOpen(pieces, size)
	live, err := p.bound(groups)
	if live == nil {
		return pieces, err
	}
	// Cell 2i is group i, and cell 2i+1 the gap after it.
	isDead := func(i int) bool {
		g := &groups[i]
		return (!g.open || !live[2*i]) && min(math.Abs(g.lo), math.Abs(g.hi)) >= leastClosed
	}
	kept := pieces[:0]
	for lo := 0; lo < len(groups); {
		hi := lo + 1
		if !isDead(lo) {
			kept = append(kept, pieces[starts[lo]:starts[hi]]...)
			lo = hi
			continue
		}
		// Dead groups of one sign join across dead gaps.
		for hi < len(groups) && isDead(hi) && !live[2*hi-1] && sameSign(&groups[lo], &groups[hi]) {
			hi++
		}
		closed := joinAll(groups[lo:hi])
		closed.open = false
		kept = append(kept, closed)
		lo = hi
	}
	return kept, nil
}

// bound returns which cells of the pieces are live, or nil if their scale allows no proof.
func (p *pruner) bound(pieces []piece) ([]bool, error) {
	u := unitsFor(pieces, p.job.K)
	costUnit := 2*u.length + u.weight
	rounding := u.makeCells(&p.bounder.Cells, pieces, p.job.Pin, p.weighted)
	bounds, err := p.bounder.Bound(p.job.Ctx, p.job.K, math.Ldexp(p.penalty, -costUnit), rounding)
	if err != nil || bounds.Upper > cappedCost {
		return nil, err
	}
	gap := math.Ldexp(bounds.Gap, costUnit)
	if gap < p.gap {
		p.gap, p.atFloor = gap, bounds.Gap < 2*bounds.Margin
	}
	p.penalty = math.Ldexp(bounds.Penalty, costUnit)
	if math.IsInf(p.penalty, 0) {
		p.penalty = 0
	}
	return bounds.Live, nil
}

func hasWeight(p piece) bool { return p.weight > 0 }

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
	const weightRoundings, meanRoundings = 256, 64 // beside one for each piece or weighted value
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

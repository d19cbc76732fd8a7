// Package points turns values into distinct weighted points, partitions them at
// any scale that float64 can hold, and measures the result. Every front end ends here.
package points

import (
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/prefix"
	"github.com/condense-go/condense/quant/internal/prune"
	"github.com/condense-go/condense/quant/internal/sorter"
)

// Size is the most memory that a point takes from loading to solving, in bytes.
const Size = 48

// Points are positions with positive weights. A point may stand for a stretch of
// values that no boundary parts: it then lies at their mean.
type Points struct {
	X, W []float64
	// Offsets ascend, and hold the parts of means that X has no room for.
	Offsets []Offset
	// Inner is the squared error within the points.
	Inner float64
	// Hint is the penalty at which the optimum is expected; 0 is unknown.
	Hint float64
	// Skipped counts the values that were not finite.
	Skipped int64
	// Whole is set where it is known that no value was left out, for being skipped or of weight 0.
	Whole bool
	// Halvings is how often every weight was halved, to keep their sum finite.
	Halvings int

	wellScaled bool // gaps and weights span so few octaves that no cost underflows
	counted    bool // the weights are counts of values
	pin        int  // the point at 0 that holds its level there, or −1
	line       dp.Line
	reader     column.Reader
	sorter     sorter.Sorter
	prefix     prefix.Solver
	solver     prune.Solver
	table      dp.Table
	other      dp.Solver // for the objectives other than the mean
	shifts     []float64 // for those too: each point's offset, or empty if there are none
	result     Result
}

// Offset moves point At by at most half the way to the next float64.
type Offset struct {
	At int
	By float64
}

// Reset empties p.
func (p *Points) Reset() {
	p.X, p.W = p.X[:0], p.W[:0]
	p.Offsets = p.Offsets[:0]
	p.Inner, p.Hint = 0, 0
	p.Skipped, p.Halvings = 0, 0
	p.Whole, p.counted = false, false
}

// Afford returns an error if n points are too many to hold.
func Afford(j *job.Job, n int) error {
	if n >= math.MaxInt32 {
		return fmt.Errorf("%w: an exact answer needs %d values sorted, and the limit is 2³¹−2", job.ErrTooLarge, n)
	}
	return j.Afford(int64(n), Size, "values that must be sorted")
}

// Load makes points of all the values of c.
func (p *Points) Load(j *job.Job, c *column.Column) error {
	const batch = 1 << 14 // values between looks for cancellation
	p.Reset()
	if err := Afford(j, c.Len()); err != nil {
		return err
	}
	x := grow.To(&p.X, c.Len())
	w := grow.To(&p.W, c.Len())
	m := 0
	for lo := 0; lo < len(x); lo += batch {
		size := min(batch, len(x)-lo)
		values, err := p.reader.Batch(c, lo, lo+size)
		if err != nil {
			return err
		}
		stored, skipped, err := values.Load(j, x[m:][:size], w[m:][:size], lo)
		if err == nil {
			err = j.Ctx.Err()
		}
		if err != nil {
			return err
		}
		m += stored
		p.Skipped += int64(skipped)
	}
	p.X, p.W = x[:m], w[:0]
	p.Whole = m == len(x)
	if c.Weighted {
		p.W = w[:m]
	}
	return p.Order(j)
}

// Order sorts X and merges equal positions. An empty W weighs each 1.
func (p *Points) Order(j *job.Job) error {
	n := len(p.X)
	p.counted = len(p.W) == 0
	if p.counted {
		err := p.sorter.Sort(j.Ctx, j.Threads, sorter.Run{X: p.X}, sorter.Run{X: grow.To(&p.W, n)})
		p.countEqual()
		return err
	}
	if err := p.boundWeights(); err != nil {
		return err
	}
	spare := sorter.Run{X: grow.To(&p.line.Gap, n), W: grow.To(&p.line.Weight, n)}
	err := p.sorter.Sort(j.Ctx, j.Threads, sorter.Run{X: p.X, W: p.W}, spare)
	p.weighEqual()
	return err
}

// countEqual merges equal positions, and makes their number their weight.
func (p *Points) countEqual() {
	x, w := p.X, p.W[:len(p.X)]
	if len(x) == 0 {
		return
	}
	last, previous := 0, x[0]
	w[0] = 1
	for last+1 < len(x) && x[last+1] != previous { // nothing moves before the first tie
		last++
		w[last], previous = 1, x[last]
	}
	for _, v := range x[last+1:] {
		if v == previous {
			w[last]++
			continue
		}
		last++
		x[last] = v
		w[last] = 1
		previous = v
	}
	p.X, p.W = x[:last+1], w[:last+1]
}

// weighEqual merges equal positions, and adds up their weights with a compensated sum.
func (p *Points) weighEqual() {
	x := p.X
	w := p.W[:len(p.X)]
	m := 0
	for m+1 < len(x) && x[m] != x[m+1] { // nothing moves before the first tie
		m++
	}
	for i := m; i < len(x); m++ {
		v, sum := x[i], DoubleDouble{High: w[i]}
		for i++; i < len(x) && x[i] == v; i++ {
			sum = sum.Plus(w[i])
		}
		x[m], w[m] = v, sum.High+sum.Low
	}
	p.X, p.W = x[:m], w[:m]
}

// boundWeights scales the weights down if their sum would overflow.
func (p *Points) boundWeights() error {
	_, heaviest := kernels.Bounds(p.W)
	if heaviest < 0x1p990 { // there are fewer than 2³¹ weights
		return nil
	}
	total := 0.0
	for _, w := range p.W {
		total += w
	}
	if total < math.MaxFloat64/2 {
		return nil
	}
	p.Halvings = 32
	for i, w := range p.W {
		p.W[i] = w * 0x1p-32
		if p.W[i]*0x1p32 != w {
			return fmt.Errorf("%w: the weights overflow float64 when added, and %g is too small to scale them down",
				job.ErrTooLarge, w)
		}
	}
	return nil
}

// PlacePin returns the index of the point at 0, adding one of no weight if need be.
func (p *Points) PlacePin() int {
	at, found := slices.BinarySearch(p.X, 0)
	if !found {
		p.X, p.W = slices.Insert(p.X, at, 0), slices.Insert(p.W, at, 0)
		for i := range p.Offsets {
			if p.Offsets[i].At >= at {
				p.Offsets[i].At++
			}
		}
	}
	return at
}

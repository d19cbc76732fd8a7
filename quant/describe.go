package quant

import (
	"slices"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/extended"
)

// Describe returns a codebook with the levels, thresholds and objective of book, and the counts,
// bounds and errors that x has under them. It fits nothing. Of the options it takes
// [WithWeights], [WithSkipNonFinite] and [WithContext].
//
// A value beyond the ends of [Stochastic] levels costs its squared error.
func Describe[T Value](x []T, book *Codebook, opts ...Option) (*Codebook, error) {
	if err := book.checkCoding(); err != nil {
		return nil, err
	}
	c := columnOf(x)
	r, err := newRequestFor(&c, opts)
	if err != nil {
		return nil, err
	}
	d := description{book: book, tallies: make([]census.Tally, len(book.Levels))}
	var buf [codingBatch]float64
	var codes [codingBatch]uint16
	for lo := 0; lo < len(x); lo += codingBatch {
		if err := r.Ctx.Err(); err != nil {
			return nil, err
		}
		values := c.Values(buf[:min(codingBatch, len(x)-lo)], lo)
		kernels.Assign(codes[:len(values)], values, book.Thresholds)
		for i, v := range values {
			weight := c.Weight(lo + i)
			if err := column.Check(&r.Job, lo+i, v, weight); err != nil {
				return nil, exported(err)
			}
			d.add(v, weight, int(codes[i]))
		}
	}
	described := &Codebook{
		Levels: slices.Clone(book.Levels), Thresholds: slices.Clone(book.Thresholds), Objective: book.Objective,
		SSE: d.sse.Total().Cost(), Cost: d.cost.Total().Cost(), Skipped: d.skipped,
	}
	described.count(d.tallies)
	return described, nil
}

// description gathers what [Describe] reports.
type description struct {
	book      *Codebook
	tallies   []census.Tally
	sse, cost extended.Sum
	skipped   int64
}

func (d *description) add(v, weight float64, code int) {
	if !column.Finite(v) {
		d.skipped++
		return
	}
	d.tallies[code].Add(census.Tally{Count: 1, Min: v, Max: v})
	levels := d.book.Levels
	distance := extended.Distance(v, levels[code])
	absolute := extended.Of(weight).Times(distance)
	d.sse.Add(absolute.Times(distance))

	other := code + 1 // the level on the value's other side
	if v < levels[code] {
		other = code - 1
	}
	switch {
	case d.book.Objective == Median:
		d.cost.Add(absolute)
	case d.book.Objective == Stochastic && other >= 0 && other < len(levels):
		d.cost.Add(absolute.Times(extended.Distance(v, levels[other])))
	default:
		d.cost.Add(absolute.Times(distance))
	}
}

package sketch

import (
	"fmt"
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
)

// MaxWeight keeps the sum of any number of weights finite.
const MaxWeight = 1e280

// fingerprint identifies a set of weighted values, whatever their order.
type fingerprint struct{ count, skipped, hash uint64 }

func (p fingerprint) plus(q fingerprint) fingerprint {
	return fingerprint{p.count + q.count, p.skipped + q.skipped, p.hash + q.hash}
}

// mix is SplitMix64's finaliser, as in [kernels.Fingerprint]. It is one-to-one, so any single change shows.
func mix(v uint64) uint64 {
	v += 0x9e3779b97f4a7c15
	v = (v ^ v>>30) * 0xbf58476d1ce4e5b9
	v = (v ^ v>>27) * 0x94d049bb133111eb
	return v ^ v>>31
}

// check returns the fingerprint of the values of c from lo up to hi, or what is wrong with them.
func (b *buffers) check(j *job.Job, c *column.Column, lo, hi int) (fingerprint, error) {
	var all fingerprint
	for ; lo < hi; lo += batch {
		if err := j.Ctx.Err(); err != nil {
			return fingerprint{}, err
		}
		values, weights := b.read(c, lo, hi)
		if weights == nil {
			hash, finite := kernels.Fingerprint(values)
			if finite {
				all = all.plus(fingerprint{count: uint64(len(values)), hash: hash})
				continue
			}
		}
		part, err := checkEach(j, values, weights, lo)
		if err != nil {
			return fingerprint{}, err
		}
		all = all.plus(part)
	}
	return all, nil
}

// checkEach is check for one batch, which starts at index first.
func checkEach(j *job.Job, values, weights []float64, first int) (fingerprint, error) {
	var skipped, hash uint64
	for i, v := range values {
		w, salt := 1.0, uint64(0)
		if weights != nil {
			w, salt = weights[i], mix(math.Float64bits(weights[i]+0))
		}
		if column.Finite(v) && w >= 0 && w <= MaxWeight {
			hash += mix(math.Float64bits(v+0) ^ salt)
			continue
		}
		if err := column.Check(j, first+i, v, w); err != nil {
			return fingerprint{}, err
		}
		if w > MaxWeight {
			tooHeavy := fmt.Errorf("%w: a sketch takes weights up to %g", job.ErrTooLarge, MaxWeight)
			return fingerprint{}, job.BadInput{Index: first + i, Err: tooHeavy}
		}
		skipped++
	}
	return fingerprint{uint64(len(values)) - skipped, skipped, hash}, nil
}

package quant

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/sequence"
)

// Channels is a clustering that several channels of weights share.
type Channels struct {
	// Codebook describes the clusters under each value's total weight. Its levels are their means, and
	// its SSE is about those. A threshold is their midpoint, unless that would part a cluster.
	Codebook Codebook
	// Means[c][i] is the mean of cluster i under channel c, or NaN if it has no weight there.
	Means [][]float64
	// SSE is what was minimised: the sum over the channels of the squared error about their own means.
	SSE float64
}

// FitChannels finds the k clusters of x that suit several channels of weights at once, as R's
// MultiChannel.WUC does. weights[c][i] is the weight of x[i] in channel c. Each channel has its own mean
// in each cluster, which is a run of the sorted values. Equal values share a cluster.
// An [InputError] has the index in x.
//
// It takes [WithSkipNonFinite], [WithContext] and [WithMemoryLimit], and runs on one thread, in
// O(k·channels·n log n) time at worst. k·n may be up to 2³⁰.
func FitChannels[T Value](x []T, weights [][]float64, k int, opts ...Option) (*Channels, error) {
	r, err := newPlainRequest(k, opts, "a fit of channels")
	switch {
	case err != nil:
		return nil, err
	case r.weights.Weighted || len(weights) == 0:
		return nil, errors.New("a fit of channels takes one list of weights or more, and not as an option")
	}
	c := columnOf(x)
	totals, err := totalWeights(&r.Job, &c, weights)
	if err != nil {
		return nil, exported(err)
	}
	sorted := sortedPoints(&c, weights)
	scaled := sequence.Points{X: slices.Clone(sorted.X)}
	for _, w := range sorted.W {
		scaled.W = append(scaled.W, slices.Clone(w))
	}
	ends, err := scaled.Cluster(&r.Job)
	if err != nil {
		return nil, err
	}
	result, levels, err := r.describeChannels(sorted, ends)
	if err != nil {
		return nil, err
	}
	book, err := Describe(x, levels, append(slices.Clone(opts), WithWeights(totals))...)
	if err != nil {
		return nil, err
	}
	result.Codebook = *book
	return result, nil
}

// totalWeights checks the values and their weights, and sums those of each.
func totalWeights(j *job.Job, c *column.Column, weights [][]float64) ([]float64, error) {
	for channel, w := range weights {
		if len(w) != c.Len() {
			return nil, fmt.Errorf("%d weights in channel %d for %d values: each value needs one",
				len(w), channel, c.Len())
		}
	}
	totals := make([]float64, c.Len())
	for i := range totals {
		for _, w := range weights {
			if err := column.Check(j, i, c.Value(i), w[i]); err != nil {
				return nil, err
			}
			totals[i] += w[i]
		}
	}
	return totals, nil
}

func sortedPoints(c *column.Column, weights [][]float64) sequence.Points {
	type place struct {
		value float64
		index int
	}
	order := make([]place, 0, c.Len())
	for i := range c.Len() {
		if v := c.Value(i); column.Finite(v) {
			order = append(order, place{v + 0, i})
		}
	}
	slices.SortFunc(order, func(a, b place) int { return cmp.Compare(a.value, b.value) })
	sorted := sequence.Points{W: make([][]float64, len(weights))}
	own := make([]float64, len(weights))
	for _, p := range order {
		for channel, w := range weights {
			own[channel] = w[p.index]
		}
		sorted.Append(p.value, own)
	}
	return sorted
}

// describeChannels returns each channel's means and error, and the levels under the total weights.
func (r *request) describeChannels(sorted sequence.Points, ends []int) (*Channels, *Codebook, error) {
	result, pooled := &Channels{Means: make([][]float64, len(sorted.W))}, new(points.Result)
	start := 0
	for _, end := range ends {
		x, totals := sorted.X[start:end], make([]float64, end-start)
		meanUnder := func(w []float64) (*Codebook, error) {
			return r.meanOf(&column.Column{F64: x, Weights: column.Weights{Weighted: true, W64: w}})
		}
		for channel, w := range sorted.W {
			own, err := meanUnder(w[start:end])
			if err != nil {
				return nil, nil, err
			}
			mean := math.NaN()
			if own != nil {
				mean = own.Levels[0]
				result.SSE += own.SSE
			}
			result.Means[channel] = append(result.Means[channel], mean)
			for i := range totals {
				totals[i] += w[start+i]
			}
		}
		all, err := meanUnder(totals)
		if err != nil {
			return nil, nil, err
		}
		pooled.Clusters = append(pooled.Clusters, points.Cluster{Level: all.Levels[0], Min: x[0], Max: x[len(x)-1]})
		start = end
	}
	levels := new(Codebook)
	levels.setLevels(pooled, false)
	return result, levels, nil
}

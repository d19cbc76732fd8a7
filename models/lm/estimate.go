package lm

import (
	"context"
	"math"
	"strconv"
	"strings"
)

// discounts holds what is taken from a count of 0, 1, 2, and 3 or more.
type discounts [4]float64

// fallbackDiscounts are those of KenLM's --discount_fallback.
var fallbackDiscounts = discounts{0, 0.5, 1, 1.5}

func (d *discounts) of(count uint32) float64 { return d[min(count, 3)] }

// estimateDiscounts is equation 26 of Chen and Goodman (1998). It needs n-grams seen once, twice and three times.
func estimateDiscounts(counts []uint32) (d discounts, ok bool) {
	var having [6]float64
	for _, count := range counts {
		having[min(count, 5)]++
	}
	y := having[1] / (having[1] + 2*having[2])
	for count := 1; count <= 3; count++ {
		d[count] = float64(count) - float64(count+1)*y*having[count+1]/having[count]
		if having[count] == 0 || !(d[count] > 0) {
			return fallbackDiscounts, false
		}
	}
	return d, true
}

// estimate gives each n-gram its probability and backoff by interpolated modified Kneser–Ney, in time linear in
// their number:
//
//	p(w | context) = (count − discount) / total + γ(context) · p(w | shorter context)
//
// γ, the backoff, is the share of the total that the discounts and the pruned n-grams gave up.
// Below the unigrams, every word but <s> is equally likely.
func (t *trie) estimate(ctx context.Context, s Settings) error {
	var undefined []string
	for n := 1; n <= len(t.orders); n++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.progressf("estimating order %d", n)
		counts := t.adjustedCounts(n)
		d, ok := estimateDiscounts(counts)
		if !ok && len(counts) > 0 {
			undefined = append(undefined, strconv.Itoa(n))
		}
		t.interpolate(n, counts, &d, s.threshold(n))
		t.releaseMemory()
	}
	for _, g := range t.orders {
		if err := ctx.Err(); err != nil {
			return err
		}
		takeLogs(g.probabilities)
		takeLogs(g.backoffs)
	}
	t.orders[0].probabilities[startNumber] = neverLog
	if undefined != nil {
		s.notef("the text is too small or too regular to estimate the discounts of order %s, "+
			"so they are 0.5, 1 and 1.5", strings.Join(undefined, ", "))
	}
	return nil
}

// adjustedCounts returns for each n-gram the number of distinct words that precede it. At the top order, and where
// it starts with <s> so that none does, that is its own count.
func (t *trie) adjustedCounts(n int) []uint32 {
	counts := make([]uint32, t.orders[n-1].len)
	if n < len(t.orders) {
		for _, longer := range t.orders[n].all() {
			counts[longer.suffix]++
		}
	}
	for i, g := range t.orders[n-1].all() {
		if counts[i] == 0 {
			counts[i] = g.count
		}
	}
	return counts
}

// interpolate sets the probabilities of order n, and the backoffs of the order below, not yet as logarithms.
func (t *trie) interpolate(n int, counts []uint32, d *discounts, threshold int) {
	shorter := new(grams) // for unigrams, the one empty context
	contexts := 1
	if n > 1 {
		shorter = t.orders[n-2]
		contexts = shorter.len
	}
	sums := make([]struct{ total, given float64 }, contexts)
	order, kept := t.orders[n-1], 0
	for i, g := range order.all() {
		sum := &sums[g.context]
		sum.total += float64(counts[i])
		if t.isPruned(n, g, threshold) {
			sum.given += float64(counts[i])
		} else {
			sum.given += d.of(counts[i])
			kept++
		}
	}
	if n == 1 {
		shorter.probabilities = []float32{1 / float32(kept-1)}
	}
	order.probabilities = make([]float32, order.len)
	for i, g := range order.all() {
		sum := sums[g.context]
		own := float64(counts[i]) - d.of(counts[i])
		order.probabilities[i] = float32((own + sum.given*float64(shorter.probabilities[g.suffix])) / sum.total)
	}
	shorter.backoffs = make([]float32, contexts)
	for i, sum := range sums {
		shorter.backoffs[i] = 1
		if sum.total > 0 {
			shorter.backoffs[i] = float32(sum.given / sum.total)
		}
	}
}

func takeLogs(shares []float32) {
	for i, share := range shares {
		shares[i] = float32(min(max(math.Log10(float64(share)), neverLog), 0))
	}
}

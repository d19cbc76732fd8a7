package lm_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/lm"
)

// plainKneserNey follows Chen and Goodman's formulas on strings, and shares no step with the trainer.
type plainKneserNey struct {
	words []string
	// counts[n] holds the adjusted counts of the n-grams, and discounts[n] those of 0, 1, 2 and 3 or more.
	counts    []map[string]int
	discounts [][4]float64
}

func countGrams(text string, n int) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		words := strings.Fields("<s> " + line + " </s>")
		for end := max(n, 2); end <= len(words); end++ {
			counts[strings.Join(words[end-n:end], " ")]++
		}
	}
	return counts
}

func newPlainKneserNey(text string, order int) plainKneserNey {
	k := plainKneserNey{counts: make([]map[string]int, order+1), discounts: make([][4]float64, order+1)}
	k.words = append(slices.Sorted(maps.Keys(countGrams(text, 1))), "<unk>")
	for n := 1; n <= order; n++ {
		k.counts[n] = countGrams(text, n)
		if n < order {
			maps.DeleteFunc(k.counts[n], func(gram string, _ int) bool { return !strings.HasPrefix(gram, "<s> ") })
			for longer := range countGrams(text, n+1) {
				_, suffix, _ := strings.Cut(longer, " ")
				k.counts[n][suffix]++
			}
		}
		k.discounts[n] = plainDiscounts(k.counts[n])
	}
	return k
}

func plainDiscounts(counts map[string]int) [4]float64 {
	n := map[int]float64{}
	for _, count := range counts {
		n[count]++
	}
	y := n[1] / (n[1] + 2*n[2])
	d := [4]float64{0, 1 - 2*y*n[2]/n[1], 2 - 3*y*n[3]/n[2], 3 - 4*y*n[4]/n[3]}
	if d[1] > 0 && d[2] > 0 && d[3] > 0 {
		return d
	}
	return [4]float64{0, 0.5, 1, 1.5}
}

// distribution returns the probability of each word after a context.
func (k plainKneserNey) distribution(context []string) []float64 {
	shares := slices.Repeat([]float64{1 / float64(len(k.words))}, len(k.words))
	if len(context) > 0 {
		shares = k.distribution(context[1:])
	}
	n := len(context) + 1
	own := make([]float64, len(k.words))
	var total, given float64
	for i, word := range k.words {
		count := k.counts[n][strings.Join(append(slices.Clone(context), word), " ")]
		own[i] = float64(count) - k.discounts[n][min(count, 3)]
		total += float64(count)
		given += k.discounts[n][min(count, 3)]
	}
	for i := 0; i < len(shares) && total > 0; i++ {
		shares[i] = (own[i] + given*shares[i]) / total
	}
	return shares
}

// contexts lists what precedes each word of a text, cut to an order.
func contexts(text string, order int) (all [][]string) {
	for line := range strings.Lines(text) {
		words := strings.Fields("<s> " + line)
		for end := 1; end <= len(words); end++ {
			all = append(all, slices.Clip(words[max(end-order+1, 0):end]))
		}
	}
	return all
}

func TestAgreesWithThePlainFormulas(t *testing.T) {
	for order := 1; order <= lm.MaxOrder; order++ {
		for _, sentences := range []int{1, 7, 600} { // the last has several batches, and discounts of its own
			text := randomText(uint64(order), sentences, 30)
			model, plain := train(t, lm.Settings{Order: order, Dense: true}, text), newPlainKneserNey(text, order)
			require.ElementsMatch(t, append(plain.words, "<s>"), vocabulary(model))
			for _, context := range contexts(randomText(uint64(order), 5, 30)+randomText(99, 5, 30), order) {
				for i, want := range plain.distribution(context) {
					got := score(model, append(context, plain.words[i])...)
					if math.Abs(got-math.Log10(want)) > 1e-5 {
						t.Fatalf("order %d, %d sentences: %s after %v has %g, not %g",
							order, sentences, plain.words[i], context, got, math.Log10(want))
					}
				}
			}
		}
	}
}

func totalAfter(model *lm.Model, context []string) (total float64) {
	for _, word := range vocabulary(model) {
		if word != "<s>" {
			total += math.Pow(10, score(model, append(context, word)...))
		}
	}
	return total
}

func TestEachContextSumsToOne(t *testing.T) {
	text := randomText(1, 300, 60)
	for order := 1; order <= lm.MaxOrder; order++ {
		for _, prune := range [][]int{nil, {0, 0, 1}, {0, 1, 2}, {3}, {0, 10_000}, {10_000}} {
			model := train(t, lm.Settings{Order: order, Dense: true, Prune: prune[:min(order, len(prune))]}, text)
			for _, context := range contexts(randomText(1, 4, 60)+randomText(2, 3, 90), order) {
				require.InDelta(t, 1, totalAfter(model, context), 1e-5, "order %d, prune %v, %v", order, prune, context)
			}
		}
	}
}

func TestPruningDropsTheRareGrams(t *testing.T) {
	text := randomText(3, 200, 60)
	for _, prune := range [][]int{{0, 0, 0, 0}, {0, 0, 1, 1}, {1, 2, 2, 5}} {
		want := []int{2, 0, 0, 0} // <s> and <unk>
		for i, threshold := range prune {
			for _, count := range countGrams(text, i+1) {
				if count > threshold {
					want[i]++
				}
			}
		}
		require.Equal(t, want, train(t, lm.Settings{Order: 4, Prune: prune}, text).Counts())
	}
}

func TestATinyTextTrainsWithANote(t *testing.T) {
	var notes []string
	s := lm.Settings{Note: func(note string) { notes = append(notes, note) }}
	train(t, s, randomText(1, 2000, 20_000))
	require.Empty(t, notes)
	require.Equal(t, []int{4, 2, 1}, train(t, s, "a\n").Counts())
	require.Len(t, notes, 1)
	require.Contains(t, notes[0], "discounts of order 1, 2, 3")
}

func TestRenormalizingDividesByEachTotal(t *testing.T) {
	text, unseen := randomText(1, 300, 40), randomText(2, 15, 50)
	models := map[string]*lm.Model{"without suffixes": train(t, lm.Settings{Bits: 1}, arpaWithoutSuffix)}
	for _, order := range []int{1, 2, 3, 5} {
		models[fmt.Sprint("order ", order)] = train(t, lm.Settings{Order: order, Bits: 2}, text)
	}
	unseen += "a b c\nc a b a\n"
	for name, model := range models {
		p, excess := evaluate(t, model.Verbatim(), unseen), 0.0
		for _, context := range contexts(unseen, model.Order()) {
			excess += math.Log10(totalAfter(model, context))
		}
		require.InEpsilon(t, p.Perplexity*math.Pow(10, excess/float64(p.Tokens)), p.Renormalized, 1e-9, name)
	}
	require.Zero(t, evaluate(t, train(t, lm.Settings{Dense: true}, text), unseen).Renormalized)
}

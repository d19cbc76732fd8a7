package grammar

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/models/corpus"
)

// bracketCost is the chance that a bracket needs to be worth its place. It was tuned for F1 on CRAFT's dev trees.
const bracketCost = 0.4

// decoder chooses the tree whose brackets have the greatest sum of chances, less a cost for each.
type decoder struct {
	latent
	// chances holds those of one span's brackets.
	chances []float64
	// For each span: its best symbol or none, the gain of its best subtree, and the width of that one's left part.
	chosen []int32
	gains  []float64
	splits []int32
}

// normalize turns the marginals into chances. Spectral ones can be negative, and their magnitudes are what counts.
// Where they say nothing, those of the plain PCFG stand in.
func (d *decoder) normalize() {
	total := 0.0
	for i, it := range d.items {
		d.marginals[i] = math.Abs(d.marginals[i])
		if it.width == 1 {
			total += d.marginals[i] / float64(d.length) // the preterminals of each word have a chance of 1
		}
	}
	for i, it := range d.items {
		d.marginals[i] /= total
		if !(d.marginals[i] <= math.MaxFloat32) {
			d.marginals[i] = it.posterior
		}
	}
}

// decode returns the phrases under the top.
func (d *decoder) decode(leaves []corpus.Phrase) []corpus.Phrase {
	d.normalize()
	grow.Zeroed(&d.chances, d.bracketCount)
	grow.To(&d.chosen, len(d.newest))
	grow.To(&d.gains, len(d.newest))
	grow.To(&d.splits, len(d.newest))
	for width := 1; width <= d.length; width++ {
		for start := range d.length - width + 1 {
			span := d.span(start, width)
			d.gains[span] = d.chooseSymbol(span, width == d.length) + d.chooseSplit(start, width)
		}
	}
	return d.appendPhrases(nil, leaves, 0)
}

// chooseSymbol returns the gain of a span's best symbol. Unless the span needs one, that is at least 0.
func (d *decoder) chooseSymbol(span int, needed bool) (best float64) {
	d.chosen[span] = none
	for i := d.newest[span]; i != none; i = d.items[i].older {
		for _, bracket := range d.brackets[d.items[i].symbol] {
			d.chances[bracket] += d.marginals[i]
		}
	}
	for i := d.newest[span]; i != none; i = d.items[i].older {
		gain := 0.0
		for _, bracket := range d.brackets[d.items[i].symbol] {
			gain += d.chances[bracket] - bracketCost
		}
		if gain > best || needed && d.chosen[span] == none {
			best = gain
			d.chosen[span] = d.items[i].symbol
		}
	}
	if d.newest[span] != none {
		clear(d.chances)
	}
	return best
}

func (d *decoder) chooseSplit(start, width int) (best float64) {
	span := d.span(start, width)
	d.splits[span] = 1
	for split := 1; split < width; split++ {
		if gain := d.gains[d.span(start, split)] + d.gains[d.span(start+split, width-split)]; gain > best {
			best = gain
			d.splits[span] = int32(split)
		}
	}
	return best
}

// appendPhrases appends what covers some leaves, the first of which is the word start.
func (d *decoder) appendPhrases(phrases, leaves []corpus.Phrase, start int) []corpus.Phrase {
	span, first := d.span(start, len(leaves)), len(phrases)
	if len(leaves) == 1 {
		phrases = append(phrases, leaves[0])
	} else {
		split := int(d.splits[span])
		phrases = d.appendPhrases(phrases, leaves[:split], start)
		phrases = d.appendPhrases(phrases, leaves[split:], start+split)
	}
	if d.chosen[span] == none {
		return phrases
	}
	return append(phrases[:first], wrap(phrases[first:], d.phrases(d.chosen[span]))...)
}

// wrap puts phrases inside a chain of labels.
func wrap(phrases []corpus.Phrase, labels []string) []corpus.Phrase {
	for _, label := range slices.Backward(labels) {
		phrases = []corpus.Phrase{{Label: label, Children: slices.Clone(phrases)}}
	}
	return phrases
}

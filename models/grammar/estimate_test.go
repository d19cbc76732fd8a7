package grammar

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
)

// knownRule is a rule of a latent grammar with two states. One without a right child emits the word left.
type knownRule struct {
	left, right string
	// chance is that of the rule in each state, and handsOn that a child gets its parent's state.
	chance  [2]float64
	handsOn float64
}

var (
	known = map[string][]knownRule{
		"S": {
			{"N", "V", [2]float64{0.75, 0.55}, 0.95},
			{"N", "S", [2]float64{0.25, 0.05}, 0.1},
			{"S", "V", [2]float64{0, 0.4}, 0.9},
		},
		"N": {{"cat", "", [2]float64{0.9, 0.1}, 0}, {"cats", "", [2]float64{0.1, 0.9}, 0}},
		"V": {{"runs", "", [2]float64{0.95, 0.2}, 0}, {"run", "", [2]float64{0.05, 0.8}, 0}},
	}
	knownRoot = [2]float64{0.6, 0.4}
)

func drawKnown(r *rand.Rand, label string, state int) corpus.Phrase {
	rules := known[label]
	for u := r.Float64(); len(rules) > 1 && u >= rules[0].chance[state]; rules = rules[1:] {
		u -= rules[0].chance[state]
	}
	if rules[0].right == "" {
		return corpus.Phrase{Label: label, Word: rules[0].left}
	}
	child := func(label string) corpus.Phrase {
		if r.Float64() < rules[0].handsOn {
			return drawKnown(r, label, state)
		}
		return drawKnown(r, label, 1-state)
	}
	return corpus.Phrase{Label: label, Children: []corpus.Phrase{child(rules[0].left), child(rules[0].right)}}
}

func knownTrees(seed uint64, n int) (trees []corpus.Phrase) {
	r := rand.New(rand.NewPCG(seed, 1))
	for range n {
		trees = append(trees, drawKnown(r, "S", int(r.Float64()+knownRoot[1])))
	}
	return trees
}

func knownInside(p corpus.Phrase) (inside [2]float64) {
	for _, r := range known[p.Label] {
		if p.IsLeaf() && r.left == p.Word {
			return r.chance
		}
		if !p.IsLeaf() && r.left == p.Children[0].Label && r.right == p.Children[1].Label {
			inside = r.chance
			for _, child := range p.Children {
				below := knownInside(child)
				inside[0] *= r.handsOn*below[0] + (1-r.handsOn)*below[1]
				inside[1] *= r.handsOn*below[1] + (1-r.handsOn)*below[0]
			}
		}
	}
	return inside
}

func estimatedInside(c *counted, p corpus.Phrase) (int32, []float64) {
	a := int32(slices.IndexFunc(c.symbols, func(s symbol) bool { return s.labels[0] == p.Label }))
	if p.IsLeaf() {
		word := int32(slices.Index(c.words, wordKey(p.Label, p.Word)))
		e := c.emissions[slices.IndexFunc(c.emissions, func(e emission) bool { return e.word == word })]
		e.weight *= c.share[word]
		return a, weighted(e.parameter)
	}
	b, left := estimatedInside(c, p.Children[0])
	d, right := estimatedInside(c, p.Children[1])
	at := slices.IndexFunc(c.rules, func(r rule) bool { return r.left == b && r.right == d })
	return a, combine(c.grammar, &c.rules[at], left, right)
}

// distance is the sum over all trees of |estimate − truth|, judged on fresh ones.
func distance(t *testing.T, trees int, s Settings) (sum float64) {
	t.Helper()
	c, err := learn(t.Context(), knownTrees(1, trees), s.withDefaults())
	require.NoError(t, err)
	fresh := knownTrees(2, 500)
	for _, tree := range fresh {
		inside := knownInside(tree)
		symbol, vector := estimatedInside(c, tree)
		sum += math.Abs(atRoot(c.grammar, symbol, vector)/(knownRoot[0]*inside[0]+knownRoot[1]*inside[1]) - 1)
	}
	t.Logf("%d trees, %d states, %s: %.4f", trees, s.States, s.Method, sum/float64(len(fresh)))
	return sum / float64(len(fresh))
}

func TestSpectralEstimatesApproachTheTruth(t *testing.T) {
	sizes := []int{300, 3000, 30_000, 300_000}
	if testing.Short() {
		sizes = sizes[:2]
	}
	before := distance(t, 3000, Settings{States: 1})
	for i, trees := range sizes {
		now := distance(t, trees, Settings{States: 2})
		require.Less(t, now, before*[]float64{1, 0.6, 0.6, 0.6}[i])
		before = now
	}
}

func TestEMApproachesTheTruth(t *testing.T) {
	plain := distance(t, 1500, Settings{Method: EM, States: 1, Iterations: 1})
	require.InEpsilon(t, distance(t, 1500, Settings{States: 1}), plain, 1e-4)
	require.Less(t, distance(t, 1500, Settings{Method: EM, States: 2, Iterations: 40}), plain/3)
}

func TestOneStateIsThePlainPCFG(t *testing.T) {
	for _, method := range []Method{Spectral, EM} {
		model, err := Train(t.Context(), knownTrees(1, 300), Settings{Method: method, States: 1, NoTagger: true})
		require.NoError(t, err)
		isOne := func(values *[]float32, size int) { require.InDeltaSlice(t, ones(size), *values, 1e-3) }
		model.index.eachValues(isOne, isOne)
		total := 0.0
		for _, r := range model.index.rules {
			total += r.weight
		}
		require.InDelta(t, 1, total, 1e-6)
	}
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	for _, s := range []Settings{{}, {Method: EM, Iterations: 2}} {
		var files [][]byte
		for _, s.Threads = range []int{1, 3} {
			s.NoTagger = true
			model, err := Train(t.Context(), knownTrees(1, 500), s)
			require.NoError(t, err)
			files = append(files, model.data)
		}
		require.Equal(t, files[0], files[1])
	}
}

func TestASampleHoldsItsShareOfTheWords(t *testing.T) {
	var sentences []corpus.Tagged
	for _, tree := range knownTrees(1, 1000) {
		sentences = append(sentences, tree.Tagged())
	}
	words, tags := countTagged(sentences)
	require.Equal(t, 2, tags)
	require.InDelta(t, 1, affordableShare(1_000_000, 48), 0.02)
	require.InDelta(t, 0.06, affordableShare(1_000_000, 300), 1e-9)
	sampled, _ := countTagged(evenSample(sentences, 0.1))
	require.InDelta(t, words/10, sampled, 10)
	require.Equal(t, sentences[:1], evenSample(sentences, 1e-9))
}

func TestOnlyFrequentPartsAreToldApartByTheirFirstChild(t *testing.T) {
	tree := func(middle string) corpus.Phrase {
		leaf := corpus.Phrase{Label: "x", Word: "w"}
		return corpus.Phrase{Label: "S", Children: []corpus.Phrase{leaf, {Label: middle, Word: "w"}, leaf}}
	}
	for uses, parts := range map[int]int32{partUses - 1: 1, partUses: 2} {
		trees := append(slices.Repeat([]corpus.Phrase{tree("x")}, uses), tree("y"), tree("z"))
		_, g, err := binarize(t.Context(), trees)
		require.NoError(t, err)
		require.Equal(t, 1+parts, g.firstPreterminal)
	}
}

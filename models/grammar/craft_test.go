package grammar_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

func craft(t testing.TB, split string) []corpus.Phrase {
	t.Helper()
	return readTrees(t, string(readFile(t, shareddata.Path(t, "constituency", "craft-"+split+".trees.gz"))))
}

// upTo40 returns the trees of at most 40 words, and their sentences.
func upTo40(all []corpus.Phrase) (trees []corpus.Phrase, sentences []corpus.Tagged) {
	for _, tree := range all {
		if s := tree.Tagged(); len(s.Tokens) <= 40 {
			trees = append(trees, tree)
			sentences = append(sentences, s)
		}
	}
	return trees, sentences
}

func TestCRAFTReachesItsF1InItsBytes(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains on a whole treebank")
	}
	const roomForTagger = 400_000
	model := train(t, craft(t, "train"), grammar.Settings{NoTagger: true})
	data, err := model.MarshalBinary()
	require.NoError(t, err)
	require.Less(t, len(data), 2_000_000-roomForTagger)

	trees, sentences := upTo40(craft(t, "dev"))
	results, err := model.ParseAll(t.Context(), sentences, 0)
	require.NoError(t, err)
	var score corpus.BracketScore
	for i, tree := range trees {
		require.NoError(t, score.Add(tree, results[i].Tree))
	}
	require.Greater(t, score.F1(), 0.862)
}

func seconds(run func()) float64 {
	start := time.Now()
	run()
	return time.Since(start).Seconds()
}

// BenchmarkTrain times both methods on one thread, from trees in memory to the packed grammar.
func BenchmarkTrain(b *testing.B) {
	trees := craft(b, "train")
	var spectral, em float64
	for b.Loop() {
		spectral += seconds(func() { train(b, trees, grammar.Settings{NoTagger: true, Threads: 1}) })
		em += seconds(func() { train(b, trees, grammar.Settings{Method: grammar.EM, NoTagger: true, Threads: 1}) })
	}
	b.ReportMetric(spectral/float64(b.N), "spectral-s")
	b.ReportMetric(em/float64(b.N), "EM-s")
	b.ReportMetric(spectral/em, "spectral/EM")
}

// BenchmarkParse parses the dev sentences of at most 40 words on one thread. A sort is slices.Sort of a million floats.
func BenchmarkParse(b *testing.B) {
	model := train(b, craft(b, "train"), grammar.Settings{NoTagger: true})
	_, sentences := upTo40(craft(b, "dev"))
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 1_000_000)
	var parsing, sorting float64
	for b.Loop() {
		for i := range values {
			values[i] = r.NormFloat64()
		}
		sorting += seconds(func() { slices.Sort(values) })
		parsing += seconds(func() {
			_, err := model.ParseAll(b.Context(), sentences, 1)
			require.NoError(b, err)
		})
	}
	rate := float64(b.N*len(sentences)) / parsing
	b.ReportMetric(rate, "sentences/s")
	b.ReportMetric(rate*sorting/float64(b.N), "sentences/sort")
}

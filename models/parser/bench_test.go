package parser

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
)

// BenchmarkParse parses the file $TREEBANK with the model $PARSER. Its metric
// sorted/word is how many values of a 10M array slices.Sort handles in the
// time of one word.
func BenchmarkParse(b *testing.B) {
	if os.Getenv("PARSER") == "" || os.Getenv("TREEBANK") == "" {
		b.Skip("set PARSER to a model and TREEBANK to a CoNLL-U file")
	}
	data, err := os.ReadFile(os.Getenv("PARSER"))
	require.NoError(b, err)
	model, err := Load(data)
	require.NoError(b, err)
	file, err := os.Open(os.Getenv("TREEBANK"))
	require.NoError(b, err)
	trees, err := corpus.ReadTreebank(file)
	require.NoError(b, err)
	require.NoError(b, file.Close())

	values, random := make([]float32, 10_000_000), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	start := time.Now()
	slices.Sort(values)
	perValue := time.Since(start).Seconds() / float64(len(values))

	words := 0
	for b.Loop() {
		for _, t := range trees {
			words += len(model.Parse(t.Words))
		}
	}
	perWord := b.Elapsed().Seconds() / float64(words)
	b.ReportMetric(1/perWord, "words/s")
	b.ReportMetric(perWord/perValue, "sorted/word")
}

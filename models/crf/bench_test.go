package crf

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/models/corpus"
)

var benchModel = flag.String("model", "", "a model of BC5CDR for BenchmarkTag, which otherwise trains one")

func readFile(t testing.TB, path string) []corpus.Tagged {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	reader := corpus.NewColumnReader(file)
	reader.RequireTags = true
	sentences, err := reader.ReadAll()
	require.NoError(t, err)
	return sentences
}

// BenchmarkTag tags the test file, each time with a model that has seen no word yet.
func BenchmarkTag(b *testing.B) {
	sentences := readFile(b, shareddata.Path(b, "ner", "bc5cdr", "test.tsv"))
	var data []byte
	var err error
	if *benchModel != "" {
		data, err = os.ReadFile(*benchModel)
	} else {
		examples := readFile(b, shareddata.Path(b, "ner", "bc5cdr", "train.tsv"))
		data, err = train(b, examples, Settings{}).MarshalBinary()
	}
	require.NoError(b, err)
	tokens := 0
	for b.Loop() {
		b.StopTimer()
		model, err := Load(data)
		require.NoError(b, err)
		b.StartTimer()
		for _, s := range sentences {
			tags, _ := model.Tag(s.Tokens)
			tokens += len(tags)
		}
	}
	b.ReportMetric(float64(tokens)/b.Elapsed().Seconds(), "tokens/s")
}

func train(t testing.TB, sentences []corpus.Tagged, s Settings) *Model {
	t.Helper()
	model, err := Train(t.Context(), sentences, s)
	require.NoError(t, err)
	return model
}

package lm_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/models/lm"
)

func tryTraining(t testing.TB, s lm.Settings, texts ...string) (*lm.Model, error) {
	trainer, err := lm.NewTrainer(s)
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		if err := trainer.Read(t.Context(), strings.NewReader(text)); err != nil {
			return nil, err
		}
	}
	return trainer.Train(t.Context())
}

func train(t testing.TB, s lm.Settings, texts ...string) *lm.Model {
	t.Helper()
	model, err := tryTraining(t, s, texts...)
	require.NoError(t, err)
	return model
}

func exported(t testing.TB, model *lm.Model) string {
	var arpa strings.Builder
	require.NoError(t, model.WriteARPA(t.Context(), &arpa))
	return arpa.String()
}

func marshalled(t testing.TB, model *lm.Model) []byte {
	data, err := model.MarshalBinary()
	require.NoError(t, err)
	return data
}

func evaluate(t testing.TB, model *lm.Model, text string) lm.Perplexity {
	p, err := model.Evaluate(t.Context(), strings.NewReader(text))
	require.NoError(t, err)
	return p
}

// score returns the log10 probability of the last word after the others, the first of which may be <s>.
func score(model *lm.Model, words ...string) (log10 float64) {
	var state lm.State
	for _, text := range words {
		word, _ := model.Word(text)
		log10, state = model.Score(state, word)
	}
	return log10
}

func vocabulary(model *lm.Model) (words []string) {
	for word := range lm.Word(model.Counts()[0]) {
		words = append(words, model.Text(word))
	}
	return words
}

// randomText has words of a Zipf distribution, each of which depends on the one before.
func randomText(seed uint64, sentences int, words uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	zipf := rand.NewZipf(r, 1.3, 1, words-1)
	var text strings.Builder
	for range sentences {
		var word uint64
		for range 1 + r.IntN(9) {
			word = (zipf.Uint64() + word%3) % words
			fmt.Fprintf(&text, "w%d ", word)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func gzipped(t testing.TB, text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return data.String()
}

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func sharedText(t testing.TB, names ...string) string {
	var text strings.Builder
	for _, name := range names {
		r, err := gzip.NewReader(strings.NewReader(readFile(t, shareddata.Path(t, "completion", name+".txt.gz"))))
		require.NoError(t, err)
		_, err = io.Copy(&text, r)
		require.NoError(t, err)
	}
	return text.String()
}

func novels(t testing.TB) string {
	return sharedText(t, "train-1", "train-2", "train-3", "train-4", "train-5", "train-6")
}

func heldOut(t testing.TB) string { return sharedText(t, "heldout") }

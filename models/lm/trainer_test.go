package lm_test

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/lm"
	"github.com/condense-go/condense/quant"
)

// columnsOf returns the probability and the backoff of each n-gram of one order.
func columnsOf(t *testing.T, model *lm.Model, n int) (columns [2]map[string]float64) {
	columns = [2]map[string]float64{{}, {}}
	for line := range strings.Lines(exported(t, model)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 || len(strings.Fields(fields[1])) != n {
			continue
		}
		for i, column := range columns {
			value, err := strconv.ParseFloat(fields[2*i], 32)
			require.NoError(t, err)
			column[fields[1]] = value
		}
	}
	return columns
}

func TestCodebooksAreOptimalForTheCounts(t *testing.T) {
	text := randomText(1, 500, 80)
	dense := train(t, lm.Settings{Order: 4, Dense: true}, text)
	condensed := train(t, lm.Settings{Order: 4, Bits: 3}, text)
	require.Equal(t, columnsOf(t, dense, 1), columnsOf(t, condensed, 1), "unigrams stay exact")
	for n := 2; n <= 3; n++ {
		exact, stored := columnsOf(t, dense, n), columnsOf(t, condensed, n)
		for i, options := range [][]quant.Option{nil, {quant.WithZero()}} {
			var values, weights []float64
			levels, sse := map[float64]bool{}, 0.0
			for gram, count := range countGrams(text, n) {
				values, weights = append(values, exact[i][gram]), append(weights, float64(count))
				levels[stored[i][gram]] = true
				change := stored[i][gram] - exact[i][gram]
				sse += float64(count) * change * change
				require.False(t, exact[i][gram] == 0 && stored[i][gram] != 0, "a zero backoff has moved")
			}
			best, err := quant.Fit(values, 8, append(options, quant.WithWeights(weights))...)
			require.NoError(t, err)
			require.Len(t, levels, 8)
			require.InEpsilon(t, best.SSE, sse, 1e-6)
		}
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const text = "the cat sat\nthe dog sat down\na cat\n"
	var utf16 strings.Builder
	for _, c := range []byte(text) {
		utf16.Write([]byte{c, 0})
	}
	want := marshalled(t, train(t, lm.Settings{}, text))
	for name, texts := range map[string][]string{
		"gzipped":         {gzipped(t, text)},
		"joined gzip":     {gzipped(t, text[:12]) + gzipped(t, text[12:])},
		"several files":   {text[:11], "", gzipped(t, text[12:])},
		"CRLF":            {strings.ReplaceAll(text, "\n", "\r\n")},
		"CR":              {strings.ReplaceAll(text, "\n", "\r")},
		"blank lines":     {strings.ReplaceAll(text, "\n", " \n\n\t\n")},
		"tabs":            {strings.ReplaceAll(text, " ", "\t ")},
		"byte order mark": {"\ufeff" + text},
		"UTF-16":          {"\xff\xfe" + utf16.String()},
		"markers":         {"<s> " + strings.ReplaceAll(text, "\n", " </s>\n<s> ") + "</s>"},
	} {
		require.Equal(t, want, marshalled(t, train(t, lm.Settings{}, texts...)), name)
	}
}

func TestFaultsOfTextNameTheirLine(t *testing.T) {
	zipped := gzipped(t, randomText(1, 20_000, 1000))
	for message, text := range map[string]string{
		"</s> stands inside a sentence": "a\nb </s> <s> c\n",
		"zero byte":                     "a\nb\x00\n",
		"damaged or cut short":          zipped[:len(zipped)-3],
	} {
		_, err := tryTraining(t, lm.Settings{}, text)
		var fault *corpus.LineError
		require.ErrorAs(t, err, &fault)
		require.ErrorContains(t, err, message)
		require.GreaterOrEqual(t, fault.Line, 2)
	}
	_, err := tryTraining(t, lm.Settings{}, "\n \n")
	require.ErrorContains(t, err, "no sentences")
}

func TestBadSettingsAreNamed(t *testing.T) {
	for message, s := range map[string]lm.Settings{
		"from 1 to 6, not 7":   {Order: 7},
		"from 1 to 16, not 17": {Bits: 17},
		"keeps floats":         {Bits: 4, Dense: true},
		"4 counts to prune at": {Prune: []int{0, 0, 0, 1}},
		"never fall":           {Prune: []int{0, 2, 1}},
		"from 0 or more":       {Prune: []int{-1}},
		"dimensions, not 1001": {LSA: 1001},
		"they need LSA":        {Dev: []lm.Question{{}}},
		"no answer":            {LSA: 2, Dev: []lm.Question{{Options: []string{"a"}}}},
		"threads":              {Threads: -1},
	} {
		_, err := lm.NewTrainer(s)
		require.ErrorContains(t, err, message)
	}
}

func TestTheMemoryLimitNamesItsCause(t *testing.T) {
	text := randomText(1, 3000, 5000)
	arpa := exported(t, train(t, lm.Settings{MemoryLimit: 4e6}, text))
	for _, input := range []string{text, arpa} {
		_, err := tryTraining(t, lm.Settings{MemoryLimit: 3e5}, input)
		require.ErrorIs(t, err, quant.ErrMemoryLimit)
		require.ErrorContains(t, err, "distinct n-grams")
	}
	_, err := tryTraining(t, lm.Settings{MemoryLimit: 4e6, LSA: 1000}, text)
	require.ErrorIs(t, err, quant.ErrMemoryLimit)
	require.ErrorContains(t, err, "LSA of")
}

func TestTrainingStopsAtEveryStage(t *testing.T) {
	text, stages := randomText(1, 200, 50), 0
	train(t, lm.Settings{LSA: 4, Progress: func(string) { stages++ }}, text)
	require.Greater(t, stages, 8)
	for left := range stages {
		ctx, cancel := context.WithCancel(t.Context())
		trainer, err := lm.NewTrainer(lm.Settings{LSA: 4, Progress: func(string) {
			if left == 0 {
				cancel()
			}
			left--
		}})
		require.NoError(t, err)
		require.NoError(t, trainer.Read(ctx, strings.NewReader(text)))
		_, err = trainer.Train(ctx)
		require.ErrorIs(t, err, context.Canceled)
		cancel()
	}
}

func TestATrainerIsSpentByAModelOrAnError(t *testing.T) {
	var trainer, failed lm.Trainer
	require.NoError(t, trainer.Read(t.Context(), strings.NewReader("a b\n")))
	_, err := trainer.Train(t.Context())
	require.NoError(t, err)
	require.ErrorContains(t, trainer.Read(t.Context(), strings.NewReader("c\n")), "make a new one")

	require.Error(t, failed.Read(t.Context(), strings.NewReader("a b\nc <s>\n")))
	_, err = failed.Train(t.Context())
	require.ErrorContains(t, err, "line 2")
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	text := randomText(1, 1000, 400)
	one, three := train(t, lm.Settings{LSA: 20, Threads: 1}, text), train(t, lm.Settings{LSA: 20, Threads: 3}, text)
	require.Equal(t, marshalled(t, one), marshalled(t, three))
}

package lm_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/lm"
)

// testdata/lm-v2.model is testdata/topics.txt at 4 bits, with LSA in 2 dimensions. It must never be rewritten.
func TestVersionTwoStillOpens(t *testing.T) {
	model, err := lm.Load([]byte(readFile(t, "testdata/lm-v2.model")))
	require.NoError(t, err)
	require.Equal(t, readFile(t, "testdata/lm-v2.arpa"), exported(t, model))
	reread := train(t, lm.Settings{Dense: true}, exported(t, model))
	text := readFile(t, "testdata/topics.txt") + "the unseen cook sails\n"
	require.Equal(t, evaluate(t, reread, text).Log10, evaluate(t, model, text).Log10)

	choices, best := model.Complete(question(t, "Sailor, mast and rope: a ___\tsoup\tship"))
	require.Equal(t, 1, best)
	require.InDelta(t, 0.245, choices[0].Similarity, 0.001)
	require.InDelta(t, 0.715, choices[1].Similarity, 0.001)
	require.Equal(t, 160.0, model.Mix())
}

func TestLookUpsNeverMatchFalsely(t *testing.T) {
	text := randomText(1, 3000, 400)
	model := train(t, lm.Settings{Order: 2, Dense: true}, text)
	unigrams, bigrams := columnsOf(t, model, 1), countGrams(text, 2)
	words := vocabulary(model)
	for _, first := range words {
		for _, second := range words {
			backedOff := score(model, first, second) == unigrams[0][second]+unigrams[1][first]
			if listed := bigrams[first+" "+second] > 0; listed == backedOff {
				t.Fatalf("%q is listed: %t, and backs off: %t", first+" "+second, listed, backedOff)
			}
		}
	}
	for i := range 20_000 {
		if word, known := model.Word(fmt.Sprint("x", i)); known || model.Text(word) != "<unk>" {
			t.Fatalf("x%d is taken for %s", i, model.Text(word))
		}
	}
}

func TestScoringIsConcurrentAndAllocatesNothing(t *testing.T) {
	text := randomText(1, 300, 50)
	model, words := train(t, lm.Settings{Order: 5, LSA: 4}, text), strings.Fields(text+"unknown")
	want, _ := model.ScoreSentence(words)
	require.Zero(t, testing.AllocsPerRun(2, func() { model.ScoreSentence(words) }))

	q := question(t, "w1 w2 ___ w0\tw3\tw4")
	wantChoices, _ := model.Complete(q)
	var group sync.WaitGroup
	var sums [4]float64
	var choices [4][]lm.Choice
	for i := range sums {
		group.Go(func() {
			sums[i], _ = model.ScoreSentence(words)
			choices[i], _ = model.Complete(q)
		})
	}
	group.Wait()
	for i := range sums {
		require.Equal(t, want, sums[i])
		require.Equal(t, wantChoices, choices[i])
	}
}

func TestLoadDecodesNothing(t *testing.T) {
	data := marshalled(t, train(t, lm.Settings{Order: 5, LSA: 32}, randomText(1, 10_000, 50_000)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := lm.Load(data)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(data)/4), "it takes about an eighth")

	_, err = lm.Load(append([]byte{0}, data...)[1:])
	require.NoError(t, err, "embedded bytes may have any alignment")
}

func TestStatesMergeAndForeignOnesAreHarmless(t *testing.T) {
	small, large := train(t, lm.Settings{}, "a b c\nd b c\n"), train(t, lm.Settings{Order: 6}, randomText(1, 300, 200))
	after := func(model *lm.Model, text string) lm.State {
		state := model.Start()
		for field := range strings.FieldsSeq(text) {
			word, _ := model.Word(field)
			_, state = model.Score(state, word)
		}
		return state
	}
	require.Equal(t, after(small, "a b c"), after(small, "d b c"))
	require.NotEqual(t, after(small, "a b"), after(small, "d b"))
	for line := range strings.Lines(randomText(1, 50, 200)) {
		log10, _ := small.Score(after(large, line), math.MaxUint32)
		require.Negative(t, log10)
	}
}

func TestPerplexityCountsEndsAndUnknownWords(t *testing.T) {
	p := evaluate(t, train(t, lm.Settings{Dense: true}, arpaWithoutSuffix), "a b\n\nx\n")
	const known, unknown = (-0.25 - 0.125 + 0.5 - 0.625) - 1, -0.5 - 2
	require.InEpsilon(t, math.Pow(10, -(known+unknown)/5), p.Perplexity, 1e-12)
	require.InEpsilon(t, math.Pow(10, -known/4.0), p.WithoutUnknown, 1e-12)
	require.Equal(t, []int64{2, 5, 1}, []int64{p.Sentences, p.Tokens, p.Unknown})
}

func TestALineThatIsRespeltCountsAsItsWords(t *testing.T) {
	model := train(t, lm.Settings{}, "a b c\nb c a\na c\n")
	want := evaluate(t, model, "a x b\nc y\n")
	want.Respelt = 1
	got := evaluate(t, model, "a x b\nC Y\n")
	require.Equal(t, want.Respelt, got.Respelt)
	require.Equal(t, want.Unknown, got.Unknown)
	require.InEpsilonSlice(t, []float64{want.Perplexity, want.WithoutUnknown, want.Renormalized},
		[]float64{got.Perplexity, got.WithoutUnknown, got.Renormalized}, 1e-12)
}

func TestOtherFilesAreNamed(t *testing.T) {
	data := []byte(readFile(t, "testdata/lm-v2.model"))
	for message, file := range map[string][]byte{
		"not a condense model": []byte(arpaWithoutSuffix),
		"checksum":             data[:len(data)-1],
		"not a language model": []byte(readFile(t, "../internal/modelfile/testdata/sections-v2.model")),
	} {
		_, err := lm.Load(file)
		require.ErrorContains(t, err, message)
	}
}

// useDamaged mends the checksum, so that damage reaches all that reads a model. It reports whether the file opens.
func useDamaged(t *testing.T, body []byte) bool {
	model, err := lm.Load(binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body)))
	if err != nil {
		return false
	}
	model.Complete(lm.Question{Before: "The cook, ", After: " soup", Options: []string{"ship", "x"}})
	model.Likeliest("the ", "", 3)
	_, _ = model.Evaluate(t.Context(), strings.NewReader("the sailor climbs the mast\n"))
	_ = model.WriteARPA(t.Context(), io.Discard)
	return true
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	data, opened := readFile(t, "testdata/lm-v2.model"), map[bool]int{}
	step := 1
	if testing.Short() {
		step = 7
	}
	for at := 0; at < len(data)-crc32.Size; at += step {
		body := []byte(data[:len(data)-crc32.Size])
		body[at] ^= 1 << (at / 8 % 8)
		opened[useDamaged(t, body)]++
	}
	require.Len(t, opened, 2)
}

func FuzzLoad(f *testing.F) {
	data := readFile(f, "testdata/lm-v2.model")
	f.Add(data[:len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body string) { useDamaged(t, []byte(body)) })
}

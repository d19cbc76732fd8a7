package lm_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/lm"
)

func question(t testing.TB, line string) lm.Question {
	q, err := lm.ParseQuestion(line)
	require.NoError(t, err)
	return q
}

// In testdata/topics.txt the n-grams favour soup after "a", and only the topic tells of a ship.
const sailorsGap = "the sailor and the rope and a ___\tsoup\tship\tzebra"

func TestVectorsFindTheTopic(t *testing.T) {
	text, q := readFile(t, "testdata/topics.txt"), question(t, sailorsGap)
	plain, best := train(t, lm.Settings{}, text).Complete(q)
	require.Equal(t, 0, best)
	require.Equal(t, lm.Choice{Text: "soup", Score: plain[0].Log10, Log10: plain[0].Log10}, plain[0])

	for _, s := range []lm.Settings{{LSA: 2}, {LSA: 2, Dense: true}, {LSA: 2, Bits: 12}} {
		model := train(t, s, text)
		choices, best := model.Complete(q)
		require.Equal(t, 1, best)
		log10, _ := model.ScoreSentence(strings.Fields(q.Before + "ship"))
		require.Equal(t, log10, choices[1].Log10)
		require.InDelta(t, log10+model.Mix()*choices[1].Similarity, choices[1].Score, 1e-9)
		require.InDelta(t, (choices[0].Similarity+choices[1].Similarity)/2, choices[2].Similarity, 1e-9)
	}
}

func TestRareWordsCountForMore(t *testing.T) {
	text := strings.Repeat("cook soup\n", 15) + strings.Repeat("sailor ship\n", 5)
	choices, _ := train(t, lm.Settings{LSA: 2, Dense: true}, text).Complete(question(t, "cook sailor ___\tsoup\tship"))
	const ofCook, ofSailor = 0.2876821, 1.3862944 // ln(20/15) and ln(20/5)
	require.InDelta(t, ofCook/(ofCook+ofSailor), choices[0].Similarity, 1e-4)
	require.InDelta(t, ofSailor/(ofCook+ofSailor), choices[1].Similarity, 1e-4)
}

func TestDevQuestionsChooseTheMix(t *testing.T) {
	text, q := readFile(t, "testdata/topics.txt"), question(t, sailorsGap)
	for index, answer := range q.Options[:2] {
		q.Answer = answer
		model := train(t, lm.Settings{LSA: 2, Dev: []lm.Question{q}}, text)
		_, best := model.Complete(q)
		require.Equal(t, index, best)
		require.Equal(t, answer == "ship", model.Mix() == train(t, lm.Settings{LSA: 2}, text).Mix())
	}
}

func TestASmallTextGetsFewerDimensions(t *testing.T) {
	for want, text := range map[string]string{
		"no LSA vectors":   "a b\nc d\n",
		"the vectors have": readFile(t, "testdata/topics.txt"),
	} {
		var notes string
		train(t, lm.Settings{LSA: 300, Note: func(note string) { notes += note }}, text)
		require.Contains(t, notes, want)
	}
}

func TestLikeliestAreTheBestOfAllWords(t *testing.T) {
	for order, sentences := range map[int]int{1: 50, 4: 50, 3: 18_000} { // the last has words enough to be sampled
		model := train(t, lm.Settings{Order: order, Dense: true}, randomText(1, sentences, 1e6))
		q := question(t, "w1 ___ w0 w1 w2 w3")
		q.Options = slices.DeleteFunc(vocabulary(model), func(word string) bool { return word[0] == '<' })
		all, _ := model.Complete(q)
		slices.SortStableFunc(all, func(a, b lm.Choice) int { return cmp.Compare(b.Log10, a.Log10) })
		likeliest := model.Likeliest(q.Before, q.After, 7)
		require.Len(t, likeliest, 7)
		require.Equal(t, all[0].Text, likeliest[0].Text)
		for i, choice := range likeliest {
			require.InDelta(t, all[i].Log10, choice.Log10, 1e-9)
		}
		require.Len(t, model.Likeliest("", "", 1e9), len(all))
	}
}

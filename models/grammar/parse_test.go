package grammar_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func readTrees(t testing.TB, text string) []corpus.Phrase {
	t.Helper()
	trees, err := corpus.NewPhraseReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return trees
}

func train(t testing.TB, trees []corpus.Phrase, s grammar.Settings) *grammar.Model {
	t.Helper()
	model, err := grammar.Train(t.Context(), trees, s)
	require.NoError(t, err)
	return model
}

// stored was trained on testdata/harbour.trees, with 2 states.
func stored(t testing.TB) *grammar.Model {
	t.Helper()
	model, err := grammar.Load(readFile(t, "testdata/grammar-v2.model"))
	require.NoError(t, err)
	return model
}

// tagged reads words such as cook/NN.
func tagged(text string) (s corpus.Tagged) {
	for field := range strings.FieldsSeq(text) {
		word, tag, _ := strings.Cut(field, "/")
		s.Tokens = append(s.Tokens, word)
		s.Tags = append(s.Tags, tag)
	}
	return s
}

// parse also checks that the tree covers exactly the words.
func parse(t testing.TB, model *grammar.Model, s corpus.Tagged) grammar.Result {
	t.Helper()
	result, err := model.Parse(t.Context(), s)
	require.NoError(t, err)
	require.Equal(t, corpus.Top, result.Tree.Label)
	require.Equal(t, s.Tokens, result.Tree.Tagged().Tokens)
	if s.Tags != nil {
		require.Equal(t, s.Tags, result.Tree.Tagged().Tags)
	}
	return result
}

func TestEverySentenceGetsATree(t *testing.T) {
	model := stored(t)
	for _, c := range []struct {
		words, tree string
		flat        bool
		unknown     int
	}{
		{words: "", tree: "(TOP)"},
		{words: "Hi/UH", tree: "(TOP (INTJ (UH Hi)))"},
		{words: "He/prp sings/vbz ./.", tree: "(TOP (S (NP (prp He)) (VP (vbz sings)) (. .)))"},
		{words: "a/DT dog/?? sings/VBZ ./.", tree: "(TOP (S (NP (DT a) (?? dog)) (VP (VBZ sings)) (. .)))", unknown: 1},
		{words: "x/NN (/( y/NN )/)", tree: "(TOP (NP (NN x) (PRN (-LRB- -LRB-) (NP (NN y)) (-RRB- -RRB-))))"},
		{words: "./. of/IN", tree: "(TOP (S (. .) (IN of)))", flat: true},
		{words: "of/IN", tree: "(TOP (S (IN of)))", flat: true},
	} {
		result := parse(t, model, tagged(c.words))
		require.Equal(t, c.tree, result.Tree.String())
		require.Equal(t, grammar.Result{Tree: result.Tree, Flat: c.flat, UnknownTags: c.unknown}, result)
	}
}

func TestStatesLearnWhatTagsCannotTell(t *testing.T) {
	trees := readTrees(t, string(readFile(t, "testdata/harbour.trees")))
	trees = slices.Repeat(trees, 20)
	exact := func(s grammar.Settings) int {
		s.NoTagger = true
		model := train(t, trees, s)
		var score corpus.BracketScore
		for _, tree := range trees[:100] {
			require.NoError(t, score.Add(tree, parse(t, model, tree.Tagged()).Tree))
		}
		return score.Exact
	}
	// "of" joins a noun, and "with" a verb.
	require.Less(t, exact(grammar.Settings{States: 1}), 90)
	require.Equal(t, 100, exact(grammar.Settings{States: 3}))
	require.Equal(t, 100, exact(grammar.Settings{Method: grammar.EM, States: 4, Iterations: 15}))
}

func TestATreebankOfOneTreeGivesItBack(t *testing.T) {
	for _, text := range []string{
		"(TOP (名詞 猫))",
		"(TOP (A (B (A (x a)))))",
		"(TOP (A (x a) (y b)) (z c) (B (w d)))",
		"(TOP (P (W (@A (x a) (y b) (z c) (v d))) (W e)))",
	} {
		for _, method := range []grammar.Method{grammar.Spectral, grammar.EM} {
			trees := readTrees(t, text)
			model := train(t, trees, grammar.Settings{Method: method, NoTagger: true})
			result := parse(t, model, trees[0].Tagged())
			require.Equal(t, text, result.Tree.String())
			require.False(t, result.Flat)
			parse(t, model, tagged("q/q r/r s/s"))
		}
	}
}

func TestRandomTreebanksParseAnySentence(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var draw func(depth int) corpus.Phrase
	draw = func(depth int) corpus.Phrase {
		if r.IntN(4) < depth {
			return corpus.Phrase{Label: fmt.Sprint("t", r.IntN(3)), Word: fmt.Sprint(r.IntN(20))}
		}
		p := corpus.Phrase{Label: fmt.Sprint("P", r.IntN(2))}
		for range 1 + r.IntN(3) {
			p.Children = append(p.Children, draw(depth+1))
		}
		return p
	}
	for _, size := range []int{1, 5, 20, 150} {
		trees := make([]corpus.Phrase, size)
		for i := range trees {
			trees[i] = draw(0)
		}
		model := train(t, trees, grammar.Settings{States: 3, Bits: 1 + r.IntN(8), NoTagger: true})
		for _, tree := range trees[:min(size, 5)] {
			require.False(t, parse(t, model, tree.Tagged()).Flat)
			parse(t, model, draw(0).Tagged())
		}
	}
}

func TestLongSentencesStayInRangeOrAreSplit(t *testing.T) {
	// Each word has a chance of 1 in 100, so that the whole is far below any float.
	text := "(S (x a) (S (x a) (y b)))" + strings.Repeat("(S (y b) (y b))", 98)
	model := train(t, readTrees(t, text), grammar.Settings{NoTagger: true})
	longest := strings.Repeat("a/x ", grammar.MaxWords-1) + "b/y"
	result := parse(t, model, tagged(longest))
	require.False(t, result.Flat || result.Split)
	require.Equal(t, grammar.MaxWords-1, strings.Count(result.Tree.String(), "(S "))
	require.True(t, parse(t, model, tagged("a/x "+longest)).Split)
}

func TestTheTaggerGivesMissingTags(t *testing.T) {
	trees := readTrees(t, string(readFile(t, "testdata/harbour.trees")))
	for _, model := range []*grammar.Model{stored(t), train(t, trees[90:], grammar.Settings{})} {
		require.True(t, model.HasTagger())
		result := parse(t, model, corpus.Tagged{Tokens: model.Split("the cook sings.")})
		require.Equal(t, "(TOP (S (NP (DT the) (NN cook)) (VP (VBZ sings)) (. .)))", result.Tree.String())
	}
	var notes []string
	s := grammar.Settings{Note: func(note string) { notes = append(notes, note) }}
	model := train(t, readTrees(t, "(S (x a) (x b))"), s)
	require.Equal(t, []string{"the model has no tagger: that needs 2 to 1000 tags, and the trees have 1"}, notes)
	_, err := model.Parse(t.Context(), corpus.Tagged{Tokens: []string{"a"}})
	require.ErrorIs(t, err, grammar.ErrNoTagger)
}

func TestParseAllKeepsTheOrder(t *testing.T) {
	model := stored(t)
	var sentences []corpus.Tagged
	var want []grammar.Result
	for _, tree := range readTrees(t, string(readFile(t, "testdata/harbour.trees")))[:40] {
		sentences = append(sentences, tree.Tagged())
		want = append(want, parse(t, model, tree.Tagged()))
	}
	got, err := model.ParseAll(t.Context(), sentences, 3)
	require.NoError(t, err)
	require.Equal(t, want, got)

	sentences[7].Tags = sentences[7].Tags[:1]
	_, err = model.ParseAll(t.Context(), sentences, 0)
	require.ErrorContains(t, err, "sentence 8: there are 1 tags for")
}

func TestBadTreesAndSettingsAreRefused(t *testing.T) {
	leaf := corpus.Phrase{Label: "x", Word: "a"}
	deep := leaf
	for range corpus.MaxDepth + 1 {
		deep = corpus.Phrase{Label: "A", Children: []corpus.Phrase{deep}}
	}
	for message, trees := range map[string][]corpus.Phrase{
		"there are no trees":                    {{Label: corpus.Top}},
		"tree 2: a phrase or word has no label": {leaf, {Word: "a"}},
		"either a word or children":             {{Label: "A"}},
		"nested more than":                      {deep},
	} {
		_, err := grammar.Train(t.Context(), trees, grammar.Settings{})
		require.ErrorContains(t, err, message)
	}
	for _, s := range []grammar.Settings{
		{Method: "x"}, {States: grammar.MaxStates + 1}, {Bits: 9}, {Bits: 4, Dense: true},
		{Iterations: 1}, {Threads: -1},
	} {
		_, err := grammar.Train(t.Context(), []corpus.Phrase{leaf}, s)
		require.Error(t, err, "%+v", s)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := grammar.Settings{Method: grammar.EM, Iterations: 1 << 30}
	s.Progress = func(stage string) {
		if strings.Contains(stage, "iteration 2") {
			cancel()
		}
	}
	_, err := grammar.Train(ctx, readTrees(t, "(S (x a) (y b))"), s)
	require.ErrorIs(t, err, context.Canceled)
	_, err = stored(t).Parse(ctx, tagged("he/PRP sings/VBZ ./."))
	require.ErrorIs(t, err, context.Canceled)
}

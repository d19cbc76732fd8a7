package corpus_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/models/corpus"
)

func readPhrases(text string) (written []string, err error) {
	trees, err := corpus.NewPhraseReader(strings.NewReader(text)).ReadAll()
	for _, tree := range trees {
		written = append(written, tree.String())
	}
	return written, err
}

func phrase(t *testing.T, text string) corpus.Phrase {
	tree, err := corpus.NewPhraseReader(strings.NewReader(text)).Read()
	require.NoError(t, err)
	return tree
}

func gzipped(t testing.TB, text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return data.String()
}

func TestTreebanksAsTheyAreShipped(t *testing.T) {
	const bare = "(S (NP (NNS Cats)) (VP (VBP purr)))"
	for name, text := range map[string]string{
		"bare":            bare,
		"outer bracket":   "( " + bare + " )",
		"two outer":       "((" + bare + "))",
		"top":             "(TOP " + bare + ")",
		"root":            "(root" + bare + ")",
		"top and outer":   "( (TOP " + bare + "))",
		"lines":           "(\r\n (S\r\n\t(NP (NNS\r\nCats))\r\n\r\n  (\r\nVP (VBP purr) ) ) )",
		"no spaces":       "(S(NP(NNS Cats))(VP(VBP purr)))",
		"function tags":   "(S-HLN (NP-SBJ-1 (NNS Cats)) (VP=2 (VBP purr)))",
		"traces":          "(S (NP (NNS Cats)) (VP (VBP purr) (S (NP (-NONE- *T*-1)) (-none- 0))))",
		"comments":        "*x* Copyright (c) *x*\n<S ID=1>\n" + bare + "\n</S>\n# id (2)\n%% end",
		"byte order mark": "\ufeff" + bare,
		"empty trees":     "()\n(())\n(TOP)\n(S (-NONE- *))\n" + bare,
	} {
		want := []string{"(TOP " + bare + ")", "(TOP " + bare + ")"}
		for _, file := range []string{
			text + "\n" + text, "My treebank (version 2)\n\n" + text + "\n\n" + text + "\n",
			gzipped(t, text+"\n") + gzipped(t, text),
		} {
			got, err := readPhrases(file)
			require.NoError(t, err, name)
			require.Equal(t, want, got, name)
		}
	}
}

func TestWhatAPhraseKeeps(t *testing.T) {
	for text, want := range map[string]string{
		"(NN word)":                           "(TOP (NN word))",
		"( (A a) (B b))":                      "(TOP (A a) (B b))",
		"(NP (-LRB- -LRB-) (N-SG 5\u00a0mg))": "(TOP (NP (-LRB- -LRB-) (N-SG 5\u00a0mg)))",
		"(-X- (P () (P )))":                   "(TOP (-X- (P -LRB-) (P -RRB-)))",
		"(S (# #)\n(* *))":                    "(TOP (S (# #) (* *)))",
	} {
		require.Equal(t, want, phrase(t, text).String())
	}
	leaf := corpus.Phrase{Label: "(", Word: "f(x) \x1b\xff"}
	require.Equal(t, "(-LRB- f-LRB-x-RRB-__\xff)", leaf.String())
	sentence := phrase(t, "(S (A a) (X (B b)))").Tagged()
	require.Equal(t, corpus.Tagged{Tokens: []string{"a", "b"}, Tags: []string{"A", "B"}}, sentence)
}

func TestFaultsOfBracketsNameTheLine(t *testing.T) {
	const good = "( (S (A a)))\n"
	whole := gzipped(t, good)
	for text, want := range map[string]string{
		good + "(S (A a)\n(S (A a))\n":           "line 2: the brackets are unbalanced: the tree that starts here",
		good + "( (S (A a))\n" + good:            "line 3: the brackets are unbalanced: a new tree starts before",
		"(TOP (A a)\n(TOP (A a)))":               "line 2: the brackets are unbalanced: a new tree",
		good + "(S (A a)))":                      "line 2: the brackets are unbalanced: a ) closes nothing",
		good + "(":                               "line 2: the brackets are unbalanced",
		good + "stray":                           `line 2: "stray" is outside the brackets`,
		good + "(NP the cat)":                    `line 2: the tag "NP" has a second word, "cat"`,
		good + "(NP (DT the) cat)":               `line 2: the word "cat" has no tag`,
		good + "(NP the (NN cat))":               `line 2: a ( follows the word "the"`,
		good + "(NP (cat) (A a))":                `line 2: the brackets around "cat" hold no word`,
		good + "(\n\x00":                         "line 3: it holds a zero byte",
		whole[:len(whole)-3]:                     "the gzip data is damaged or cut short",
		strings.Repeat("(A ", 3*corpus.MaxDepth): "line 1: the tree of line 1 is nested more than 10000 deep",
	} {
		_, err := readPhrases(text)
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*corpus.LineError))
	}
}

func FuzzPhraseReader(f *testing.F) {
	f.Add("title\n( (S-1 (NP (-NONE- *)) (P () (VP (V go))))\n# note\n(A a)")
	f.Add(gzipped(f, "(TOP (A a) (B b))"))
	f.Fuzz(func(t *testing.T, text string) {
		trees, err := corpus.NewPhraseReader(strings.NewReader(text)).ReadAll()
		if err != nil {
			return
		}
		for _, tree := range trees {
			words := tree.Tagged().Tokens
			require.NotEmpty(t, words)
			// Dropped phrases can leave a nested TOP where a new tree would start, which is refused.
			again, err := corpus.NewPhraseReader(strings.NewReader(tree.String())).Read()
			if err == nil {
				require.NoError(t, new(corpus.BracketScore).Add(tree, again))
			}
		}
	})
}

func TestBracketScore(t *testing.T) {
	type counts = corpus.BracketScore
	for _, c := range []struct {
		name, right, predicted string
		want                   counts
	}{
		{"labels", "(S (X (A a) (A b)) (A c))", "(S (Y (A a) (A b)) (A c))", counts{1, 0, 2, 2, 1}},
		{"punctuation", "(S (X (A a) (, ,)) (A c))", "(S (X (A a)) (Y (A ,)) (A c))", counts{1, 1, 2, 2, 2}},
		{"particles", "(S (PRT (A a)) (A b))", "(S (ADVP (A a)) (A b))", counts{1, 1, 2, 2, 2}},
		{"repeated", "(X (X (A a)))", "(X (X (X (A a))))", counts{1, 0, 2, 3, 2}},
		{"no brackets", "(A a)", "(A a)", counts{1, 1, 0, 0, 0}},
		{"nothing to score", "(X (. .))", "(X (. .))", counts{}},
	} {
		var got counts
		require.NoError(t, got.Add(phrase(t, c.right), phrase(t, c.predicted)))
		require.Equal(t, c.want, got, c.name)
	}
	var s counts
	require.ErrorContains(t, s.Add(phrase(t, "(A a)"), phrase(t, "(A b)")), `word 1 is "a"`)
	require.ErrorContains(t, s.Add(phrase(t, "(A a)"), phrase(t, "(S (A a) (A a))")), "has 1 words")
	require.Zero(t, s.F1())
}

func TestBracketScoreIsEVALBs(t *testing.T) {
	read := func(name string) []corpus.Phrase {
		f, err := os.Open(shareddata.Path(t, "constituency", name))
		require.NoError(t, err)
		defer func() { require.NoError(t, f.Close()) }()
		trees, err := corpus.NewPhraseReader(f).ReadAll()
		require.NoError(t, err)
		return trees
	}
	right, predicted := read("scorer-gold.trees.gz"), read("scorer-parsed.trees.gz")
	require.Len(t, predicted, len(right))
	var s corpus.BracketScore
	for i := range right {
		require.NoError(t, s.Add(right[i], predicted[i]))
	}
	require.InDeltaSlice(t, []float64{.8371, .8432, .8401}, []float64{s.Recall(), s.Precision(), s.F1()}, .00005)
}

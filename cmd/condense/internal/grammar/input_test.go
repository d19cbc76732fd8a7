package grammar

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models/corpus"
)

var isTrees = map[string]bool{
	"(NN dog)":                          true,
	"( (S (NN dog)))\n":                 true,
	"(\n (S\n  (NN dog )\n))\n":         true,
	"(S (NN\n dog))":                    true,
	"(PUNCT ()":                         true,
	"My trees\r\r(S (NN dog))\r":        true,
	"":                                  false,
	"(\t-LRB-\na\tLS\n)\t-RRB-\n":       false,
	"( (\na LS\n) )\n":                  false,
	"(a) LS\n(b $(\n":                   false,
	"# text = a (see below)\na DT\n\n":  false,
	"(\na\n)\n":                         false,
	strings.Repeat("word NN\n", 10_000): false,
}

func TestTreesAreToldFromRows(t *testing.T) {
	for text, want := range isTrees {
		trees, _, err := holdsTrees(strings.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, want, trees, "%.40q", text)
	}
}

func FuzzHoldsTrees(f *testing.F) {
	for text := range isTrees {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, whole, err := holdsTrees(iotest.HalfReader(strings.NewReader(text)))
		require.NoError(t, err)
		back, err := io.ReadAll(whole)
		require.NoError(t, err)
		require.Equal(t, text, string(back))
	})
}

// asker writes a sentence only once all before it are answered.
type asker struct {
	t        *testing.T
	sentence string
	asked    int
	answers  strings.Builder
}

func (a *asker) Read(p []byte) (int, error) {
	require.Equal(a.t, a.asked, strings.Count(a.answers.String(), "(TOP"))
	if a.asked == 3 {
		return 0, io.EOF
	}
	a.asked++
	return copy(p, a.sentence), nil
}

func TestEachSentenceOfAPipeIsAnsweredBeforeTheNext(t *testing.T) {
	data, err := os.ReadFile("../../../../models/grammar/testdata/grammar-v2.model")
	require.NoError(t, err)
	for sentence, text := range map[string]bool{"he PRP\nsings VBZ\n\n": false, "(S (PRP he))\n": false, "he\n": true} {
		a := &asker{t: t, sentence: sentence}
		job := kind.Job{Model: &kind.File{Data: data}, Input: "-", Tokens: kind.TokenFlags{Text: text}}
		require.NoError(t, new(parseFlags).predict(t.Context(), console.New(a, &a.answers, io.Discard), job))
		require.Equal(t, 3, a.asked)
	}
}

func TestFortyWordsAreShortAndOneMoreIsNot(t *testing.T) {
	var s scorer
	for _, words := range []int{40, 41} {
		text := "(S (x a)" + strings.Repeat("(, ,)", words-1) + ")"
		tree, err := corpus.NewPhraseReader(strings.NewReader(text)).Read()
		require.NoError(t, err)
		require.NoError(t, s.add(tree, tree))
	}
	require.Equal(t, []int{2, 1}, []int{s.all.Sentences, s.short.Sentences})
}

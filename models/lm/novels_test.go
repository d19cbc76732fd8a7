package lm_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/lm"
)

func trainOnNovels(t *testing.T, s lm.Settings) *lm.Model {
	if testing.Short() {
		t.Skip("trains on 34 million words")
	}
	s.MemoryLimit = 1e9
	return train(t, s, novels(t))
}

func TestTheDenseTrigramIsKenLMs(t *testing.T) {
	model := trainOnNovels(t, lm.Settings{Dense: true})
	p := evaluate(t, model, heldOut(t))
	require.InDelta(t, 152.51, p.Perplexity, 0.01)
	require.InDelta(t, 130.82, p.WithoutUnknown, 0.01)
	require.Equal(t, []int64{220_238, 2549}, []int64{p.Tokens, p.Unknown})
	for _, context := range [][]string{{"<s>"}, {"of", "the"}, {"sherlock", "holmes"}, {"zzz", "said"}} {
		require.InDelta(t, 1, totalAfter(model, context), 1e-5)
	}
}

func TestFourBitsKeepThePerplexityAndAnswerTheChallenge(t *testing.T) {
	model := trainOnNovels(t, lm.Settings{Bits: 4, LSA: 300})
	require.Less(t, evaluate(t, model, heldOut(t)).Renormalized, 155.5)
	require.Less(t, gramBytes(t, model), 55_000_000)

	correct := 0
	for _, half := range []string{"dev", "test"} {
		inHalf := countCorrect(t, model, half+".machine")
		require.Equal(t, inHalf, countCorrect(t, model, half+".human"))
		t.Logf("%s: %d of 520", half, inHalf)
		correct += inHalf
	}
	require.GreaterOrEqual(t, float64(correct)/1040, 0.49)
}

// gramBytes is the size of the file less its word vectors.
func gramBytes(t *testing.T, model *lm.Model) int {
	file, err := modelfile.Parse(marshalled(t, model))
	require.NoError(t, err)
	delete(file.Sections, "vectors")
	delete(file.Sections, "vector words")
	return len(file.Marshal())
}

func countCorrect(t *testing.T, model *lm.Model, format string) (correct int) {
	path := shareddata.Path(t, "completion", "questions", "Holmes."+format+"_format")
	questions, err := readAnswered(t, readFile(t, path+".questions.txt"), readFile(t, path+".answers.txt"))
	require.NoError(t, err)
	require.Len(t, questions, 520)
	for _, q := range questions {
		if _, best := model.Complete(q); q.Options[best] == q.Answer {
			correct++
		}
	}
	return correct
}

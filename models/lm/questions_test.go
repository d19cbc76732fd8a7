package lm_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/lm"
)

const (
	tabbedQuestions = "He lit his ___ .\tpipe\thorse\n_____ barked.\tThe tree\tA dog\n"
	plainAnswers    = "pipe\na dog\n"

	humanQuestions = "7) He lit his _____ .\n\ta) pipe\n\tb) horse\n\n8) _____ barked.\n\ta) The tree\n\tb) A dog\n"
	humanAnswers   = "7) [a] pipe\n8) [b] A dog\n"

	machineQuestions = "7a) He lit his [pipe] .\n7b) He lit his [horse] .\n" +
		"8a) [The tree] barked.\n8b) [A dog] barked.\n"
	machineAnswers = "7a) He lit his [pipe] .\n8b) [A dog] barked.\n"
)

func readAnswered(t testing.TB, questions, answers string) ([]lm.Question, error) {
	read, err := lm.ReadQuestions(t.Context(), strings.NewReader(questions))
	if err != nil {
		return nil, err
	}
	return lm.ReadAnswers(t.Context(), strings.NewReader(answers), read)
}

func TestEveryFormatGivesTheSameQuestions(t *testing.T) {
	want := []lm.Question{
		{Before: "He lit his ", After: " .", Options: []string{"pipe", "horse"}, Answer: "pipe"},
		{After: " barked.", Options: []string{"The tree", "A dog"}, Answer: "A dog"},
	}
	saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n\r\n") }
	for _, questions := range []string{tabbedQuestions, humanQuestions, machineQuestions} {
		for _, answers := range []string{plainAnswers, humanAnswers, machineAnswers} {
			for _, files := range [][2]string{
				{questions, answers},
				{saved("A quiz\n" + questions), saved(answers)},
				{strings.ReplaceAll(questions, ") ", ")\u00a0"), answers},
				{gzipped(t, questions), strings.ToUpper(answers)},
			} {
				got, err := readAnswered(t, files[0], files[1])
				require.NoError(t, err, files)
				for i := range got {
					got[i].Label, got[i].Line = "", 0
				}
				require.Equal(t, want, got, files)
			}
		}
	}
}

func TestNumbersPairAnswersWithQuestions(t *testing.T) {
	got, err := readAnswered(t, humanQuestions, "Answers\n9) [e] other\n8) [a]\n7) [b]\n")
	require.NoError(t, err)
	require.Equal(t, []string{"horse", "The tree"}, []string{got[0].Answer, got[1].Answer})
}

func TestFaultsOfQuestionsAndAnswers(t *testing.T) {
	for _, c := range []struct{ questions, answers, message string }{
		{"a sentence\n", "", "there are no questions"},
		{tabbedQuestions + "a sentence\n", "", "line 3: the sentence has no gap"},
		{tabbedQuestions + "a ___, b, c\n", "", "line 3: the question has no options"},
		{"___ and ___\ta\n", "", "line 1: the sentence has more than one gap"},
		{"a\tthe ___\n", "", "line 1: the gap comes after a tab"},
		{"___" + strings.Repeat("\ta", 1001), "", "line 1: the question has over 1000 options"},
		{"1) a ___\nb) x\n", "", "line 2: option b) is out of order"},
		{"1a) a [x]\n1b) b [y]\n", "", "line 2: outside its brackets, the sentence differs from that of line 1"},
		{tabbedQuestions, "pipe\n", "question 2 has no answer"},
		{tabbedQuestions, "pipe\ncat\n", `line 2: "cat" is not an option of question 2`},
		{tabbedQuestions, "pope\na dog\n", `line 1: "pope" is not an option of question 1`},
		{tabbedQuestions, plainAnswers + "pipe\n", "line 3: there are more answers than the 2 questions"},
		{humanQuestions, "7) [a] horse\n", `line 1: question 7 has no option a) "horse"`},
		{humanQuestions, "7) [c]\n", "line 1: question 7 has no option c)"},
		{humanQuestions, "7) [a]\n7) [b]\n", "line 2: question 7 is answered twice"},
		{humanQuestions, "7) [a]\nA dog\n", `line 2: "A dog" is no answer`},
		{humanQuestions, "1) [a]\n2) [a]\n", "question 7 has no answer"},
	} {
		_, err := readAnswered(t, c.questions, c.answers)
		require.ErrorContains(t, err, c.message)
	}
}

func TestQuestionsAreNotScoredAsText(t *testing.T) {
	model := train(t, lm.Settings{}, prepared)
	for _, questions := range []string{tabbedQuestions, "A quiz\n" + humanQuestions, machineQuestions} {
		_, err := model.Evaluate(t.Context(), strings.NewReader(questions))
		require.ErrorIs(t, err, lm.ErrQuestions)
	}
	require.EqualValues(t, 1, evaluate(t, model, "sign here ____\n").Sentences)
}

func FuzzQuestions(f *testing.F) {
	f.Add(tabbedQuestions, plainAnswers)
	f.Add(humanQuestions, humanAnswers)
	f.Add(machineQuestions, machineAnswers)
	f.Fuzz(func(t *testing.T, questions, answers string) {
		read, _ := readAnswered(t, questions, answers)
		for _, q := range read {
			require.Contains(t, q.Options, q.Answer)
		}
	})
}

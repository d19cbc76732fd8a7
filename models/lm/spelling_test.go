package lm_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/lm"
)

const prepared = "mr. holmes said , it isn't a well-known case\nthe case is a dog ; it said so\n"

func TestInputIsSplitAsTheTrainingTextWas(t *testing.T) {
	for _, c := range []struct{ text, input, want string }{
		{prepared, "Mr. Holmes said, “It isn’t a well-known case!”", "mr. holmes said , it isn't a well-known case"},
		{prepared, "(MR. HOLMES); so.", "mr. holmes ; so"},
		{prepared, "<s> a Zebra, e.g.x </s>", "a zebra , e.g.x"},
		{"un café\n", "Un\u00a0cafe\u0301.", "un café"},
		{strings.ToUpper(prepared), "a dog, so", "A DOG , SO"},
		{"The dog ran .\nA Dog did n't run ?\n", "The Dog didn't RUN.", "The Dog did n't RUN ."},
		{"it ran, and it ran.\nthe dog ran and ran!\n", "It ran, dog.", "it ran, dog."},
	} {
		require.Equal(t, strings.Fields(c.want), train(t, lm.Settings{}, c.text).Split(c.input), c.input)
	}
	require.Equal(t, []string{"A", "Dog,"}, train(t, lm.Settings{}, prepared).Verbatim().Split(" A\tDog, "))
}

func TestRawTextScoresAsPreparedTextDoes(t *testing.T) {
	model := train(t, lm.Settings{}, prepared)
	want := evaluate(t, model, prepared)
	want.Respelt = 3
	const raw = "Mr. Holmes said, \"It isn't a well-known case.\"\r\n* * *\r\nThe case is a dog; it said so!"
	require.Equal(t, want, evaluate(t, model, raw))
}

func TestPreparedTextIsScoredAsItStands(t *testing.T) {
	model := train(t, lm.Settings{}, prepared)
	const odd = "a dog.\n"
	for repeats, unknown := range map[int]int64{49: 0, 50: 1} {
		p := evaluate(t, model, strings.Repeat(prepared, repeats)+odd)
		require.Equal(t, []int64{unknown, 1 - unknown}, []int64{p.Unknown, p.Respelt})
	}
}

func FuzzSplit(f *testing.F) {
	model := train(f, lm.Settings{}, prepared)
	f.Add("Mr. Holmes said, “It isn’t caf\xe9!” </s>")
	f.Fuzz(func(t *testing.T, sentence string) {
		for _, word := range model.Split(sentence) {
			require.NotEmpty(t, word)
			require.False(t, strings.ContainsAny(word, " \t\r\n"), word)
		}
	})
}

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

// converse writes each question to predict, and reads its answer before it writes the next.
// If an answer never comes, synctest reports the deadlock.
func converse(t *testing.T, args []string, turns ...string) {
	synctest.Test(t, func(t *testing.T) {
		stdin, questions := io.Pipe()
		answers, stdout := io.Pipe()
		status := make(chan int)
		go func() { status <- run(t.Context(), append([]string{"predict"}, args...), stdin, stdout, io.Discard) }()
		lines := bufio.NewReader(answers)
		for i := 0; i < len(turns); i += 2 {
			_, err := io.WriteString(questions, turns[i])
			require.NoError(t, err)
			for want := range strings.Lines(turns[i+1]) {
				got, err := lines.ReadString('\n')
				require.NoError(t, err)
				require.Equal(t, want, got, "the answer to %q", turns[i])
			}
		}
		require.NoError(t, questions.Close())
		require.Zero(t, <-status)
	})
}

func TestEachLineIsAnsweredAtOnce(t *testing.T) {
	converse(t, []string{topicsModel}, "\n", "\n", "soup\n", "__label__food\n", "\n", "\n", " \t\r\n", "\n")
	converse(t, []string{topicsModel, "--json"}, "soup\n", `{"line":1,"label":"food"}`+"\n", "\n", "\n")
	converse(t, []string{pointsModel}, "# a comment\n", "\n", "0:1 7:2\n", "1\n", "\n", "\n")
	converse(t, []string{peopleModel, "--text"}, ".\n", ".\tO\n\n", "\n", "\n")
	converse(t, []string{peopleModel, "--text", "--json"}, "\n", "\n")
	converse(t, []string{peopleModel}, "\n", "\n", "saw\n\n", "saw\tO\n\n", "\n", "\n")
	const word = "1\tsleeps\t_\tVERB\t_\t_\t"
	converse(t, []string{"../../models/parser/testdata/toy-v1.model"},
		"\n", "\n", word+"_\t_\t_\t_\n\n", word+"0\troot\t_\t_\n\n", "\n", "\n")
}

func TestLabelsStayText(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model")
	predict := func(stdin string, flags ...string) string {
		return condense(t, stdin, append([]string{"predict", model}, flags...)...).succeeds(t)
	}
	condense(t, "a\tX\x1b[2J\n\nb\tY\n", "train", "tagger", "-", "-o", model).succeeds(t)
	require.Equal(t, "a\tX\\x1b[2J\n\n", predict("a", "--text"))
	require.Equal(t, "a\tX\\x1b[2J\n", predict("a"))
	condense(t, "1\ta\t_\tX\t_\t_\t0\tr\x1b[2J\t_\t_\n", "train", "parser", "-", "-o", model).succeeds(t)
	require.Contains(t, predict("1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n"), `r\x1b[2J`)

	// The third label is ASCII, and reads as the first one's escape.
	condense(t, "__label__caf\xe9 a\n__label__caf\xe8 b\n__label__caf\\xe9 c\n",
		"train", "classifier", "-", "-o", model).succeeds(t)
	require.Equal(t, "__label__caf\xe9\n", predict("a"))
	var answer struct {
		Label         string
		Probabilities map[string]float64
	}
	require.NoError(t, json.Unmarshal([]byte(predict("b", "--json", "-p")), &answer))
	require.Equal(t, `caf\xe8`, answer.Label)
	require.Len(t, answer.Probabilities, 3)
	require.Greater(t, answer.Probabilities[answer.Label], 0.34)

	const tagged = "a\tB-\xe9\nb\tB-\xe8\n"
	condense(t, tagged, "train", "tagger", "-", "-o", model).succeeds(t)
	require.Len(t, parseJSON[struct{ Types map[string]any }](t, condense(t, tagged, "eval", model, "--json")).Types, 2)
}

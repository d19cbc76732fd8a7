package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/crf"
)

const (
	peopleFile  = "../../models/crf/testdata/people.tsv"
	peopleModel = "../../models/crf/testdata/people-v1.model"
)

func TestTaggerPredictsAndScores(t *testing.T) {
	require.Equal(t, "# a note\nEuler\tB-PER\nlives\tO\n\n",
		condense(t, "# a note\nEuler\nlives\n\n", "predict", peopleModel).succeeds(t))
	require.Equal(t, "Nobody\tO\nsaw\tO\nGauss\tB-PER\n.\tO\n\n",
		condense(t, "Nobody saw Gauss.\n", "predict", peopleModel, "--text").succeeds(t))
	s := parseJSON[taggedSentence](t,
		condense(t, "\nWe  flew to New York.", "predict", peopleModel, "--text", "--json"))
	require.Equal(t, 2, s.Line)
	require.Equal(t, []crf.Span{{Text: "New York", Tag: "LOC", Start: 12, End: 20}}, s.Entities)
	s = parseJSON[taggedSentence](t, condense(t, "We\nflew\nto\nOslo\n.\n", "predict", peopleModel, "--json"))
	require.Equal(t, []crf.Span{{Text: "Oslo", Tag: "LOC", Start: 11, End: 15}}, s.Entities)

	report := parseJSON[map[string]any](t,
		condense(t, "Euler B-PER\nlives O\nin O\nOslo B-PER\n. O\n", "eval", peopleModel, "--json"))
	require.Equal(t, []any{0.5, 0.8, 0.0, 40.0},
		[]any{report["f1"], report["accuracy"], report["comp"], report["unconstrained"]})
	require.Contains(t, condense(t, "", "eval", peopleModel, peopleFile).succeeds(t), "100.00 (precision")
	require.Contains(t, condense(t, "", "inspect", peopleModel).succeeds(t), "tagger (crf on columns)")
}

func TestTaggerRemembersItsColumns(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model")
	const data = "1 a O p B-X\n2 a B-X q O\n3 a O p B-X\n\n1 a B-X q O\n2 a O p B-X\n3 a O p B-X\n"
	condense(t, data, "train", "tagger", "-", "-o", model).fails(t, "line 1", "only numbers")
	condense(t, data, "train", "tagger", "-", "-o", model,
		"--token-column=2", "--tag-column=3", "--feature-columns=4").succeeds(t)
	require.Equal(t, 1.0, parseJSON[map[string]any](t, condense(t, data, "eval", model, "--json"))["f1"])
	require.Equal(t, "1 a ? q B-X\n2 a ? p O\n", condense(t, "1 a ? q\n2 a ? p\n", "predict", model).succeeds(t))
	condense(t, "a", "predict", model, "--text").fails(t, "feature columns")
}

func TestTaggerFillsUPOS(t *testing.T) {
	const file = "../../models/corpus/testdata/columns/words.conllu"
	model := filepath.Join(t.TempDir(), "model")
	report := parseJSON[taggerReport](t, condense(t, "", "train", "tagger", file, "--dev", file, "-o", model, "--json"))
	require.Equal(t, 1.0, report.Dev.Accuracy)
	require.Nil(t, report.Dev.F1)
	tagged := condense(t, "Don't pay", "predict", model, "--text").succeeds(t)
	require.Contains(t, tagged, "1\tDo\t_\tAUX\t_\t_\t_\t_\t_\tSpaceAfter=No\n")
	require.Equal(t, tagged, condense(t, strings.ReplaceAll(tagged, "AUX", "_"), "predict", model).succeeds(t))
}

func TestTaggerRefusals(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model")
	condense(t, "a O\nb\n", "train", "tagger", "-", "-o", model).fails(t, "stdin: line 2")
	require.NoFileExists(t, model)
	condense(t, "", "train", "tagger", peopleFile, "-o", model, "--start", peopleModel).fails(t, "--dense")
	condense(t, "", "eval", peopleModel, "--tag-column=0").fails(t, "count from 1")
	condense(t, "", "predict", peopleModel, "-p").fails(t, "is a tagger")
	condense(t, "", "predict", topicsModel, "--text").fails(t, "is a classifier")
	condense(t, "We flew to Oslo.\nIt rained.\n", "predict", peopleModel).fails(t, "line 2", "--text")
}

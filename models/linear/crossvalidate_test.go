package linear

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
)

func TestCrossValidateScoresEachPartByTheRest(t *testing.T) {
	data := randomVectors(7, 41, 6, 3, false)
	var reported []Fold
	folds, err := CrossValidate(t.Context(), data, 4, oneLevel, func(f Fold) { reported = append(reported, f) })
	require.NoError(t, err)
	require.Len(t, folds, 4)
	require.Equal(t, folds, reported)
	for k, fold := range folds {
		rest, part := data.Split(k, 4)
		require.Equal(t, Fold{Correct: train(t, rest, oneLevel).Correct(part.Examples), Size: len(part.Examples)}, fold)
	}
}

func TestCrossValidateRefuses(t *testing.T) {
	data := parse(t, "1 1:1\n2 2:1\n2 2:2")
	for want, c := range map[string]struct {
		data  *corpus.Dataset
		folds int
		s     Settings
	}{
		"format":                             {nil, 2, Settings{}},
		"L1 and L2":                          {data, 2, Settings{L1: -1}},
		"at least 2 folds":                   {data, 1, Settings{}},
		"3 examples are too few for 4 folds": {data, 4, Settings{}},
		"training without fold 1":            {data, 3, Settings{}},
	} {
		_, err := CrossValidate(t.Context(), c.data, c.folds, c.s, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestCrossValidateCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := CrossValidate(ctx, randomVectors(7, 41, 6, 3, false), 4, Settings{}, func(Fold) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorContains(t, err, "fold 2")
}

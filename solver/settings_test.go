package solver_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/solver"
)

func TestBadSettings(t *testing.T) {
	for want, s := range map[string]solver.Settings{
		"unknown method":  {Method: 7},
		"zeta must":       {Zeta: -1},
		"2 levels":        {Zeta: 1, Levels: []float64{1, 2}},
		"level 0":         {Levels: []float64{0}},
		"NaN":             {Rho: math.NaN()},
		"-1":              {Eta: -1},
		"iterations":      {MaxIterations: -1},
		"threads":         {Threads: -1},
		"weight 2 is not": {Unconstrained: []int{2}},
		"has 1 weights":   {Start: []float64{1}},
		"weight 1 is":     {Start: []float64{1, math.Inf(1)}},
	} {
		_, err := solver.Solve(t.Context(), nearTo(1, 2), 2, s)
		require.ErrorContains(t, err, want)
	}
	_, err := solver.Solve(t.Context(), nearTo(), 0, solver.Settings{})
	require.ErrorContains(t, err, "number of weights")
}

func TestParseMethod(t *testing.T) {
	for _, method := range methods {
		parsed, err := solver.ParseMethod(method.String())
		require.NoError(t, err)
		require.Equal(t, method, parsed)
	}
	for _, name := range []string{"", "Paper", "1", "Method(7)"} {
		_, err := solver.ParseMethod(name)
		require.ErrorContains(t, err, "staged, paper or qt")
	}
}

func TestSettingsSurviveJSON(t *testing.T) {
	s := solver.Settings{
		Method: solver.Paper, Zeta: 2, Levels: []float64{0.1, 1}, Unconstrained: []int{3}, Start: []float64{1, -2},
		Rho: 3, Eta: 0.5, PrimalTolerance: 1e-5, DualTolerance: 1e-6, MaxIterations: 7, Threads: 2,
		Progress: func(solver.Iteration) {},
	}
	data, err := json.Marshal(s)
	require.NoError(t, err)
	require.Contains(t, string(data), `"Method":1,`, "a method's JSON is its number")
	require.NotContains(t, string(data), "Progress")

	var back solver.Settings
	require.NoError(t, json.Unmarshal(data, &back))
	s.Progress = nil
	require.Equal(t, s, back)
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	if testing.Short() {
		t.Skip("needs enough weights for the quantizer to share them out")
	}
	goal := normalValues(6, 300_000)
	weights := func(threads int) []float64 {
		return solve(t, nearTo(goal...), len(goal), solver.Settings{MaxIterations: 2, Threads: threads}).Weights
	}
	one := weights(1)
	require.True(t, slices.Equal(one, weights(3)))
	require.True(t, slices.Equal(one, weights(0)))
}

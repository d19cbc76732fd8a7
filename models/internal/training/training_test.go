package training

import (
	"context"
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/solver"
)

func TestRules(t *testing.T) {
	byL2, bySum := Rules{Max: 100, MinL2: 0.1}, Rules{Max: 100, MinSum: 0.1}
	const outOfRange = "L1 and L2 must be 0, or from 0.1 to 100"
	for _, c := range []struct {
		rules  Rules
		l1, l2 float64
		want   string
	}{
		{byL2, 0, 0, ""},
		{byL2, 100, 0.1, ""},
		{byL2, 0.01, 0, ""},
		{byL2, 1, 0.01, outOfRange},
		{bySum, 0, 0, ""},
		{bySum, 1, 0.01, ""},
		{bySum, 0.01, 0, outOfRange},
		{bySum, 101, 0, outOfRange},
		{bySum, 1, -1, outOfRange},
		{bySum, 1, math.NaN(), outOfRange},
		{Rules{Max: 100}, 1e-300, 1e-300, ""},
		{Rules{Max: 100}, math.Inf(1), 0, "L1 and L2 must be finite and not negative"},
	} {
		err := c.rules.Check(c.l1, c.l2, 0, solver.Settings{})
		if c.want == "" {
			require.NoError(t, err, "%+v", c)
		} else {
			require.EqualError(t, err, c.want, "%+v", c)
		}
	}
	rules := Rules{StartRefusal: "no start"}
	require.EqualError(t, rules.Check(0, 0, 0, solver.Settings{Start: []float64{1}}), "no start")
	require.EqualError(t, rules.Check(0, 0, 0, solver.Settings{Unconstrained: []int{}}), "no start")
	require.ErrorContains(t, rules.Check(0, 0, -1, solver.Settings{}), "threads")
}

func TestOnlyPaperStartsFromZero(t *testing.T) {
	job := Job{Dense: []float64{1, 2}}
	require.Equal(t, job.Dense, job.complete(solver.Settings{}).Start)
	require.Equal(t, job.Dense, job.complete(solver.Settings{Method: solver.QT}).Start)
	require.Nil(t, job.complete(solver.Settings{Method: solver.Paper}).Start)
	job.WarmStart = true
	require.Equal(t, job.Dense, job.complete(solver.Settings{Method: solver.Paper}).Start)
}

func TestATrainersThreadsLimitItsSolver(t *testing.T) {
	require.Equal(t, 3, Job{Threads: 3}.complete(solver.Settings{}).Threads)
	require.Equal(t, 5, Job{Threads: 3}.complete(solver.Settings{Threads: 5}).Threads)
	require.Equal(t, 3, Threads(3))
	require.Equal(t, runtime.GOMAXPROCS(0), Threads(0))
}

func TestCondenseRecordsHowItWent(t *testing.T) {
	errFailed := errors.New("failed")
	job := Job{
		Learner:       solver.LearnerFunc(func(context.Context, []float64, solver.Penalty) error { return errFailed }),
		Dense:         []float64{0.9, -1.2, 7.5},
		Unconstrained: []int{2},
	}
	attributes := map[string]string{}
	_, err := Condense(t.Context(), job, solver.Settings{}, attributes)
	require.ErrorIs(t, err, errFailed)
	require.Empty(t, attributes)

	w, err := Condense(t.Context(), job, solver.Settings{Method: solver.QT, Levels: []float64{1}}, attributes)
	require.NoError(t, err)
	require.Equal(t, []float64{1, -1, 7.5}, w)
	require.Equal(t, map[string]string{"method": "qt", "stop": "quantized once", "iterations": "1"}, attributes)
	require.Equal(t, []float64{0.9, -1.2, 7.5}, job.Dense)
}

func TestHashOdds(t *testing.T) {
	odds := HashOdds{Short: 16, Small: 2}
	require.Equal(t, uint64(1<<24), odds.For([]float64{1, 0, -1}, false))
	require.Equal(t, uint64(16), odds.For([]float64{1, 1, -1}, false))
	require.Equal(t, uint64(1<<24), odds.For([]float64{1, 1, -1}, true))
}

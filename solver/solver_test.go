package solver_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant"
	"github.com/condense-go/condense/solver"
)

var methods = []solver.Method{solver.Staged, solver.Paper, solver.QT}

// randomProblem has correlated columns of very different lengths.
func randomProblem(seed uint64, rows, n int) leastSquares {
	random := rand.New(rand.NewPCG(seed, 0))
	ls := leastSquares{y: make([]float64, rows)}
	previous := make([]float64, rows)
	for range n {
		column, scale := make([]float64, rows), math.Exp(random.NormFloat64())
		for i := range column {
			previous[i] = 0.8*previous[i] + 0.6*random.NormFloat64()
			column[i] = scale * previous[i]
		}
		addTo(ls.y, column, random.NormFloat64())
		ls.columns = append(ls.columns, column)
	}
	return ls
}

func (ls leastSquares) loss(w []float64) float64 {
	residual := slices.Clone(ls.y)
	for j, column := range ls.columns {
		addTo(residual, column, -w[j])
	}
	return dot(residual, residual) / 2
}

// nearTo is the learner of ½‖w − goal‖².
func nearTo(goal ...float64) solver.LearnerFunc {
	return func(_ context.Context, w []float64, p solver.Penalty) error {
		for i := range w {
			w[i] = (goal[i] + p.Rho[i]*p.Target[i]) / (1 + p.Rho[i])
		}
		return nil
	}
}

func solve(t *testing.T, learner solver.Learner, n int, s solver.Settings) *solver.Result {
	t.Helper()
	result, err := solver.Solve(t.Context(), learner, n, s)
	require.NoError(t, err)
	return result
}

func TestEveryConstrainedWeightIsALevel(t *testing.T) {
	ls := randomProblem(1, 16, 12)
	ways := []solver.Settings{{}, {Zeta: 1}, {Zeta: 3, MaxIterations: 1}, {Levels: []float64{1, 0.25, 1}}}
	for _, method := range methods {
		for _, s := range ways {
			s.Method = method
			s.Unconstrained = []int{5, 0, 5}
			s.MaxIterations = cmp.Or(s.MaxIterations, 6)
			result := solve(t, ls, 12, s)
			if s.Levels != nil {
				require.Equal(t, []float64{0.25, 1}, result.Levels)
				require.Equal(t, []float64{1, 0.25, 1}, s.Levels)
			} else {
				require.Len(t, result.Levels, cmp.Or(s.Zeta, 4))
			}
			nonZero := 0
			for i, w := range result.Weights {
				free := slices.Contains(s.Unconstrained, i)
				isLevel := w == 0 || slices.Contains(result.Levels, math.Abs(w))
				require.Equal(t, !free, isLevel, "%v weight %d", method, i)
				require.False(t, w == 0 && math.Signbit(w))
				if !free && w != 0 {
					nonZero++
				}
			}
			require.Equal(t, nonZero, result.Last.NonZero)
		}
	}
}

func TestQTIsTheOptimalQuantization(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	goal := make([]float64, 300)
	for i := range goal {
		goal[i] = random.NormFloat64()
	}
	for zeta := 1; zeta <= 9; zeta++ {
		book, err := quant.Fit(goal, 2*zeta+1, quant.WithSymmetry())
		require.NoError(t, err)
		result := solve(t, nearTo(goal...), len(goal), solver.Settings{Method: solver.QT, Zeta: zeta})
		require.Equal(t, book.Levels[zeta+1:], result.Levels)
		require.InEpsilon(t, book.SSE, result.Last.Primal*float64(len(goal)), 1e-9)
		require.Equal(t, solver.Quantized, result.Stop)
	}
}

func TestPaperIsThePublishedLoop(t *testing.T) {
	const rho, eta, turns = 0.7, 0.6, 9
	goal, levels := []float64{1.3, -0.2, 0.55, -2.4, 0.74}, []float64{0, 0.5, -0.5, 1.5, -1.5}
	var got []solver.Iteration
	result := solve(t, nearTo(goal...), len(goal), solver.Settings{
		Method: solver.Paper, Levels: []float64{0.5, 1.5}, Rho: rho, Eta: eta, MaxIterations: turns,
		Progress: func(i solver.Iteration) { got = append(got, i) },
	})
	require.Equal(t, solver.IterationLimit, result.Stop)
	require.Len(t, got, turns)
	require.Equal(t, got[turns-1], result.Last)

	u, alpha := make([]float64, len(goal)), make([]float64, len(goal))
	for turn, report := range got {
		var primal, dual float64
		for i := range goal {
			w := (goal[i] + rho*(u[i]-alpha[i])) / (1 + rho)
			nearest := slices.MinFunc(levels, func(a, b float64) int {
				return cmp.Compare(math.Abs(w+alpha[i]-a), math.Abs(w+alpha[i]-b))
			})
			primal += (w - nearest) * (w - nearest) / 5
			dual += (nearest - u[i]) * (nearest - u[i]) / 5
			u[i], alpha[i] = nearest, alpha[i]+eta*(w-nearest)
		}
		require.Equal(t, turn+1, report.Number)
		require.InDelta(t, primal, report.Primal, 1e-12)
		require.InDelta(t, dual, report.Dual, 1e-12)
	}
	require.Equal(t, u, result.Weights)
}

func TestBothTolerancesMustBeMet(t *testing.T) {
	stop := func(primal, dual float64) int {
		s := solver.Settings{Method: solver.Paper, Levels: []float64{1}, Rho: 2}
		s.PrimalTolerance, s.DualTolerance = primal, dual
		result := solve(t, nearTo(1.7, -1.8), 2, s)
		require.Equal(t, solver.Converged, result.Stop)
		return result.Last.Number
	}
	require.Equal(t, 1, stop(10, 10))
	require.Equal(t, 2, stop(10, 1e-9))
	require.Greater(t, stop(1e-9, 10), 10)
}

// online takes one pass of proximal gradient steps, each weight at its own rate.
func (ls leastSquares) online(_ context.Context, w []float64, p solver.Penalty) error {
	passes := 1
	if p.Iteration == 0 {
		passes = 30
	}
	x, h := make([]float64, len(w)), make([]float64, len(w))
	ls.Curvature(h, w)
	for step := range passes * len(ls.y) {
		i := step % len(ls.y)
		for j := range x {
			x[j] = ls.columns[j][i]
		}
		miss := ls.y[i] - dot(w, x)
		for j := range w {
			rate := 1 / h[j]
			proximal := rate * p.Rho[j] / float64(len(ls.y))
			w[j] = (w[j] + rate*miss*x[j] + proximal*p.Target[j]) / (1 + proximal)
		}
	}
	return nil
}

func TestStagedBeatsQuantizingOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	for name, learner := range map[string]func(leastSquares) solver.Learner{
		"batch":             func(ls leastSquares) solver.Learner { return ls },
		"without curvature": func(ls leastSquares) solver.Learner { return solver.LearnerFunc(ls.Learn) },
		"online": func(ls leastSquares) solver.Learner {
			h := make([]float64, len(ls.columns))
			ls.Curvature(h, nil)
			return spy{ls.online, h}
		},
	} {
		var logRatio float64
		const problems = 6
		for seed := range uint64(problems) {
			ls := randomProblem(seed, 60, 24)
			loss := func(method solver.Method) float64 {
				return ls.loss(solve(t, learner(ls), 24, solver.Settings{Method: method, Zeta: 2}).Weights)
			}
			logRatio += math.Log(loss(solver.Staged)/loss(solver.QT)) / problems
		}
		require.Less(t, math.Exp(logRatio), 0.75, name)
	}
}

// spy is a learner with given curvatures that shows its penalties.
type spy struct {
	solver.LearnerFunc
	curvature []float64
}

func (s spy) Curvature(h, _ []float64) { copy(h, s.curvature) }

func TestStagedFixesTheHighestCurvatureFirstAndRhoGrows(t *testing.T) {
	curvature, goal := []float64{4, 400, 0, 40, 1e6}, []float64{0.3, 1.2, -0.7, 2, 5}
	var order []int
	var rho []float64
	targets := map[int]float64{}
	learner := spy{curvature: curvature, LearnerFunc: func(ctx context.Context, w []float64, p solver.Penalty) error {
		require.Zero(t, p.Rho[4])
		require.Equal(t, p.Iteration > 0, p.Rho[2] > 0)
		for i, fixed := range p.Fixed {
			if fixed && !slices.Contains(order, i) {
				order, targets[i] = append(order, i), p.Target[i]
			}
		}
		if p.Iteration > 0 && !p.Fixed[3] {
			require.InEpsilon(t, 10, p.Rho[3]/p.Rho[0], 1e-9)
		}
		if p.Iteration > 0 && !p.Fixed[0] {
			rho = append(rho, p.Rho[0])
		}
		return nearTo(goal...)(ctx, w, p)
	}}
	result := solve(t, learner, 5, solver.Settings{Zeta: 1, Unconstrained: []int{4}, PrimalTolerance: 1e-300})
	require.Equal(t, []int{1, 3, 0, 2}, order)
	require.Equal(t, solver.AllFixed, result.Stop)
	require.Equal(t, 4, result.Last.Fixed)
	require.Greater(t, len(rho), 2)
	require.IsIncreasing(t, rho)
	for i, target := range targets {
		require.Equal(t, target, result.Weights[i])
	}
}

func TestStartSkipsTheDenseTrainingAndIsNotChanged(t *testing.T) {
	for _, method := range methods {
		start := []float64{0.9, -1.2, 0.1}
		learner := solver.LearnerFunc(func(ctx context.Context, w []float64, p solver.Penalty) error {
			require.Positive(t, p.Iteration)
			return nearTo(0.9, -1.2, 0.1)(ctx, w, p)
		})
		result := solve(t, learner, 3, solver.Settings{Method: method, Start: start, Levels: []float64{1}})
		require.Equal(t, []float64{1, -1, 0}, result.Weights)
		require.Equal(t, []float64{0.9, -1.2, 0.1}, start)
	}
}

func TestFewValues(t *testing.T) {
	for _, method := range methods {
		result := solve(t, nearTo(0, 0), 2, solver.Settings{Method: method})
		require.Equal(t, []float64{0, 0}, result.Weights)
		require.Empty(t, result.Levels)

		result = solve(t, nearTo(3, -2), 2, solver.Settings{Method: method, Unconstrained: []int{0, 1}})
		require.Equal(t, []float64{3, -2}, result.Weights)

		result = solve(t, nearTo(3, -2), 2, solver.Settings{Method: method})
		require.InDeltaSlice(t, []float64{3, -2}, result.Weights, 1e-3)
	}
}

func TestALearnersFaultIsAnError(t *testing.T) {
	errFull := errors.New("disk full")
	faults := map[float64]error{math.NaN(): solver.ErrNotFinite, math.Inf(-1): solver.ErrNotFinite, 1: errFull}
	for _, method := range methods {
		for fault, want := range faults {
			learner := solver.LearnerFunc(func(_ context.Context, w []float64, _ solver.Penalty) error {
				w[1] = fault
				if want == errFull {
					return errFull
				}
				return nil
			})
			_, err := solver.Solve(t.Context(), learner, 3, solver.Settings{Method: method})
			require.ErrorIs(t, err, want)
			require.ErrorContains(t, err, "iteration")
		}
	}
	for _, bad := range []float64{-1, math.NaN()} {
		_, err := solver.Solve(t.Context(), spy{nearTo(1, 2), []float64{1, bad}}, 2, solver.Settings{})
		require.ErrorContains(t, err, "curvature")
	}
}

func TestCancel(t *testing.T) {
	for _, method := range []solver.Method{solver.Staged, solver.Paper} {
		ctx, cancel := context.WithCancel(t.Context())
		turns := 0
		s := solver.Settings{Method: method, Progress: func(solver.Iteration) { turns++; cancel() }}
		_, err := solver.Solve(ctx, randomProblem(1, 16, 12), 12, s)
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, 1, turns)
	}
}

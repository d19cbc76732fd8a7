package condense

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant"
)

// fitOf fits elements that a shuffle has spread over bundles.
func fitOf(elements any, settings Settings) func(beam.Scope) (beam.PCollection, error) {
	return func(s beam.Scope) (beam.PCollection, error) {
		return Fit(s, beam.Reshuffle(s, beam.CreateList(s, elements)), settings)
	}
}

// shards cuts x at random places, some of them twice, and shuffles the pieces.
func shards(x []float64, count int, seed uint64) (pieces [][]float64) {
	r := rand.New(rand.NewPCG(seed, 1))
	cuts := []int{0, 0, len(x)}
	for range count {
		cuts = append(cuts, r.IntN(len(x)))
	}
	slices.Sort(cuts)
	for i, end := range cuts[1:] {
		pieces = append(pieces, x[cuts[i]:end])
	}
	r.Shuffle(len(pieces), reflect.Swapper(pieces))
	return pieces
}

func TestAnyShardingGivesTheSameFit(t *testing.T) {
	x := normal(100_000, 1)
	onEachRunner(t, func(t *testing.T, runner string) {
		var first string
		for i, pieces := range [][][]float64{{x}, shards(x, 40, 1), shards(slices.Sorted(slices.Values(x)), 7, 2)} {
			got, err := runFit(t, runner, fitOf(pieces, Settings{Passes: 3}))
			require.NoError(t, err)
			requireAsFit(t, got, x, 16)
			require.Equal(t, 2, got.Passes)
			if i == 0 {
				first = toJSON(t, got)
			}
			require.Equal(t, first, toJSON(t, got))
		}
	})
}

func TestEveryTypeOfElement(t *testing.T) {
	x, w := normal(20_000, 2), normal(20_000, 3)
	var narrow []float32
	var pairs []Weighted
	for i := range x {
		x[i], w[i] = float64(float32(x[i])), math.Abs(w[i])
		narrow, pairs = append(narrow, float32(x[i])), append(pairs, Weighted{x[i], w[i]})
	}
	settings := Settings{K: 5, Passes: 2, Quantizer: quant.Settings{Symmetric: true}}
	onEachRunner(t, func(t *testing.T, runner string) {
		for _, c := range []struct {
			elements any
			weights  []float64
		}{
			{x, nil}, {narrow, nil}, {[][]float32{narrow[:9], narrow[9:]}, nil}, {[]Chunk{{Values: x}, {}}, nil},
			{pairs, w}, {[]Chunk{{x[:9], w[:9]}, {}, {x[9:], w[9:]}}, w},
		} {
			got, err := runFit(t, runner, fitOf(c.elements, settings))
			require.NoError(t, err)
			requireAsFit(t, got, x, 5, quant.WithSymmetry(), quant.WithWeights(c.weights))
		}
	})
}

func TestFitThatIsNotExactHasItsBound(t *testing.T) {
	x := normal(50_000, 4)
	onEachRunner(t, func(t *testing.T, runner string) {
		outOfMemory := Settings{K: 2000, Passes: 2, Quantizer: quant.Settings{MemoryLimit: 4 << 20}}
		for _, settings := range []Settings{{K: 16, Passes: 1}, outOfMemory} {
			got, err := runFit(t, runner, fitOf(shards(x, 3, 1), settings))
			require.NoError(t, err)
			optimum, err := quant.Fit(x, settings.K)
			require.NoError(t, err)
			described, err := quant.Describe(x, &got.Classes.Codebook)
			require.NoError(t, err)
			require.False(t, got.Exact)
			require.Equal(t, 1, got.Passes)
			require.Equal(t, described.Counts, got.Classes.Codebook.Counts)
			require.Greater(t, got.Classes.Codebook.SSE, optimum.SSE)
			require.LessOrEqual(t, got.Classes.Codebook.SSE, optimum.SSE+got.Bound)
		}
	})
}

func TestBadDataFailsTheJob(t *testing.T) {
	onEachRunner(t, func(t *testing.T, runner string) {
		for want, elements := range map[string]any{
			"no values to fit":                     [][]float64{{}},
			"NaN: value is NaN or infinite":        []float64{1, math.NaN()},
			"2 with weight -1: weight is negative": []Weighted{{1, 1}, {2, -1}},
			"1 weights for 2 values":               []Chunk{{[]float64{1, 2}, []float64{1}}},
			"with every chunk or with none":        []Chunk{{Values: []float64{1}}, {[]float64{1}, []float64{1}}},
		} {
			_, err := runFit(t, runner, fitOf(elements, Settings{Passes: 1}))
			require.ErrorContains(t, err, want)
		}
	})
}

func TestMisuseIsRefusedAtOnce(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	values := beam.Create(s, 1.0)
	second := func(_ beam.PCollection, err error) error { return err }
	require.ErrorContains(t, second(Fit(s, beam.PCollection{}, Settings{})), "not valid")
	require.ErrorContains(t, second(Fit(s, beam.Create(s, "a"), Settings{})), "not string")
	require.ErrorContains(t, second(Fit(s, beam.AddFixedKey(s, values), Settings{})), "not KV")
	require.ErrorContains(t, second(FitPerKey(s, values, Settings{})), "a key and a value")
	require.ErrorContains(t, second(Fit(s, values, Settings{Passes: -1})), "passes is -1")
	require.ErrorIs(t, second(Fit(s, values, Settings{K: -1})), quant.ErrLevels)
	windowed := beam.WindowInto(s, window.NewFixedWindows(time.Minute), values)
	require.ErrorContains(t, second(Fit(s, windowed, Settings{})), "global window")
	require.ErrorContains(t, second(Class(s, values, values)), "one Result")
}

// layer is a key that is not text.
type layer struct {
	Name  string
	Depth int
}

// layerValues are many for the first layer, which so takes a pass more than the others.
func layerValues(depth int) []float64 { return normal([]int{30_000, 500, 2}[depth], uint64(depth)) }

func layersFn(depth int, emit func(layer, []float64)) {
	for _, piece := range shards(layerValues(depth), 3, 1) {
		emit(layer{"é/", depth}, piece)
	}
}

func badKeyFn(v float64) (string, float64) { return fmt.Sprint("is ", v), v }

func init() {
	beam.RegisterType(reflect.TypeFor[layer]())
	register.Function2x0(layersFn)
	register.Function1x2(badKeyFn)
}

func TestEachKeyHasItsOwnFit(t *testing.T) {
	onEachRunner(t, func(t *testing.T, runner string) {
		fit := func(fn, inputs any) error {
			return runPipeline(t, runner, func(s beam.Scope) {
				values := beam.Reshuffle(s, beam.ParDo(s, fn, beam.CreateList(s, inputs)))
				results, err := FitPerKey(s, values, Settings{K: 4, Passes: 3})
				require.NoError(t, err)
				beam.ParDo0(s, keepKeyedFn, results)
			})
		}
		require.NoError(t, fit(layersFn, []int{0, 1, 2}))
		require.Len(t, collected.results, 3)
		for depth, passes := range []int{2, 1, 1} {
			got := collected.results[fmt.Sprint(layer{"é/", depth})]
			requireAsFit(t, got, layerValues(depth), 4)
			require.Equal(t, passes, got.Passes)
		}

		require.NoError(t, fit(layersFn, []int{}))
		require.Empty(t, collected.results)
		require.ErrorContains(t, fit(badKeyFn, []float64{1, math.Inf(1)}), `key "is +Inf": +Inf: value is NaN`)
	})
}

func TestClass(t *testing.T) {
	var saved Result
	require.NoError(t, json.Unmarshal([]byte(`{"version":1,"levels":[5,19],"thresholds":[12],"breaks":[10]}`), &saved))
	onEachRunner(t, func(t *testing.T, runner string) {
		require.NoError(t, runPipeline(t, runner, func(s beam.Scope) {
			fitted, err := fitOf([]float64{2, 3, 7, 8, 19}, Settings{K: 2, Passes: 1})(s)
			require.NoError(t, err)
			for values, codebook := range map[beam.PCollection]beam.PCollection{
				beam.Create(s, 12.0, 12.5, math.NaN()):                 fitted,
				beam.Create(s, []float32{10, 11}):                      beam.Create(s, saved),
				beam.Create(s, Chunk{[]float64{-1}, []float64{0.125}}): fitted,
			} {
				classed, err := Class(s, values, codebook)
				require.NoError(t, err)
				beam.ParDo0(s, keepClassFn, classed)
			}
		}))
		require.ElementsMatch(t, []string{
			"12 is in 1", "12.5 is in 2", "NaN is in 0", "10 is in 1", "11 is in 2", "{-1 0.125} is in 1",
		}, collected.lines)
	})
}

func TestResultSurvivesJSON(t *testing.T) {
	book, err := quant.Fit([]float64{1, 2, 9}, 2)
	require.NoError(t, err)
	for _, bound := range []float64{0.5, math.Inf(1)} {
		want, got := Result{Classes: quant.Classes{Codebook: *book}, Bound: bound, Passes: 2}, Result{}
		require.NoError(t, json.Unmarshal([]byte(toJSON(t, want)), &got))
		require.Equal(t, bound, got.Bound)
		require.Equal(t, toJSON(t, want), toJSON(t, got))
	}
}

package condense

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // the command's default
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/beam/internal/nettest"
	"github.com/condense-go/condense/quant"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	beam.Init()
	os.Exit(nettest.Run(m))
}

// Both runners have their workers in this process, so a step can leave what it gets here.
var collected struct {
	sync.Mutex
	results map[string]Result
	lines   []string
}

func keepResultFn(r Result) { keepKeyedFn("", r) }

func keepKeyedFn(key beam.X, r Result) {
	collected.Lock()
	defer collected.Unlock()
	collected.results[fmt.Sprint(key)] = r
}

func keepClassFn(class int, value beam.T) {
	collected.Lock()
	defer collected.Unlock()
	collected.lines = append(collected.lines, fmt.Sprint(value, " is in ", class))
}

func init() {
	register.Function1x0(keepResultFn)
	register.Function2x0(keepKeyedFn)
	register.Function2x0(keepClassFn)
}

// onEachRunner runs a test on Prism, and on the command's default.
func onEachRunner(t *testing.T, test func(t *testing.T, runner string)) {
	t.Run("direct", func(t *testing.T) { test(t, "direct") })
	t.Run("prism", func(t *testing.T) {
		nettest.Require(t)
		test(t, "prism")
	})
}

func runPipeline(t *testing.T, runner string, build func(beam.Scope)) error {
	collected.Lock()
	collected.results, collected.lines = map[string]Result{}, nil
	collected.Unlock()
	pipeline, s := beam.NewPipelineWithRoot()
	build(s)
	_, err := beam.Run(t.Context(), runner, pipeline)
	return err
}

// runFit returns the result of a fit without keys.
func runFit(t *testing.T, runner string, fit func(beam.Scope) (beam.PCollection, error)) (Result, error) {
	err := runPipeline(t, runner, func(s beam.Scope) {
		result, err := fit(s)
		require.NoError(t, err)
		beam.ParDo0(s, keepResultFn, result)
	})
	return collected.results[""], err
}

func normal(n int, seed uint64) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	x := make([]float64, n)
	for i := range x {
		x[i] = r.NormFloat64()
	}
	return x
}

// requireAsFit demands the partition of quant.Fit.
func requireAsFit(t *testing.T, got Result, x []float64, k int, opts ...quant.Option) {
	t.Helper()
	want, err := quant.Fit(x, k, opts...)
	require.NoError(t, err)
	book := got.Classes.Codebook
	require.True(t, got.Exact)
	require.Zero(t, got.Bound)
	require.Equal(t, want.Counts, book.Counts)
	require.Equal(t, want.Min, book.Min)
	require.Equal(t, want.Max, book.Max)
	require.InDeltaSlice(t, want.Levels, book.Levels, 1e-10)
	require.InDelta(t, want.SSE, book.SSE, 1e-11*want.SSE)
}

func toJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

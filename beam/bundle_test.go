package condense

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant"
)

func firstState(t *testing.T, k int) state {
	_, s := beam.NewPipelineWithRoot()
	g, err := newGraph(s, "test", Settings{K: k})
	require.NoError(t, err)
	return state{Sketch: g.empty}
}

func lookUpIn(states map[string]state) stateLookup {
	return func(key string) func(*state) bool {
		return func(s *state) (found bool) {
			*s, found = states[key]
			return found
		}
	}
}

// Prism runs no bundle twice. This does what Beam's model allows a runner: it abandons a bundle at
// any point, discards a finished one's output, and merges in any order, through the coder.
func TestRetriedBundlesCountOnce(t *testing.T) {
	ctx, r := t.Context(), rand.New(rand.NewPCG(5, 0))
	x, last := normal(60_000, 5), firstState(t, 6)
	for number := 1; len(last.Sketch) > 0; number++ {
		fn, lookUp := &sketchFn{Pass: pass{Number: number}}, lookUpIn(map[string]state{noKey: last})
		messages := []state{last}
		attempt := func(values []float64, finishes bool, emit messageEmitter) {
			fn.StartBundle(lookUp, emit)
			for _, v := range values {
				require.NoError(t, fn.ProcessElement(ctx, v, lookUp, emit))
			}
			if finishes {
				require.NoError(t, fn.FinishBundle(ctx, lookUp, emit))
			}
		}
		for _, shard := range shards(x, 5, uint64(number)) {
			attempt(shard, true, func(string, state) {})
			attempt(shard[:r.IntN(len(shard)+1)], false, nil)
			attempt(shard, true, func(_ string, s state) { messages = append(messages, s) })
		}

		var merge mergeFn
		var total sum
		for _, i := range r.Perm(len(messages)) {
			one, err := merge.AddInput(merge.CreateAccumulator(), messages[i])
			require.NoError(t, err)
			stored, err := encodeSum(total)
			require.NoError(t, err)
			total, err = decodeSum(stored)
			require.NoError(t, err)
			total, err = merge.MergeAccumulators(one, total)
			require.NoError(t, err)
		}
		merged, err := merge.ExtractOutput(total)
		require.NoError(t, err)
		_, last, err = (&endPassFn{Pass: fn.Pass}).ProcessElement(ctx, noKey, merged)
		require.NoError(t, err)
	}
	got, err := decodeResult(last.Result)
	require.NoError(t, err)
	requireAsFit(t, got, x, 6)
	require.Equal(t, 2, got.Passes)
}

func TestBundleOfManyKeysSendsEarly(t *testing.T) {
	b, lookUp := newBundle(&pass{Number: 1}), lookUpIn(map[string]state{noKey: firstState(t, 2)})
	const keys = mostCells/keyCells + 10
	sent := 0
	emit := func(string, state) { sent++ }
	for key := range keys {
		require.NoError(t, b.add(t.Context(), fmt.Sprint(key), 1.0, lookUp, emit))
	}
	require.Less(t, len(b.keys), keys/10)
	require.NoError(t, b.send(t.Context(), emit))
	require.Equal(t, keys, sent)
}

func TestNewKeyInALaterPassIsAChange(t *testing.T) {
	b := newBundle(&pass{Number: 2})
	_, err := b.sketchOf("new", lookUpIn(map[string]state{noKey: firstState(t, 2)}))
	require.ErrorIs(t, err, quant.ErrChanged)
}

func FuzzSum(f *testing.F) {
	f.Add([]byte("\x02{}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		total, err := decodeSum(data)
		if err != nil {
			return
		}
		stored, err := encodeSum(total)
		require.NoError(t, err)
		again, err := decodeSum(stored)
		require.NoError(t, err)
		require.Equal(t, total.result, again.result)
	})
}

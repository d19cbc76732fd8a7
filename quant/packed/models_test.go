package packed

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/shareddata"
)

var models = []string{"en_core_web_md", "silero_vad_16k"}

type weights struct {
	name   string
	shape  []int
	values []float32
}

// loadModel returns the tensors with two or more dimensions and at least 2,048 weights.
func loadModel(t testing.TB, name string) []weights {
	file, err := input.Open(shareddata.Path(t, "weights", name+".safetensors"), nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	var model []weights
	for _, array := range file.Arrays() {
		if len(array.Shape) < 2 || array.Len() < 2048 {
			continue
		}
		w := weights{name: array.Name, values: make([]float32, array.Len())}
		for _, dim := range array.Shape {
			w.shape = append(w.shape, int(dim))
		}
		r, err := array.Open()
		require.NoError(t, err)
		_, err = r.ReadFloat32(w.values)
		require.NoError(t, err)
		model = append(model, w)
	}
	return model
}

func meanBySize(model []weights, figure func(weights) float64) float64 {
	var sum, n float64
	for _, w := range model {
		sum, n = sum+figure(w)*float64(len(w.values)), n+float64(len(w.values))
	}
	return sum / n
}

// packModel returns a model's bits a weight and the error of its decoded weights.
func packModel(t testing.TB, model []weights, bits int, opts ...Option) (bitsPerWeight, meanError float64) {
	sizes := map[string]float64{}
	meanError = meanBySize(model, func(w weights) float64 {
		tensor, _, err := Pack(w.values, w.shape, bits, opts...)
		require.NoError(t, err)
		data, err := tensor.MarshalBinary()
		require.NoError(t, err)
		sizes[w.name] = 8 * float64(len(data)) / float64(len(w.values))
		return relativeError(w.values, decoded(t, tensor), nil)
	})
	return meanBySize(model, func(w weights) float64 { return sizes[w.name] }), meanError
}

func TestBeatsKnownFormats(t *testing.T) {
	for _, name := range models {
		if testing.Short() && name == "en_core_web_md" {
			continue
		}
		model := loadModel(t, name)
		for _, target := range []struct {
			known baseline
			share float64
		}{{iq4nl, 0.9}, {nf4, 0.75}} {
			if testing.Short() && target.known.name == iq4nl.name {
				continue // it is slow to compute
			}
			bits, got := packModel(t, model, 4, WithBlock(target.known.block))
			require.InDelta(t, target.known.bits(), bits, 0.02, name)
			require.Less(t, got, target.share*target.known.errorOn(model), name)
		}
	}
}

// The errors of Q4_K are from ggml's own code.
func TestAQuarterBelowQ4K(t *testing.T) {
	for name, q4k := range map[string]float64{"en_core_web_md": 0.00541, "silero_vad_16k": 0.00426} {
		if testing.Short() && name == "en_core_web_md" {
			continue
		}
		bits, got := packModel(t, loadModel(t, name), 4)
		require.InDelta(t, 4.5, bits, 0.02, name)
		require.Less(t, got, 0.75*q4k, name)
	}
}

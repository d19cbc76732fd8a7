package calibration

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func metadata(version, layers string) map[string]string {
	return map[string]string{"condense.calibration": version, "condense.layers": layers}
}

func TestLayers(t *testing.T) {
	layers, err := Layers(metadata("1", `[{"name":"a","transposed":true,"samples":3},{"name":"b"}]`))
	require.NoError(t, err)
	require.Equal(t, []Layer{{"a", true}, {"b", false}}, layers)
	for want, given := range map[string]map[string]string{
		"not a calibration": nil,
		`version is "x"`:    metadata("x", "[]"),
		"update condense":   metadata("2", "{}"),
		"damaged list":      metadata("1", "{}"),
		"twice":             metadata("1", `[{"name":"a"},{"name":"a"}]`),
	} {
		_, err := Layers(given)
		require.ErrorContains(t, err, want)
	}
}

func TestMatches(t *testing.T) {
	weight := func(index int64) float64 { return float64(index) }
	require.True(t, Matches([]float32{0, 3.01, 6}, 10, weight))
	require.False(t, Matches([]float32{0, 4, 6}, 10, weight))
}

func FuzzLayers(f *testing.F) {
	f.Add("1", `[{"name":"a","transposed":true}]`)
	f.Fuzz(func(t *testing.T, version, list string) {
		layers, err := Layers(metadata(version, list))
		require.True(t, err == nil || layers == nil)
	})
}

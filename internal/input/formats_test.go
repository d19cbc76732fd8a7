package input

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
)

// expectedArray is what numpy or safetensors reports of an array it wrote.
type expectedArray struct {
	DType     string
	Shape     []int64
	Sum       float64 // of the finite values
	NonFinite int
	First     []any // numbers, "nan" and "inf"
}

// refusals gives the message for each type that cannot be read.
var refusals = map[string]string{
	"|V2": "opaque values", "|V6": "record values", "<c8": "complex values", "<U2": "text values",
	"F8_E4M3": "FP8 values", "F8_E5M2": "FP8 values",
}

func TestFilesWrittenByTheReferenceLibraries(t *testing.T) {
	listing, err := os.ReadFile(shareddata.Path(t, "formats", "expected.json"))
	require.NoError(t, err)
	var files map[string]map[string]expectedArray
	require.NoError(t, json.Unmarshal(listing, &files))

	const sharded = "safetensors/sharded"
	model := map[string]expectedArray{}
	for name, arrays := range files {
		if path.Dir(name) == sharded {
			maps.Copy(model, arrays)
		}
	}
	files[sharded+"/model.safetensors.index.json"] = model

	for name, arrays := range files {
		t.Run(name, func(t *testing.T) {
			f := open(t, shareddata.Path(t, "formats", name), nil)
			require.Len(t, f.Arrays(), len(arrays))
			for arrayName, want := range arrays {
				a := choose(t, f, arrayName)
				assert.Equal(t, want.Shape, a.Shape)
				if message, refused := refusals[want.DType]; refused {
					_, err := a.Open()
					assert.ErrorContains(t, err, message)
				} else if name == "npy/i8_above_2p53.npy" {
					_, err := readAll(start(t, a).ReadFloat64, 5)
					assert.ErrorContains(t, err, "index 0: float64 would round the integer 9007199254740993")
				} else {
					checkValues(t, a, want)
				}
			}
		})
	}
}

func checkValues(t *testing.T, a *Array, want expectedArray) {
	t.Helper()
	got := values(t, a)
	require.Len(t, got, int(a.Len()))
	for i, first := range want.First {
		value, err := strconv.ParseFloat(fmt.Sprint(first), 64)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(value), fmt.Sprint(got[i]), a.Locate(int64(i)))
	}
	sum, nonFinite := 0.0, 0
	for _, v := range got {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			nonFinite++
		} else {
			sum += v
		}
	}
	assert.InDelta(t, want.Sum, sum, 1e-12, a)
	assert.Equal(t, want.NonFinite, nonFinite, a)
}

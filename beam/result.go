package condense

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/condense-go/condense/quant"
)

// Result is the outcome of a fit. As JSON it is a codebook that "condense fit --codebook" reads.
type Result struct {
	// Classes has the codebook, whose counts and SSE are true of the data even if it is not exact.
	// For tables it also has round breaks, and the names of the columns.
	Classes quant.Classes
	// Exact reports that the codebook is optimal. If not, the passes or the memory ran out.
	Exact bool
	// Bound is proven to be at least the codebook's SSE less the optimal one. It is 0 if Exact.
	Bound float64
	// Passes counts those that read the data.
	Passes int
}

// proofJSON has the keys of a [Result] that are not its codebook's.
type proofJSON struct {
	Exact  bool `json:"exact"`
	Bound  any  `json:"bound"`
	Passes int  `json:"passes"`
}

// infinity stands for +Inf in JSON, as in a codebook's SSE.
const infinity = "Infinity"

// MarshalJSON writes the keys of the classes, and "exact", "bound" and "passes".
func (r Result) MarshalJSON() ([]byte, error) {
	proof := proofJSON{r.Exact, r.Bound, r.Passes}
	if math.IsInf(r.Bound, 1) {
		proof.Bound = infinity
	}
	var keys map[string]json.RawMessage
	for _, part := range []any{r.Classes, proof} {
		text, err := json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &keys); err != nil {
			return nil, err
		}
	}
	return json.Marshal(keys)
}

// UnmarshalJSON reads what MarshalJSON wrote, or any other saved codebook.
func (r *Result) UnmarshalJSON(data []byte) error {
	var classes quant.Classes
	proof := proofJSON{Bound: 0.0}
	for _, part := range []any{&classes, &proof} {
		if err := json.Unmarshal(data, part); err != nil {
			return err
		}
	}
	bound, isNumber := proof.Bound.(float64)
	if proof.Bound == infinity {
		bound = math.Inf(1)
	} else if !isNumber {
		return fmt.Errorf("a codebook's bound must be a number, not %v", proof.Bound)
	}
	*r = Result{classes, proof.Exact, bound, proof.Passes}
	return nil
}

func encodeResult(r Result) ([]byte, error) { return r.MarshalJSON() }

func decodeResult(data []byte) (r Result, err error) {
	err = r.UnmarshalJSON(data)
	return r, err
}

func resultFn(_ string, last state) (Result, error) { return decodeResult(last.Result) }

type resultPerKeyFn struct{ Keys keyCoder }

func (f *resultPerKeyFn) ProcessElement(key string, last state) (beam.X, Result, error) {
	result, err := decodeResult(last.Result)
	if err != nil {
		return nil, result, err
	}
	decoded, err := f.Keys.decode(key)
	return decoded, result, err
}

func init() {
	beam.RegisterCoder(reflect.TypeFor[Result](), encodeResult, decodeResult)
	register.Function2x2(resultFn)
	register.DoFn2x3[string, state, beam.X, Result, error](&resultPerKeyFn{})
}

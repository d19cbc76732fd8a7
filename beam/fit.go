package condense

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"

	"github.com/condense-go/condense/quant"
)

const (
	defaultLevels = 16
	defaultPasses = 6
	// mostPasses keeps a slip of the hand from building a huge graph.
	mostPasses         = 100
	defaultMemoryLimit = 4 << 30
)

// Settings steer a fit. The zero value finds 16 levels.
type Settings struct {
	// K is the number of levels.
	K int `json:"k,omitempty"`
	// Passes is the most passes over the data, by default 6 and at most 100.
	Passes int `json:"passes,omitempty"`
	// Quantizer has the constraints. Its Threads is here 1 by default, as the runner has its own. Its
	// MemoryLimit is that of one sketch, by default 4 GiB. A fit that needs more ends, and is not exact.
	Quantizer quant.Settings `json:"quantizer,omitzero"`
}

// withDefaults also checks the settings.
func (s Settings) withDefaults() (Settings, error) {
	s.K = cmp.Or(s.K, defaultLevels)
	s.Passes = cmp.Or(s.Passes, defaultPasses)
	s.Quantizer.Threads = max(s.Quantizer.Threads, 1)
	s.Quantizer.MemoryLimit = cmp.Or(s.Quantizer.MemoryLimit, defaultMemoryLimit)
	if s.Passes < 1 || s.Passes > mostPasses {
		return s, fmt.Errorf("passes is %d, and must be from 1 to %d", s.Passes, mostPasses)
	}
	return s, nil
}

// Weighted is a value and its weight.
type Weighted struct{ Value, Weight float64 }

// Chunk is many values in one element, with a weight for each or with none. Beam takes far longer
// over an element than a sketch does over a value, so large data should come in slices or chunks.
type Chunk struct{ Values, Weights []float64 }

func init() {
	beam.RegisterType(reflect.TypeFor[Weighted]())
	beam.RegisterType(reflect.TypeFor[Chunk]())
}

// Fit returns a collection of one [Result]. The values are a bounded collection in the global window, of
// float64, float32, slices of either, [Weighted] or [Chunk]. The job fails if there are none, if
// one is bad, or if they change between passes.
func Fit(s beam.Scope, values beam.PCollection, settings Settings) (beam.PCollection, error) {
	if err := checkValues(values, false); err != nil {
		return beam.PCollection{}, err
	}
	g, err := newGraph(s, "condense.Fit", settings)
	if err != nil {
		return beam.PCollection{}, err
	}
	states := g.passes(func(s beam.Scope, p pass, states beam.SideInput) beam.PCollection {
		return beam.ParDo(s, &sketchFn{Pass: p}, values, states)
	})
	return beam.ParDo(g.scope, resultFn, states), nil
}

// FitPerKey is [Fit] for the values of each key. It turns KV<K, V> into KV<K, Result>.
func FitPerKey(s beam.Scope, values beam.PCollection, settings Settings) (beam.PCollection, error) {
	if err := checkValues(values, true); err != nil {
		return beam.PCollection{}, err
	}
	g, err := newGraph(s, "condense.FitPerKey", settings)
	if err != nil {
		return beam.PCollection{}, err
	}
	keyType := values.Type().Components()[0].Type()
	g.keys = keyCoder{Type: &beam.EncodedType{T: keyType}}
	states := g.passes(func(s beam.Scope, p pass, states beam.SideInput) beam.PCollection {
		return beam.ParDo(s, &sketchPerKeyFn{Pass: p}, values, states)
	})
	definition := beam.TypeDefinition{Var: beam.XType, T: keyType}
	return beam.ParDo(g.scope, &resultPerKeyFn{Keys: g.keys}, states, definition), nil
}

// checkValues returns an error unless a collection can be fitted.
func checkValues(values beam.PCollection, keyed bool) error {
	if !values.IsValid() {
		return errors.New("the collection of values is not valid")
	}
	if values.WindowingStrategy().Fn.Kind != window.GlobalWindows {
		return errors.New("the values must be in the global window: to fit each window, make it a key")
	}
	element := values.Type()
	switch {
	case keyed && !typex.IsKV(element):
		return fmt.Errorf("a fit for each key takes pairs of a key and a value, not %v", element)
	case keyed:
		element = element.Components()[1]
	}
	return checkElement(element)
}

func checkElement(element beam.FullType) error {
	switch reflect.Zero(element.Type()).Interface().(type) {
	case float64, float32, []float64, []float32, Weighted, Chunk:
		return nil
	}
	return fmt.Errorf("values must be float64, float32, slices of either, Weighted or Chunk, not %v", element)
}

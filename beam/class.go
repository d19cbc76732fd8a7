package condense

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/condense-go/condense/quant"
)

// Class turns values into KV<int, V>: each one's class, as [quant.Classes.Class] gives it, and the
// value. Classes count from 1, and NaN gets 0. The values are of any type that [Fit] takes, in any
// windows. A slice gives a pair for each of its values, and a [Chunk] one for each as a [Weighted].
//
// The codebook is a collection of one [Result]. For a saved one, decode its JSON into a Result,
// and give that to [beam.Create].
func Class(s beam.Scope, values, codebook beam.PCollection) (beam.PCollection, error) {
	if !s.IsValid() || !values.IsValid() || !codebook.IsValid() {
		return beam.PCollection{}, errors.New("the scope or a collection is not valid")
	}
	if codebook.Type().Type() != reflect.TypeFor[Result]() {
		return beam.PCollection{}, fmt.Errorf("the codebook must be one Result, not %v", codebook.Type())
	}
	if err := checkElement(values.Type()); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("condense.Class")
	switch values.Type().Type() {
	case reflect.TypeFor[[]float64]():
		values = beam.ParDo(s, eachFloat64Fn, values)
	case reflect.TypeFor[[]float32]():
		values = beam.ParDo(s, eachFloat32Fn, values)
	case reflect.TypeFor[Chunk]():
		values = beam.ParDo(s, eachWeightedFn, values)
	}
	return beam.ParDo(s, &classFn{}, values, beam.SideInput{Input: codebook}), nil
}

func eachFloat64Fn(values []float64, emit func(float64)) {
	for _, v := range values {
		emit(v)
	}
}

func eachFloat32Fn(values []float32, emit func(float32)) {
	for _, v := range values {
		emit(v)
	}
}

func eachWeightedFn(c Chunk, emit func(Weighted)) error {
	if len(c.Weights) > 0 && len(c.Weights) != len(c.Values) {
		return fmt.Errorf("%d weights for %d values: each value needs one", len(c.Weights), len(c.Values))
	}
	for i, v := range c.Values {
		one := Weighted{Value: v, Weight: 1}
		if len(c.Weights) > 0 {
			one.Weight = c.Weights[i]
		}
		emit(one)
	}
	return nil
}

// classFn reads the codebook once a bundle. A singleton side input would be decoded for every value.
type classFn struct{ classes *quant.Classes }

func (f *classFn) StartBundle(func(*Result) bool) { f.classes = nil }

func (f *classFn) ProcessElement(value beam.T, codebook func(*Result) bool) (int, beam.T, error) {
	if f.classes == nil {
		var result Result
		if !codebook(&result) || codebook(new(Result)) {
			return 0, value, errors.New("the codebook must be a collection of exactly one Result")
		}
		f.classes = &result.Classes
	}
	var position float64
	switch v := value.(type) {
	case float64:
		position = v
	case float32:
		position = float64(v)
	case Weighted:
		position = v.Value
	}
	return f.classes.Class(position), value, nil
}

func init() {
	register.DoFn2x3[beam.T, func(*Result) bool, int, beam.T, error](&classFn{})
	register.Function2x0(eachFloat64Fn)
	register.Function2x0(eachFloat32Fn)
	register.Function2x1(eachWeightedFn)
	register.Emitter1[Weighted]()
	register.Iter1[Result]()
}

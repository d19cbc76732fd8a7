package condense

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/condense-go/condense/quant"
)

// state is what is known of one key's fit. A bundle's message is a state with only a sketch.
type state struct {
	// Sketch is empty once the fit has ended.
	Sketch []byte
	// Result is that of the last pass, as JSON.
	Result []byte
}

// encodeState writes the length of the result, the result, and the sketch. Flink cannot flatten
// what has the SDK's own coder for a struct.
func encodeState(s state) []byte {
	return slices.Concat(binary.AppendUvarint(nil, uint64(len(s.Result))), s.Result, s.Sketch)
}

func decodeState(data []byte) (state, error) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return state{}, errors.New("the state of a fit is damaged")
	}
	data = data[size:]
	return state{Result: data[:length], Sketch: data[length:]}, nil
}

// pass is what the steps of one pass are told.
type pass struct {
	Number  int // from 1
	Threads int
	Keys    keyCoder
}

// graph builds the passes of a fit.
type graph struct {
	scope    beam.Scope
	settings Settings
	keys     keyCoder
	empty    []byte // a sketch that has seen nothing
}

func newGraph(s beam.Scope, name string, settings Settings) (*graph, error) {
	if !s.IsValid() {
		return nil, errors.New("the scope is not valid")
	}
	settings, err := settings.withDefaults()
	if err != nil {
		return nil, err
	}
	sketch, err := quant.NewSketch(settings.K, settings.Quantizer.Options()...)
	if err != nil {
		return nil, err
	}
	empty, err := sketch.MarshalBinary()
	return &graph{scope: s.Scope(name), settings: settings, empty: empty}, err
}

// sketcher reads the data once, and returns the bundles' messages by key. It is a ParDo, since
// the Go SDK's combiners take no side input.
type sketcher func(s beam.Scope, p pass, states beam.SideInput) beam.PCollection

// passes returns the last state of each key.
func (g *graph) passes(sketch sketcher) beam.PCollection {
	states := beam.ParDo(g.scope, firstStateFn, beam.Create(g.scope, g.empty))
	for number := 1; number <= g.settings.Passes; number++ {
		s := g.scope.Scope(fmt.Sprintf("pass %d", number))
		p := pass{Number: number, Threads: g.settings.Quantizer.Threads, Keys: g.keys}
		messages := mergeInLanes(s, sketch(s, p, beam.SideInput{Input: states}))
		// With its earlier state, a key ends its pass even if no values came. The first state of a
		// fit by keys is only a pattern for them all.
		if number > 1 || g.keys.Type == nil {
			messages = beam.Flatten(s, messages, states)
		}
		states = beam.ParDo(s, &endPassFn{Pass: p}, beam.CombinePerKey(s, &mergeFn{}, messages))
	}
	return states
}

func firstStateFn(empty []byte) (string, state) { return noKey, state{Sketch: empty} }

// endPassFn solves what a pass has summed, and starts the next.
type endPassFn struct{ Pass pass }

func (f *endPassFn) ProcessElement(ctx context.Context, key string, merged state) (string, state, error) {
	if len(merged.Sketch) == 0 {
		return key, merged, nil
	}
	next, err := f.end(ctx, merged)
	return key, next, f.Pass.Keys.explain(key, err)
}

func (f *endPassFn) end(ctx context.Context, merged state) (next state, err error) {
	sketch, err := f.Pass.open(merged)
	if err != nil {
		return next, err
	}
	estimate, err := sketch.EndPass()
	if err != nil {
		return next, err
	}
	if f.Pass.Keys.Type == nil {
		log.Infof(ctx, "pass %d: SSE %g, at most %g above the least",
			f.Pass.Number, estimate.Codebook.SSE, estimate.Bound)
	}
	next.Result, err = encodeResult(Result{
		Classes: quant.Classes{Codebook: *estimate.Codebook},
		Exact:   estimate.Exact, Bound: estimate.Bound, Passes: f.Pass.Number,
	})
	// A sketch that has no room for its next pass refuses any chunk.
	hasRoom := quant.Add(sketch, []float64{}) == nil
	if err == nil && !estimate.Exact && hasRoom {
		next.Sketch, err = sketch.MarshalBinary()
	}
	return next, err
}

// open returns the sketch of a state.
func (p *pass) open(s state) (*quant.Sketch, error) {
	sketch := new(quant.Sketch)
	sketch.SetThreads(p.Threads)
	return sketch, sketch.UnmarshalBinary(s.Sketch)
}

func init() {
	beam.RegisterCoder(reflect.TypeFor[state](), encodeState, decodeState)
	register.Function1x2(firstStateFn)
	register.DoFn3x3[context.Context, string, state, string, state, error](&endPassFn{})
}

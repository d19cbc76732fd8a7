package condense

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/condense-go/condense/quant"
)

const (
	// chunkLength single values are gathered before a sketch takes them.
	chunkLength = 1 << 13
	// A bundle sends its sketches early once they may hold mostCells. A key counts as keyCells, and
	// as one more for each value up to sketchCells.
	mostCells, keyCells, sketchCells = 1 << 21, 1 << 6, 1 << 16
)

// The parameters that Beam gives a step which sketches.
type (
	stateLookup    = func(string) func(*state) bool
	messageEmitter = func(string, state)
)

// bundle has the sketches of one bundle. Nothing of it outlasts the bundle, or is shared with
// another, so a bundle that fails and is run again counts its values once.
type bundle struct {
	pass  *pass
	keys  map[string]*keySketch
	cells int
}

// keySketch is a key's part of a bundle.
type keySketch struct {
	sketch *quant.Sketch // nil if the key's fit has ended
	gather Chunk
	values int
}

func newBundle(p *pass) bundle { return bundle{pass: p, keys: map[string]*keySketch{}} }

// sketchOf returns the sketch of a key, which starts from the state after the last pass.
func (b *bundle) sketchOf(key string, lookUp stateLookup) (*keySketch, error) {
	if k, isKnown := b.keys[key]; isKnown {
		return k, nil
	}
	stateKey := key
	if b.pass.Number == 1 {
		stateKey = noKey
	}
	var last state
	if !lookUp(stateKey)(&last) {
		return nil, fmt.Errorf("%w: pass %d saw this key, and the first did not", quant.ErrChanged, b.pass.Number)
	}
	k := new(keySketch)
	if len(last.Sketch) > 0 {
		var err error
		k.sketch, err = b.pass.open(last)
		if err != nil {
			return nil, err
		}
	}
	b.keys[key] = k
	b.cells += keyCells
	return k, nil
}

// add takes in an element of any type that a fit accepts.
func (b *bundle) add(ctx context.Context, key string, element any, lookUp stateLookup, emit messageEmitter) error {
	k, err := b.sketchOf(key, lookUp)
	if err != nil {
		return b.pass.Keys.explain(key, err)
	}
	before := k.values
	if k.sketch != nil {
		err = k.add(ctx, element)
	}
	b.cells += min(k.values, sketchCells) - min(before, sketchCells)
	if err == nil && b.cells > mostCells {
		return b.send(ctx, emit)
	}
	return b.pass.Keys.explain(key, err)
}

// send emits a message for each key that has had values, and forgets them all.
func (b *bundle) send(ctx context.Context, emit messageEmitter) error {
	sent := beam.NewCounter("condense", fmt.Sprintf("pass_%d_bytes", b.pass.Number))
	for key, k := range b.keys {
		if k.values == 0 {
			continue
		}
		if err := k.addGathered(ctx); err != nil {
			return b.pass.Keys.explain(key, err)
		}
		message, err := k.sketch.MarshalBinary()
		if err != nil {
			return err
		}
		sent.Inc(ctx, int64(len(message)))
		emit(key, state{Sketch: message})
	}
	*b = newBundle(b.pass)
	return nil
}

func (k *keySketch) add(ctx context.Context, element any) error {
	switch v := element.(type) {
	case []float64:
		k.values += len(v)
		return addChunk(ctx, k.sketch, v, nil)
	case []float32:
		k.values += len(v)
		return addChunk(ctx, k.sketch, v, nil)
	case Chunk:
		k.values += len(v.Values)
		return addChunk(ctx, k.sketch, v.Values, v.Weights)
	case float64:
		k.gather.Values = append(k.gather.Values, v)
	case float32:
		k.gather.Values = append(k.gather.Values, float64(v))
	case Weighted:
		k.gather = Chunk{append(k.gather.Values, v.Value), append(k.gather.Weights, v.Weight)}
	}
	k.values++
	if len(k.gather.Values) < chunkLength {
		return nil
	}
	return k.addGathered(ctx)
}

func (k *keySketch) addGathered(ctx context.Context) error {
	err := addChunk(ctx, k.sketch, k.gather.Values, k.gather.Weights)
	k.gather = Chunk{k.gather.Values[:0], k.gather.Weights[:0]}
	return err
}

// addChunk names a bad value itself, since a collection has no order to index it by.
func addChunk[T float32 | float64](ctx context.Context, sketch *quant.Sketch, values []T, weights []float64) error {
	opts := []quant.Option{quant.WithContext(ctx)}
	if len(weights) > 0 { // a coder may turn nil into empty
		opts = append(opts, quant.WithWeights(weights))
	}
	err := quant.Add(sketch, values, opts...)
	bad, isBad := errors.AsType[*quant.InputError](err)
	switch {
	case !isBad:
		return err
	case len(weights) > 0:
		return fmt.Errorf("%v with weight %v: %w", values[bad.Index], weights[bad.Index], bad.Err)
	}
	return fmt.Errorf("%v: %w", values[bad.Index], bad.Err)
}

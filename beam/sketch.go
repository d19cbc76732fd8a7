package condense

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

// sketchFn makes a pass over a collection of values.
type sketchFn struct {
	Pass   pass
	bundle bundle
}

func (f *sketchFn) StartBundle(stateLookup, messageEmitter) { f.bundle = newBundle(&f.Pass) }

func (f *sketchFn) ProcessElement(ctx context.Context, value beam.T, lookUp stateLookup, emit messageEmitter) error {
	return f.bundle.add(ctx, noKey, value, lookUp, emit)
}

func (f *sketchFn) FinishBundle(ctx context.Context, _ stateLookup, emit messageEmitter) error {
	return f.bundle.send(ctx, emit)
}

// sketchPerKeyFn makes a pass over a collection of keys and values.
type sketchPerKeyFn struct {
	Pass   pass
	bundle bundle
}

func (f *sketchPerKeyFn) StartBundle(stateLookup, messageEmitter) { f.bundle = newBundle(&f.Pass) }

func (f *sketchPerKeyFn) ProcessElement(
	ctx context.Context, key beam.X, value beam.T, lookUp stateLookup, emit messageEmitter,
) error {
	text, err := f.Pass.Keys.encode(key)
	if err != nil {
		return err
	}
	return f.bundle.add(ctx, text, value, lookUp, emit)
}

func (f *sketchPerKeyFn) FinishBundle(ctx context.Context, _ stateLookup, emit messageEmitter) error {
	return f.bundle.send(ctx, emit)
}

func init() {
	register.DoFn4x1[context.Context, beam.T, stateLookup, messageEmitter, error](&sketchFn{})
	register.DoFn5x1[context.Context, beam.X, beam.T, stateLookup, messageEmitter, error](&sketchPerKeyFn{})
	register.Emitter2[string, state]()
	register.Iter1[state]()
}

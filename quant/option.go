package quant

import (
	"context"
	"unsafe"

	"github.com/condense-go/condense/quant/internal/column"
)

// MaxLevels is the largest k.
const MaxLevels = 1 << 16

// Option changes how a fit is made. The zero Option changes nothing, and of two
// of a kind the later one holds.
type Option struct {
	kind    optionKind
	number  int64
	ctx     context.Context
	weights column.Weights
}

type optionKind uint8

const (
	optNone optionKind = iota
	optWeights
	optZero
	optSymmetry
	optSkip
	optThreads
	optContext
	optMethod
	optMemory
	optObjective
)

// WithWeights multiplies the squared error of x[i] by w[i], which must be finite
// and not negative. A value of weight 0 gets a code, and no say in the levels.
// A nil w is no weights.
func WithWeights[W float32 | float64](w []W) Option {
	o := Option{kind: optWeights, weights: column.Weights{Weighted: w != nil}}
	if unsafe.Sizeof(W(0)) == 4 {
		o.weights.W32 = view[float32](w)
	} else {
		o.weights.W64 = view[float64](w)
	}
	return o
}

// WithZero makes one of the k levels exactly 0, whether or not a value uses it.
func WithZero() Option { return Option{kind: optZero} }

// WithSymmetry makes the levels ± pairs, and 0 if k is odd. With an even k, a pair
// that is best at ±0 is given as one level.
func WithSymmetry() Option { return Option{kind: optSymmetry} }

// WithSkipNonFinite leaves out NaN and infinite values, which are otherwise
// errors, and counts them in [Codebook.Skipped].
func WithSkipNonFinite() Option { return Option{kind: optSkip} }

// WithThreads uses at most n goroutines. The default, and any n below 1, is
// GOMAXPROCS. The result does not depend on n.
func WithThreads(n int) Option { return Option{kind: optThreads, number: int64(n)} }

// WithContext ends a fit with the context's error once that is cancelled.
func WithContext(ctx context.Context) Option { return Option{kind: optContext, ctx: ctx} }

// WithMethod chooses another method than [Pruned].
func WithMethod(m Method) Option { return Option{kind: optMethod, number: int64(m)} }

// WithMemoryLimit refuses, with [ErrMemoryLimit], a fit that needs more than about
// this many bytes beyond its input. The default, and any number below 1, is no limit.
func WithMemoryLimit(bytes int64) Option { return Option{kind: optMemory, number: bytes} }

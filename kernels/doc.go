// Package kernels holds the inner loops of condense. Each has generated AVX2
// code and a pure-Go twin that gives the same bits (but for which NaN a NaN is).
//
// The fastest backend that the CPU supports is chosen at start. The environment
// variable CONDENSE_CPU=generic|avx2 overrides that, and the build tag purego
// leaves the assembly out.
//
// A kernel accepts any values. It panics if the lengths of its slices do not
// agree, which is a fault of the calling code.
package kernels

// chunk is the most elements that one call into assembly works on. Assembly
// cannot be preempted, so long inputs pass, a chunk at a time, through a
// function marked go:noinline, whose prologue lets the garbage collector in.
const chunk = 1 << 15

// Float is a type of input value.
type Float interface{ float32 | float64 }

func must(ok bool, what string) {
	if !ok {
		panic("kernels: " + what)
	}
}
